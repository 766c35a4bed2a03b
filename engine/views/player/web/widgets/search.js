// Search for nodes by a substring of the label, ignoring case and accents.

import { createListenerScope, createTextButton, createTextElement } from "../utils/dom.js";

const MAX_RESULTS = 8;
const FOCUS_STEP_BY_KEY = { ArrowDown: 1, ArrowUp: -1 };

export function bindSearch(root, graph, onSelect, signal) {
  const input = root.querySelector(".search input");
  const resultList = root.querySelector(".search-results");
  const addListener = createListenerScope(root, signal);
  let normalizedLabels;

  function selectResult(node) {
    input.value = "";
    resultList.replaceChildren();
    onSelect(node);
  }

  addListener(".search input", "input", () => {
    resultList.replaceChildren();
    if (!input.value.trim()) return;
    normalizedLabels ??= graph.nodes.map(({ label }) => normalizeText(label));
    const nodes = rankMatches(graph.nodesByDegree, normalizedLabels, normalizeText(input.value)).slice(0, MAX_RESULTS);
    resultList.append(...nodes.map((node) => createTextButton(graph.nodes[node].label, () => selectResult(node))));
    if (!nodes.length) {
      const message = graph.notice ? "No node that is drawn has that name." : "No node has that name.";
      resultList.append(createTextElement("p", message));
    }
  });
  // Keeps the focus in the input: the list is hidden when the search loses it.
  addListener(".search-results", "pointerdown", (event) => event.preventDefault());
  addListener(".search", "keydown", (event) => {
    const buttons = resultList.querySelectorAll("button");
    if (event.key in FOCUS_STEP_BY_KEY) {
      event.preventDefault();
      const focusOrder = [input, ...buttons];
      focusOrder[focusOrder.indexOf(event.target) + FOCUS_STEP_BY_KEY[event.key]]?.focus();
    } else if (event.key === "Enter" && event.target === input) {
      event.preventDefault();
      buttons[0]?.click();
    }
  });
}

function normalizeText(text) {
  return text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase()
    .trim();
}

/** Return exact matches, then prefix matches, then other matches. Ties keep the order of `nodes`. */
function rankMatches(nodes, labels, query) {
  const getScore = (node) => (labels[node] === query) + labels[node].startsWith(query);
  return nodes.filter((node) => labels[node].includes(query)).sort((a, b) => getScore(b) - getScore(a));
}
