// Data that the server sends only on request (see responses.py): encodings, node cards and exported pages.

import { NO_NODE } from "./graph.js";

export class RemoteData {
  encodings = [];
  cards = {};
  #encodingsJson;
  #sendRequest;

  /** `selectedEncodings` is `{ color, size }`, the names of the initial encodings. */
  constructor(selectedEncodings) {
    this.request = { color: "", size: "", ...selectedEncodings, node: NO_NODE, exportMode: "" };
  }

  /** False in an exported page, which embeds its only response. */
  get isConnected() {
    return Boolean(this.#sendRequest);
  }

  updateRequest(changes) {
    Object.assign(this.request, changes);
    this.#sendRequest?.(this.request);
  }

  /** Store a response, and return the HTML of the requested page export if the response contains it. */
  applyResponse({ encodings, cards, exportedPage, sendRequest }) {
    const wasConnected = this.isConnected;
    this.#sendRequest = sendRequest;
    this.cards = cards;
    // Parsing only on a change preserves object identity, which the player uses to skip a redraw.
    if (encodings !== this.#encodingsJson) {
      this.#encodingsJson = encodings;
      this.encodings = JSON.parse(encodings);
    }
    // The server does not know the encodings that were restored from a previous player.
    if (!wasConnected && (this.request.color || this.request.size)) this.updateRequest({});
    if (!exportedPage) return null;
    const isRequested = exportedPage.mode === this.request.exportMode;
    this.updateRequest(isRequested ? { exportMode: "" } : {});
    return isRequested ? exportedPage.html : null;
  }
}
