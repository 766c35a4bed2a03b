// The hovered node and the selected node, with the tooltip and the card that describe them.

import { findInfectionPath } from "../model/cascade.js";
import { describeNode } from "../model/descriptions.js";
import { NO_NODE } from "../model/graph.js";
import { buildCardContent } from "./card.js";
import { showTooltip } from "./tooltip.js";

export class Inspector {
  selectedNode = NO_NODE;
  #player;
  #card;
  #tooltip;
  #hoveredNode = NO_NODE;
  #onClick = null;
  #clickLabel = "";

  constructor(player) {
    this.#player = player;
    this.#card = player.root.querySelector(".card");
    this.#tooltip = player.root.querySelector(".tooltip");
  }

  /** Set the host page's node handler. With a `clickLabel`, a button on the card calls it; otherwise a click does. */
  setClickHandler(onClick, clickLabel) {
    this.#onClick = onClick;
    this.#clickLabel = clickLabel;
  }

  /** Hover over the viewport point `[x, y]`, or over nothing if `point` is null. */
  hoverAt(point) {
    const { renderer, root } = this.#player;
    const node = point ? renderer.findNodeAt(point) : NO_NODE;
    if (node === this.#hoveredNode) return;
    this.#hoveredNode = node;
    root.querySelector(".surface").classList.toggle("over-node", node !== NO_NODE);
    renderer.showNeighborhood(node);
    this.updateTooltip();
  }

  clickAt(point) {
    this.hoverAt(point);
    if (this.#hoveredNode !== NO_NODE && this.#onClick && !this.#clickLabel) this.#onClick(this.#hoveredNode);
    else this.selectNode(this.#hoveredNode);
  }

  selectNode(node) {
    if (node === this.selectedNode) return;
    this.selectedNode = node;
    if (node !== NO_NODE) this.#player.remoteData.updateRequest({ node });
    this.updateCard();
    this.#card.scrollTop = 0;
  }

  clearSelection() {
    this.selectNode(NO_NODE);
  }

  /** Pass the selected node to the host page's handler. */
  activateSelection() {
    if (this.selectedNode !== NO_NODE) this.#onClick?.(this.selectedNode);
  }

  updateTooltip() {
    const { graph, scene, playhead, renderer } = this.#player;
    const node = this.#hoveredNode;
    if (node === NO_NODE) this.#tooltip.hidden = true;
    else showTooltip(this.#tooltip, describeNode(graph, scene, node, playhead?.frame), renderer.drawnProjection, node);
  }

  updateCard() {
    const { graph, scene, remoteData, renderer } = this.#player;
    const node = this.selectedNode;
    renderer.showInfectionPath(findInfectionPath(scene.cascade, node));
    this.#card.hidden = node === NO_NODE;
    if (node === NO_NODE) return;
    const action = { label: this.#clickLabel || "Choose this node", onClick: () => this.activateSelection() };
    const content = buildCardContent({
      graph,
      scene,
      node,
      details: remoteData.cards[node],
      action: this.#onClick && action,
      onNavigate: (target) => this.#player.navigateToNode(target),
    });
    this.#card.querySelector(".card-body").replaceChildren(...content);
  }

  /** Return the pan `[deltaX, deltaY]` that moves the viewport's center to the center of the area beside the card. */
  getCardOffset() {
    const { offsetLeft, offsetTop, offsetWidth, offsetHeight } = this.#card;
    const isDockedRight = offsetLeft > offsetTop;
    return isDockedRight ? [-offsetWidth / 2, 0] : [0, -offsetHeight / 2];
  }
}
