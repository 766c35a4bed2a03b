// Drawing primitives. A `style` is `{ shape, color }`.

import { clamp } from "../utils/math.js";

// Scaled so that all shapes of one radius have a similar visual weight.
// biome-ignore format: one polygon per row
const POLYGON_VERTICES = {
  square: [[-0.9, -0.9], [0.9, -0.9], [0.9, 0.9], [-0.9, 0.9]],
  triangle: [[-1.25, -0.85], [1.25, -0.85], [0, 1.3]],
  diamond: [[0, -1.3], [1.3, 0], [0, 1.3], [-1.3, 0]],
  cross: [[0, -0.45], [0.7, -1.15], [1.15, -0.7], [0.45, 0], [1.15, 0.7], [0.7, 1.15],
          [0, 0.45], [-0.7, 1.15], [-1.15, 0.7], [-0.45, 0], [-1.15, -0.7], [-0.7, -1.15]],
};

function traceShape(context, shape, x, y, radius) {
  context.beginPath();
  if (shape in POLYGON_VERTICES) {
    for (const [unitX, unitY] of POLYGON_VERTICES[shape]) context.lineTo(x + unitX * radius, y + unitY * radius);
    context.closePath();
    return;
  }
  context.arc(x, y, radius, 0, 2 * Math.PI);
  if (shape === "ring") {
    context.moveTo(x + 0.55 * radius, y);
    context.arc(x, y, 0.55 * radius, 0, 2 * Math.PI, true);
  }
}

export function fillShape(context, { shape, color }, x, y, radius, outlineColor = null) {
  traceShape(context, shape, x, y, radius);
  if (outlineColor && radius > 2.5) {
    context.strokeStyle = outlineColor;
    context.lineWidth = Math.min(radius / 2, 2.5);
    context.stroke();
  }
  context.fillStyle = color;
  context.fill("evenodd");
}

export function strokeShape(context, { shape, color }, x, y, radius) {
  traceShape(context, shape, x, y, radius);
  context.strokeStyle = color;
  context.lineWidth = clamp(radius / 3, 0.8, 1.6);
  context.stroke();
}

export function strokeLine(context, startX, startY, endX, endY) {
  context.beginPath();
  context.moveTo(startX, startY);
  context.lineTo(endX, endY);
  context.stroke();
}

/** Stroke the current path in the foreground color, over a wider stroke in the background color. */
export function strokeWithHalo(context, theme, lineWidth) {
  context.strokeStyle = theme.background;
  context.lineWidth = 2 * lineWidth + 0.5;
  context.stroke();
  context.strokeStyle = theme.foreground;
  context.lineWidth = lineWidth;
  context.stroke();
}

export function strokeCircle(context, theme, x, y, radius, lineWidth = 2) {
  context.beginPath();
  context.arc(x, y, radius, 0, 2 * Math.PI);
  strokeWithHalo(context, theme, lineWidth);
}

/** Fill an arrowhead whose tip is `offset` pixels before the end of the line. A short line gets none. */
export function fillArrowhead(context, startX, startY, endX, endY, offset, size) {
  const length = Math.hypot(endX - startX, endY - startY);
  if (length < 2 * offset + size) return;
  const unitX = (endX - startX) / length;
  const unitY = (endY - startY) / length;
  const tipX = endX - unitX * offset;
  const tipY = endY - unitY * offset;
  context.beginPath();
  context.moveTo(tipX, tipY);
  context.lineTo(tipX - size * (unitX + 0.4 * unitY), tipY - size * (unitY - 0.4 * unitX));
  context.lineTo(tipX - size * (unitX - 0.4 * unitY), tipY - size * (unitY + 0.4 * unitX));
  context.fill();
}
