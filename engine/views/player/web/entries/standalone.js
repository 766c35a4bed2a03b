// The entry point of an exported page.

import { decodeGraph } from "../model/graph.js";
import { Player } from "../player.js";

/** Mount a player on each view of the document. A shadow root isolates its styles from the page's. */
export function mountPlayers({ html, css }) {
  for (const host of document.querySelectorAll(".headwater-view")) {
    const shadowRoot = host.attachShadow({ mode: "open" });
    shadowRoot.innerHTML = `<style>${css}</style>${html}`;
    mountPlayer(shadowRoot.querySelector(".player"), JSON.parse(host.firstElementChild.textContent));
  }
}

async function mountPlayer(root, { graph, scene, height, selectedEncodings, encodings, cards }) {
  root.style.setProperty("--height", `${height}px`);
  const player = new Player(root, await decodeGraph(graph), { selectedEncodings });
  player.setScene({ sceneJson: scene });
  player.handleResponse({ encodings, cards });
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => player.updateTheme());
}
