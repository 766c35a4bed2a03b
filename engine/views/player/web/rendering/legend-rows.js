// The rows of the legend, shared by the page and by exported slides.

import { hasManySources } from "../model/cascade.js";
import { hasOverlay } from "../model/scene.js";
import { formatCount, formatNumber, truncateText } from "../utils/format.js";
import {
  DEFAULT_STYLE,
  getIntensityOpacity,
  getIntensityScale,
  MUTED_ENCODED_OPACITY,
  MUTED_OPACITY,
} from "./nodes.js";
import { fillShape, strokeCircle, strokeShape } from "./shapes.js";

export const SWATCH_SIZE = 18;
const SWATCH_CENTER = SWATCH_SIZE / 2;
const MAX_LABEL_LENGTH = 120;
const SCALE_SAMPLES = [
  { level: 0, x: 4 },
  { level: 0.5, x: 15 },
  { level: 1, x: 30 },
];

/**
 * Return rows with `label`, `className` and `swatchWidth`. A row may also have `drawSwatch(context)`, and either a
 * constant `count` or `counts` by frame.
 */
export function buildLegendRows(scene, theme) {
  const { base, highlight, cascade, colorEncoding, sizeEncoding, sizeRange } = scene;
  // With a color encoding, only the shape identifies an overlay group.
  const getOverlayStyle = (style) => (colorEncoding ? { ...style, color: theme.foreground } : style);
  const rows = [];
  const addIntensityRow = ({ intensities, intensityLabel }) => {
    if (!intensities || !intensityLabel || sizeEncoding) return;
    rows.push(createScaleRow(intensityLabel, theme, (level) => 4.2 * getIntensityScale(level), getIntensityOpacity));
  };

  if (cascade) {
    rows.push(...cascade.states.map((state) => createGroupRow(getOverlayStyle(state), "major", 1)));
    if (cascade.sourceCounts.at(-1)) rows.push(createSourceRow(cascade, getOverlayStyle(cascade.states[0]), theme));
  }
  if (highlight) {
    rows.push(...highlight.groups.map((group) => createGroupRow(getOverlayStyle(group), "major", 1)));
    addIntensityRow(highlight);
  }
  if (colorEncoding && hasOverlay(scene)) {
    const mutedGroup = { ...getOverlayStyle(DEFAULT_STYLE), label: "Pale: the rest" };
    rows.push(createGroupRow(mutedGroup, "minor", MUTED_ENCODED_OPACITY));
  }
  if (colorEncoding) rows.push({ label: `${colorEncoding.name}:`, className: "minor heading", swatchWidth: 0 });
  if (base) {
    const opacity = hasOverlay(scene) && !colorEncoding ? MUTED_OPACITY + 0.1 : 1;
    rows.push(...base.groups.map((group) => createGroupRow(group, "minor", opacity)));
    addIntensityRow(base);
  }
  if (sizeEncoding) {
    const label = `${sizeEncoding.name}, ${sizeRange.map(formatNumber).join(" to ")}`;
    rows.push(createScaleRow(label, theme, (level) => 2 + 5 * level));
  }
  return rows.map((row) => ({ swatchWidth: SWATCH_SIZE, ...row, label: truncateText(row.label, MAX_LABEL_LENGTH) }));
}

export function formatRowCount({ count, counts }, frame) {
  const value = counts?.[frame] ?? count;
  return value === undefined ? "" : formatCount(value);
}

function createGroupRow(group, className, opacity) {
  const drawSwatch = (context) => {
    context.globalAlpha = opacity;
    fillShape(context, group, SWATCH_CENTER, SWATCH_CENTER, 6);
  };
  return { ...group, className, drawSwatch };
}

function createSourceRow(cascade, style, theme) {
  const drawSwatch = (context) => {
    if (hasManySources(cascade)) strokeShape(context, style, SWATCH_CENTER, SWATCH_CENTER, 4.5);
    else strokeCircle(context, theme, SWATCH_CENTER, SWATCH_CENTER, 6.5);
  };
  const label = cascade.sourceCounts.at(-1) === 1 ? "Source" : "Sources";
  return { label, className: "major", drawSwatch, counts: cascade.sourceCounts };
}

function createScaleRow(label, theme, getRadius, getOpacity = () => 1) {
  const drawSwatch = (context) => {
    for (const { level, x } of SCALE_SAMPLES) {
      context.globalAlpha = 0.7 * getOpacity(level);
      fillShape(context, { shape: "dot", color: theme.foreground }, x, SWATCH_CENTER, getRadius(level));
    }
  };
  return { label, className: "minor", swatchWidth: 38, drawSwatch };
}
