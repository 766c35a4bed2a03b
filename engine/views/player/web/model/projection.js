// Node positions and radii for one camera view, in CSS pixels. All layers draw with the same projection.

import { clamp } from "../utils/math.js";
import { NO_NODE } from "./graph.js";

const VISIBILITY_MARGIN = 20;
const HIT_TOLERANCE = 6;

export class Projection {
  /** `sizeLevels` holds each node's level in [0, 1] if a size encoding is active. */
  constructor({ graph, view, width, height }, sizeLevels) {
    this.graph = graph;
    this.view = view;
    this.width = width;
    this.height = height;
    this.sizeLevels = sizeLevels;
    this.spacing = view.scale * graph.spacing;
    this.baseRadius = clamp(Math.min(0.38 * this.spacing, 4 + 0.11 * this.spacing), 1.2, 11);
    this.xs = graph.nodes.map(({ x }) => this.projectX(x));
    this.ys = graph.nodes.map(({ y }) => this.projectY(y));
  }

  projectX(x) {
    return (x - this.view.x) * this.view.scale + this.width / 2;
  }

  projectY(y) {
    return (y - this.view.y) * this.view.scale + this.height / 2;
  }

  /** Project a marker or the focus. In the network view its node need not be drawn, so its coordinates are used. */
  projectAnchor({ node, x, y }) {
    return this.graph.isTree ? [this.xs[node], this.ys[node]] : [this.projectX(x), this.projectY(y)];
  }

  getRadius(node) {
    if (!this.sizeLevels) return this.baseRadius * (this.graph.relativeSizes[node] ?? 1);
    return 0.5 * this.baseRadius + (this.sizeLevels[node] ?? 0) * Math.max(1.8 * this.baseRadius, 7);
  }

  /** Return the radius of an infected or highlighted node. Its lower bound decreases with `emphasizedCount`. */
  getEmphasizedRadius(node, emphasizedCount = 1) {
    const minRadius = this.sizeLevels ? 1.8 : clamp(4.2 - 0.72 * Math.log10(emphasizedCount), 1.4, 3);
    return Math.max(1.15 * this.getRadius(node), minRadius);
  }

  containsPoint(x, y, margin = 0) {
    return x >= -margin && y >= -margin && x <= this.width + margin && y <= this.height + margin;
  }

  isNodeVisible(node) {
    return this.containsPoint(this.xs[node], this.ys[node], VISIBILITY_MARGIN);
  }

  /** Return the node at a viewport point, or `NO_NODE`. */
  findNodeAt(x, y) {
    let nearestNode = NO_NODE;
    let minSquaredDistance = Infinity;
    for (let node = 0; node < this.xs.length; node++) {
      const squaredDistance = (this.xs[node] - x) ** 2 + (this.ys[node] - y) ** 2;
      if (squaredDistance < minSquaredDistance) {
        nearestNode = node;
        minSquaredDistance = squaredDistance;
      }
    }
    return Math.sqrt(minSquaredDistance) <= this.getRadius(nearestNode) + HIT_TOLERANCE ? nearestNode : NO_NODE;
  }
}
