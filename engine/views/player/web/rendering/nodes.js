// Drawing of the base and highlight colorings, which do not change during playback.

import { getHighlightedNodes, getNodeGroup, hasOverlay } from "../model/scene.js";
import { fillShape } from "./shapes.js";

export const DEFAULT_STYLE = { shape: "dot", color: "#8791a0" };
// Opacities of base nodes under an overlay.
export const MUTED_OPACITY = 0.45;
export const MUTED_ENCODED_OPACITY = 0.28; // with a color encoding, opacity alone distinguishes the overlay
const MUTED_SMALL_OPACITY = 0.62; // a node of one or two pixels would otherwise lose its color

export function getIntensityScale(intensity) {
  return 0.7 + 0.9 * intensity;
}

export function getIntensityOpacity(intensity) {
  return 0.35 + 0.65 * intensity;
}

/** Return `style` for an overlay node. A color encoding replaces the color and keeps the shape. */
export function resolveOverlayStyle(style, scene, node) {
  if (!scene.colorEncoding) return style;
  return { ...style, color: (getNodeGroup(scene.base, node) ?? DEFAULT_STYLE).color };
}

export function drawBaseNode(context, projection, scene, theme, node) {
  if (!projection.isNodeVisible(node)) return;
  const group = getNodeGroup(scene.base, node);
  const style = group ?? DEFAULT_STYLE;
  const intensity = group && scene.base.intensities?.[node];
  const isMuted = hasOverlay(scene);
  let radius = projection.getRadius(node);
  let opacity = 1;
  if (intensity !== undefined) {
    radius *= 0.65 + 0.45 * intensity;
    opacity *= getIntensityOpacity(intensity);
  }
  if (isMuted) {
    radius *= 0.85;
    opacity *= getMutedOpacity(projection, scene);
  }
  const x = projection.xs[node];
  const y = projection.ys[node];
  if (radius > 3 || isMuted) {
    // An opaque backdrop keeps links and other nodes from showing through a translucent node.
    context.globalAlpha = 1;
    fillShape(context, { shape: style.shape, color: theme.background }, x, y, radius, theme.background);
  }
  context.globalAlpha = opacity;
  fillShape(context, style, x, y, radius);
}

export function drawBaseNodes(context, projection, scene, theme) {
  for (const node of projection.graph.nodes.keys()) drawBaseNode(context, projection, scene, theme, node);
}

export function drawHighlightedNodes(context, projection, scene, theme) {
  if (!scene.highlight) return;
  const intensities = projection.sizeLevels ? null : scene.highlight.intensities;
  const nodes = getHighlightedNodes(scene).filter((node) => projection.isNodeVisible(node));
  if (intensities) nodes.sort((a, b) => intensities[a] - intensities[b]);
  const unitRadius = Math.max(projection.baseRadius, nodes.length > 500 ? 2 : 3);
  for (const node of nodes) {
    const style = resolveOverlayStyle(getNodeGroup(scene.highlight, node), scene, node);
    const radius = intensities
      ? unitRadius * getIntensityScale(intensities[node])
      : projection.getEmphasizedRadius(node, nodes.length);
    context.globalAlpha = intensities ? getIntensityOpacity(intensities[node]) : 1;
    fillShape(context, style, projection.xs[node], projection.ys[node], radius, theme.background);
  }
}

function getMutedOpacity(projection, scene) {
  if (scene.colorEncoding) return MUTED_ENCODED_OPACITY;
  return projection.baseRadius < 2.5 ? MUTED_SMALL_OPACITY : MUTED_OPACITY;
}
