// Pan and zoom. A view is `{ x, y, scale }`: its center in graph coordinates, and CSS pixels per graph unit.

import { clamp } from "../utils/math.js";

const SETTLE_DELAY_MS = 140;
const MAX_SPACING_PIXELS = 160; // between adjacent nodes
const FOCUS_SPACING_PIXELS = 36; // enough for node labels
const HORIZONTAL_PADDING = 88; // clears the zoom buttons
const VERTICAL_PADDING = 36;

export class Camera {
  width = 0;
  height = 0;
  /** The view that the user set. If null, the view fits `targetBounds`, or else the whole graph. */
  manualView = null;
  targetBounds = null;
  #onMove;
  #onSettle;
  #settleTimer;

  /** `onMove` is called on every movement, and `onSettle` once movement has stopped. */
  constructor(graph, { onMove, onSettle } = {}) {
    this.graph = graph;
    this.#onMove = onMove;
    this.#onSettle = onSettle;
  }

  get fullView() {
    return this.#computeFittedView(this.graph.bounds, 0.6 * MAX_SPACING_PIXELS, 0);
  }

  get view() {
    if (this.manualView) return this.manualView;
    const targetView = this.targetBounds && this.#computeFittedView(this.targetBounds, FOCUS_SPACING_PIXELS, 40);
    return targetView?.scale > this.fullView.scale ? targetView : this.fullView;
  }

  /** Discard the manual view and set `targetBounds`, without calling the callbacks. */
  reset(targetBounds = null) {
    this.manualView = null;
    this.targetBounds = targetBounds;
  }

  /** Center on a point at a scale that shows node labels, without calling the callbacks. */
  centerOn({ x, y }) {
    this.manualView = { x, y, scale: Math.max(this.fullView.scale, FOCUS_SPACING_PIXELS / this.graph.spacing) };
  }

  /** Move to `bounds`, or by default to the whole graph. */
  fitBounds(bounds = null) {
    this.targetBounds = bounds;
    this.moveTo(null);
  }

  panBy(deltaX, deltaY) {
    const { x, y, scale } = this.view;
    this.moveTo({ x: x - deltaX / scale, y: y - deltaY / scale, scale });
  }

  /** Multiply the scale by `factor`, keeping the viewport point `(anchorX, anchorY)` fixed. */
  zoomBy(factor, anchorX = this.width / 2, anchorY = this.height / 2) {
    const { x, y, scale: previousScale } = this.view;
    const scale = clamp(previousScale * factor, this.fullView.scale / 2, MAX_SPACING_PIXELS / this.graph.spacing);
    const shift = 1 / previousScale - 1 / scale;
    this.moveTo({ x: x + (anchorX - this.width / 2) * shift, y: y + (anchorY - this.height / 2) * shift, scale });
  }

  moveTo(view) {
    this.manualView = view;
    this.#onMove();
    clearTimeout(this.#settleTimer);
    this.#settleTimer = setTimeout(this.#onSettle, SETTLE_DELAY_MS);
  }

  matchesProjection(projection) {
    return ["x", "y", "scale"].every((key) => this.view[key] === projection.view[key]);
  }

  /** Return the CSS transform that maps an image drawn with `projection` to the current view. */
  getCssTransform(projection) {
    const { x, y, scale } = this.view;
    const scaleRatio = scale / projection.view.scale;
    const left = this.width / 2 - projection.projectX(x) * scaleRatio;
    const top = this.height / 2 - projection.projectY(y) * scaleRatio;
    return `translate(${left}px, ${top}px) scale(${scaleRatio})`;
  }

  dispose() {
    clearTimeout(this.#settleTimer);
  }

  #computeFittedView({ x, y }, maxSpacingPixels, margin) {
    const { spacing } = this.graph;
    const computeScale = (pixels, [min, max]) => Math.max(pixels - margin, 20) / (max - min + spacing);
    const scale = Math.min(
      computeScale(this.width - HORIZONTAL_PADDING, x),
      computeScale(this.height - VERTICAL_PADDING, y),
      maxSpacingPixels / spacing,
    );
    return { x: (x[0] + x[1]) / 2, y: (y[0] + y[1]) / 2, scale };
  }
}
