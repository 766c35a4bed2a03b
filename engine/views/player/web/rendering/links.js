// Drawing of links: all of them, those of one node, and an infection path.

import { hasOverlay } from "../model/scene.js";
import { clamp, computeSum } from "../utils/math.js";
import { getPixelRatio, resetCanvas } from "./canvas.js";
import { fillArrowhead, strokeCircle, strokeLine, strokeWithHalo } from "./shapes.js";

export const MIN_ARROW_SPACING = 20; // pixels between adjacent nodes
const LINKS_PER_PATH = 64;
const MAX_WIDE_LINKS = 3000;
// Links that only cross the viewport are fainter than links that can be followed.
const OPACITY_BY_VISIBLE_ENDPOINTS = [0.25, 0.55, 1];

/** Draw all links onto an offscreen `canvas`, which stays valid until the projection or the theme changes. */
export function drawLinks(canvas, projection, theme) {
  const { graph, xs, ys, width, height } = projection;
  const context = resetCanvas(canvas, projection);
  context.strokeStyle = theme.foreground;
  context.fillStyle = theme.foreground;
  const linksByVisibleEndpoints = [[], [], []];
  for (const link of graph.edges) {
    const { from, to } = link;
    if (isOutsideRange(xs[from], xs[to], width) || isOutsideRange(ys[from], ys[to], height)) continue;
    linksByVisibleEndpoints[projection.isNodeVisible(from) + projection.isNodeVisible(to)].push(link);
  }
  for (const [endpointCount, links] of linksByVisibleEndpoints.entries()) {
    strokeLinks(context, projection, links, OPACITY_BY_VISIBLE_ENDPOINTS[endpointCount]);
  }
  if (!graph.directed || projection.spacing < MIN_ARROW_SPACING) return;
  context.globalAlpha = 0.9;
  for (const link of linksByVisibleEndpoints.flat()) {
    if (projection.isNodeVisible(link.to)) drawLinkArrow(context, projection, link);
  }
}

/** Copy the output of `drawLinks` to `context`, more faintly between small nodes and under an overlay. */
export function compositeLinks(context, linkCanvas, { width, height, baseRadius }, scene) {
  context.globalAlpha = clamp(0.2 + 0.05 * baseRadius, 0.26, 0.55) * (hasOverlay(scene) ? 0.75 : 1);
  context.drawImage(linkCanvas, 0, 0, width, height);
}

/** Emphasize `node` and its incident links. */
export function drawNeighborhood(canvas, projection, node, theme) {
  const { graph, xs, ys } = projection;
  const context = resetCanvas(canvas, projection);
  const links = graph.edges.filter(({ from, to }) => from === node || to === node);
  context.strokeStyle = theme.foreground;
  context.fillStyle = theme.foreground;
  context.lineWidth = 1;
  context.globalAlpha = clamp(2 / Math.sqrt(links.length), 0.12, 0.55);
  for (const link of links) {
    strokeLine(context, xs[link.from], ys[link.from], xs[link.to], ys[link.to]);
    if (graph.directed) drawLinkArrow(context, projection, link);
  }
  context.globalAlpha = 1;
  strokeCircle(context, theme, xs[node], ys[node], projection.getEmphasizedRadius(node) + 2, 1.5);
}

/** Draw arrows along `path`, and circle its last node. */
export function drawInfectionPath(canvas, projection, path, theme) {
  const { xs, ys } = projection;
  const context = resetCanvas(canvas, projection);
  if (!path.length) return;
  context.beginPath();
  for (const node of path) context.lineTo(xs[node], ys[node]);
  strokeWithHalo(context, theme, 1.8);
  context.fillStyle = theme.foreground;
  for (const [index, node] of path.slice(1).entries()) {
    const parent = path[index];
    fillArrowhead(context, xs[parent], ys[parent], xs[node], ys[node], 3, 10);
  }
  const lastNode = path.at(-1);
  strokeCircle(context, theme, xs[lastNode], ys[lastNode], projection.getEmphasizedRadius(lastNode) + 4, 2.5);
}

/** Whether `a` and `b` are both on the same side outside `[0, max]`. */
function isOutsideRange(a, b, max) {
  return (a < 0 && b < 0) || (a > max && b > max);
}

function strokeLinks(context, { xs, ys, width, height }, links, opacity) {
  // Opacity decreases with the line length per pixel, so that a dense network still shows its structure.
  const lengths = links.map(({ from, to }) => Math.min(Math.hypot(xs[from] - xs[to], ys[from] - ys[to]), width / 2));
  const density = computeSum(lengths) / (width * height);
  // A line that is one device pixel wide rasterizes much faster than a wider one.
  context.lineWidth = links.length > MAX_WIDE_LINKS ? 1 / getPixelRatio(context.canvas) : 1;
  context.globalAlpha = clamp((opacity * Math.min(0.16 / density ** 0.8, 0.8)) / context.lineWidth, 0.012, 1);
  for (let start = 0; start < links.length; start += LINKS_PER_PATH) {
    context.beginPath();
    for (const { from, to } of links.slice(start, start + LINKS_PER_PATH)) {
      context.moveTo(xs[from], ys[from]);
      context.lineTo(xs[to], ys[to]);
    }
    context.stroke();
  }
}

function drawLinkArrow(context, projection, { from, to }) {
  const { xs, ys, baseRadius } = projection;
  const offset = projection.getEmphasizedRadius(to) + 1;
  fillArrowhead(context, xs[from], ys[from], xs[to], ys[to], offset, 4 + 0.6 * baseRadius);
}
