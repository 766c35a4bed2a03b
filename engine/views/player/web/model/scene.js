// The scene payload (see scene_payload.py), and the color and size encodings that the user applies to it.

import { computeExtent } from "../utils/math.js";
import { indexCascade } from "./cascade.js";

export function parseScene(sceneJson) {
  const scene = JSON.parse(sceneJson);
  return { ...scene, cascade: scene.cascade && indexCascade(scene.cascade) };
}

/** Return `scene` with the encodings named `color` and `size`. One whose values have not arrived is ignored. */
export function applyEncodings(scene, encodings, { color, size }) {
  const colorEncoding = encodings.find(({ name, coloring }) => name === color && coloring);
  const sizeEncoding = encodings.find(({ name, values }) => name === size && values?.some((value) => value !== null));
  const sizeRange = sizeEncoding && computeExtent(sizeEncoding.values.filter((value) => value !== null));
  return {
    ...scene,
    base: colorEncoding?.coloring ?? scene.base,
    colorEncoding,
    sizeEncoding,
    sizeRange,
    sizeLevels: sizeEncoding && computeSizeLevels(sizeEncoding.values, sizeRange),
  };
}

/** Map `values` to radius levels in [0, 1]. The square root makes a node's area follow its value. */
function computeSizeLevels(values, [min, max]) {
  const baseline = Math.min(min, 0);
  return values.map((value) => Math.sqrt(((value ?? baseline) - baseline) / (max - baseline || 1)));
}

/** Return the distinct encodings that `scene` uses. */
export function getActiveEncodings({ colorEncoding, sizeEncoding }) {
  return [...new Set([colorEncoding, sizeEncoding])].filter(Boolean);
}

/** Return the group of `node`, or undefined if it has none or `coloring` is null. */
export function getNodeGroup(coloring, node) {
  return coloring?.groups[coloring.groupIndices[node]];
}

/** Whether a highlight or a cascade is drawn over the base coloring. */
export function hasOverlay(scene) {
  return Boolean(scene.highlight || scene.cascade);
}

export function getHighlightedNodes({ highlight }) {
  return highlight?.groupIndices.flatMap((groupIndex, node) => (groupIndex < 0 ? [] : node)) ?? [];
}

/** Return the infected nodes in order of infection, followed by the highlighted nodes. */
export function getPriorityNodes(scene) {
  return [...(scene.cascade?.nodes ?? []), ...getHighlightedNodes(scene)];
}
