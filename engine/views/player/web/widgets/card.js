// The card of the selected node: its infection path, its columns and posts, and its neighbors.

import { findInfectionPath } from "../model/cascade.js";
import { describeNode, describeParent, getNeighborsHeading } from "../model/descriptions.js";
import { getNeighbors } from "../model/graph.js";
import { createTextButton, createTextElement } from "../utils/dom.js";
import { formatCount } from "../utils/format.js";

const MAX_LISTED_NEIGHBORS = 40;

/**
 * Return the elements of the card.
 *
 * `details` is the server's response for `node`, if it has arrived. `action` is an optional `{ label, onClick }`.
 * `onNavigate(node)` is called for a click on another node's name.
 */
export function buildCardContent({ graph, scene, node, details, action, onNavigate }) {
  const { cascade } = scene;
  const lastFrame = cascade ? cascade.times.length - 1 : -1;
  const [label, ...lines] = describeNode(graph, scene, node, lastFrame);
  const elements = [createTextElement("h3", label), ...lines.map((line) => createTextElement("p", line))];
  if (action) elements.push(createTextButton(action.label, action.onClick, "action"));

  const path = findInfectionPath(cascade, node);
  if (path.length > 1) {
    elements.push(...buildNodeList(graph, path, "How it was reached", "path-list", onNavigate));
    const origin = describeParent(graph, cascade, cascade.eventsByNode.get(path[0]));
    if (origin) elements.push(createTextElement("p", `The first of these had it from ${origin}.`));
  }
  if (details) elements.push(...buildDetails(details));

  const neighbors = getNeighbors(graph, node);
  if (neighbors.length) {
    const listedNeighbors = neighbors.slice(0, MAX_LISTED_NEIGHBORS);
    elements.push(...buildNodeList(graph, listedNeighbors, getNeighborsHeading(graph), "neighbor-list", onNavigate));
    elements.push(...buildOmissionNotice(neighbors.length - listedNeighbors.length));
  }
  return elements;
}

function buildNodeList(graph, nodes, heading, className, onNavigate) {
  const list = createTextElement("ol", "", className);
  list.ariaLabel = heading;
  for (const node of nodes) {
    const item = list.appendChild(document.createElement("li"));
    item.append(createTextButton(graph.nodes[node].label, () => onNavigate(node)));
  }
  return [createTextElement("h4", heading), list];
}

function buildDetails({ fields, posts, omittedPostCount }) {
  const elements = fields.map(([name, value]) => createTextElement("p", `${name}: ${value}`));
  if (posts.length) {
    elements.push(createTextElement("h4", "Text"), ...posts.map((post) => createTextElement("blockquote", post)));
  }
  return [...elements, ...buildOmissionNotice(omittedPostCount)];
}

function buildOmissionNotice(omittedCount) {
  return omittedCount > 0 ? [createTextElement("p", `and ${formatCount(omittedCount)} more`)] : [];
}
