// The cascade, on three canvases: completed transmissions, node states, and the animation of pending transmissions.
// Forward playback draws incrementally on the first two, so the cost of a frame depends only on its new events.

import { getEventState, getInhibitedNodes, getInhibitedState, hasManySources } from "../model/cascade.js";
import { prefersReducedMotion } from "../utils/dom.js";
import { bisectRight, clamp } from "../utils/math.js";
import { getPixelRatio, resetCanvas } from "./canvas.js";
import { MIN_ARROW_SPACING } from "./links.js";
import { resolveOverlayStyle } from "./nodes.js";
import { fillArrowhead, fillShape, strokeCircle, strokeLine, strokeShape } from "./shapes.js";

export const TRANSMISSION_LAYER_OPACITY = 0.6;
const ANIMATION_SECONDS = 0.45;
const MAX_ANIMATED_EVENTS = 250;
const OPACITY_BY_VISIBLE_ENDPOINTS = [0.1, 0.6, 1];

export class CascadeLayer {
  #transmissionContext;
  #stateContext;
  #animationContext;
  #projection;
  #scene;
  #cascade;
  #theme;
  #drawnFrame;
  #drawnEventCount;
  #transmissionOpacity;

  constructor(transmissionCanvas, stateCanvas, animationCanvas) {
    this.transmissionCanvas = transmissionCanvas;
    this.stateCanvas = stateCanvas;
    this.animationCanvas = animationCanvas;
  }

  /** Clear the canvases, and set the inputs of later draws. */
  reset(projection, scene, theme) {
    this.#projection = projection;
    this.#scene = scene;
    this.#cascade = scene.cascade;
    this.#theme = theme;
    this.#drawnFrame = -1;
    this.#drawnEventCount = 0;
    this.#transmissionContext = resetCanvas(this.transmissionCanvas, projection);
    this.#stateContext = resetCanvas(this.stateCanvas, projection);
    this.#animationContext = resetCanvas(this.animationCanvas, projection);

    const nodes = scene.cascade?.nodes ?? [];
    const isDense = nodes.length > 1000 && projection.baseRadius < 4;
    this.#transmissionContext.lineWidth = isDense
      ? 1 / getPixelRatio(this.transmissionCanvas)
      : clamp(0.3 * projection.baseRadius, 1, 2.5);
    const visibleCount = nodes.filter((node) => projection.isNodeVisible(node)).length;
    this.#transmissionOpacity = clamp(20 / Math.sqrt(visibleCount), 0.25, 1);
  }

  draw(playhead) {
    const { frame } = playhead;
    if (frame < this.#drawnFrame) this.reset(this.#projection, this.#scene, this.#theme);
    if (frame !== this.#drawnFrame) {
      const eventCount = bisectRight(this.#cascade.frames, frame);
      this.#drawNewTransmissions(eventCount);
      this.#drawStates(frame, eventCount);
      this.#drawnFrame = frame;
      this.#drawnEventCount = eventCount;
    }
    resetCanvas(this.animationCanvas, this.#projection);
    if (playhead.isPlaying && !prefersReducedMotion()) this.#drawPendingTransmissions(playhead);
    if (!hasManySources(this.#cascade)) this.#circleSources();
  }

  #drawNewTransmissions(eventCount) {
    const { nodes, parents } = this.#cascade;
    const projection = this.#projection;
    for (let event = this.#drawnEventCount; event < eventCount; event++) {
      const endpointCount = projection.isNodeVisible(nodes[event]) + projection.isNodeVisible(parents[event]);
      this.#transmissionContext.globalAlpha = this.#transmissionOpacity * OPACITY_BY_VISIBLE_ENDPOINTS[endpointCount];
      this.#drawTransmission(this.#transmissionContext, event, 1);
    }
  }

  #drawStates(frame, eventCount) {
    const cascade = this.#cascade;
    let firstEvent = this.#drawnEventCount;
    if (cascade.inhibitionIntervals.length) {
      // Inhibition can end, so the canvas cannot be drawn incrementally.
      resetCanvas(this.stateCanvas, this.#projection);
      firstEvent = 0;
      for (const node of getInhibitedNodes(cascade, frame)) this.#drawState(node, getInhibitedState(cascade), false);
    }
    for (let event = firstEvent; event < eventCount; event++) {
      const isHollow = hasManySources(cascade) && cascade.sourceEvents.has(event);
      this.#drawState(cascade.nodes[event], getEventState(cascade, event), isHollow);
    }
  }

  /** A hollow node is drawn behind the others. */
  #drawState(node, state, isHollow) {
    const projection = this.#projection;
    if (!projection.isNodeVisible(node)) return;
    const { nodes, sourceEvents } = this.#cascade;
    const context = this.#stateContext;
    const style = resolveOverlayStyle(state, this.#scene, node);
    const x = projection.xs[node];
    const y = projection.ys[node];
    context.globalCompositeOperation = isHollow ? "destination-over" : "source-over";
    if (isHollow) {
      strokeShape(context, style, x, y, 0.8 * projection.getEmphasizedRadius(node, nodes.length));
    } else {
      const scale = hasManySources(this.#cascade) ? 1.2 : 1;
      const radius = projection.getEmphasizedRadius(node, nodes.length - sourceEvents.size + 1);
      fillShape(context, style, x, y, scale * radius, this.#theme.background);
    }
  }

  /** Draw the first `fraction` of the link that transmitted `event`. */
  #drawTransmission(context, event, fraction) {
    const node = this.#cascade.nodes[event];
    const parent = this.#cascade.parents[event];
    if (parent < 0) return;
    const { xs, ys, spacing, baseRadius } = this.#projection;
    const endX = xs[parent] + fraction * (xs[node] - xs[parent]);
    const endY = ys[parent] + fraction * (ys[node] - ys[parent]);
    const { color } = resolveOverlayStyle(getEventState(this.#cascade, event), this.#scene, node);
    context.strokeStyle = color;
    context.fillStyle = color;
    strokeLine(context, xs[parent], ys[parent], endX, endY);
    if (fraction === 1 && spacing >= MIN_ARROW_SPACING) {
      const offset = this.#projection.getEmphasizedRadius(node);
      fillArrowhead(context, xs[parent], ys[parent], endX, endY, offset, 5 + 0.7 * baseRadius);
    }
  }

  #drawPendingTransmissions({ position, durationSeconds, lastFrame }) {
    const { playbackPositions, frames, parents, eventsByNode, discreteTime } = this.#cascade;
    const context = this.#animationContext;
    const lookahead = discreteTime ? 1 / lastFrame : ANIMATION_SECONDS / durationSeconds;
    const endEvent = bisectRight(frames, bisectRight(playbackPositions, position + lookahead) - 1);
    const pendingCount = endEvent - this.#drawnEventCount;
    const stride = Math.ceil(pendingCount / MAX_ANIMATED_EVENTS);
    const isDense = pendingCount > 100;
    context.lineWidth = isDense ? 1 : clamp(0.4 * this.#projection.baseRadius, 1.5, 3);
    context.globalAlpha = isDense ? 0.55 : 0.9;
    for (let event = this.#drawnEventCount; event < endEvent; event++) {
      if (event % stride) continue;
      const arrival = playbackPositions[frames[event]];
      // A transmission cannot start before its parent is infected.
      const parentArrival = playbackPositions[frames[eventsByNode.get(parents[event])]] ?? 0;
      const departure = Math.max(arrival - lookahead, parentArrival);
      if (position > departure) this.#drawTransmission(context, event, (position - departure) / (arrival - departure));
    }
  }

  #circleSources() {
    const projection = this.#projection;
    this.#animationContext.globalAlpha = 1;
    for (const event of this.#cascade.sourceEvents) {
      const node = this.#cascade.nodes[event];
      if (event >= this.#drawnEventCount || !projection.isNodeVisible(node)) continue;
      const radius = projection.getEmphasizedRadius(node) + 4;
      strokeCircle(this.#animationContext, this.#theme, projection.xs[node], projection.ys[node], radius);
    }
  }
}
