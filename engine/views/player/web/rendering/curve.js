// The chart of the node count in each state over time: opaque up to the current frame, and faint after it.

import { formatCount } from "../utils/format.js";
import { bisectRight } from "../utils/math.js";
import { resetCanvas } from "./canvas.js";
import { fillShape, strokeLine } from "./shapes.js";

const MIN_FULL_HEIGHT = 110; // below this, the axis titles get no rows of their own
const AXIS_MAX_MANTISSAS = [1, 1.2, 1.6, 2, 3, 4, 5, 6, 8, 10];

export function drawCurve(canvas, size, cascade, frame, theme) {
  const context = resetCanvas(canvas, size);
  context.font = `13px ${theme.font}`;
  context.fillStyle = theme.foreground;
  context.strokeStyle = theme.foreground;
  context.lineWidth = 1;
  context.textBaseline = "middle";
  const plot = computePlotArea(context, size, cascade, frame);
  drawCountAxis(context, plot);
  drawTimeAxis(context, plot, cascade);
  context.globalAlpha = 0.3;
  strokeLine(context, plot.getX(frame), plot.top, plot.getX(frame), plot.bottom);
  for (const state of cascade.states) {
    Object.assign(context, { strokeStyle: state.color, globalAlpha: 0.35, lineWidth: 1.2 });
    strokeStepLine(context, plot, state.counts, plot.endFrame);
    Object.assign(context, { globalAlpha: 1, lineWidth: 2.2 });
    strokeStepLine(context, plot, state.counts, frame);
    fillShape(context, state, plot.getX(frame), plot.getY(state.counts[frame]), 4, theme.background);
  }
}

function computePlotArea(context, { width, height }, cascade, frame) {
  const { times, states } = cascade;
  const isCompact = height < MIN_FULL_HEIGHT;
  const maxCount = roundUpAxisMax(Math.max(...states.flatMap((state) => state.counts)));
  const endFrame = Math.max(frame, getDefaultEndFrame(cascade));
  const left = context.measureText(formatCount(maxCount)).width + (isCompact ? 24 : 7);
  const right = width - 6;
  const top = isCompact ? 8 : 28;
  const bottom = height - (isCompact ? 20 : 34);
  const getX = (index) => left + ((right - left) * (times[index] - times[0])) / (times[endFrame] - times[0] || 1);
  const getY = (count) => bottom - ((bottom - top) * count) / maxCount;
  return { left, right, top, bottom, height, isCompact, maxCount, endFrame, getX, getY };
}

/** Return the smallest round, even number that is at least `value`, so that the middle tick is an integer. */
function roundUpAxisMax(value) {
  const magnitude = 10 ** Math.floor(Math.log10(Math.max(value, 1)));
  return AXIS_MAX_MANTISSAS.map((mantissa) => mantissa * magnitude).find((max) => max >= value && max % 2 === 0);
}

/** In continuous time, the axis omits the last 5% of infections until they play: they would compress the rest. */
function getDefaultEndFrame({ infectedCounts, discreteTime }) {
  return discreteTime ? infectedCounts.length - 1 : bisectRight(infectedCounts, 0.95 * infectedCounts.at(-1));
}

function drawCountAxis(context, { left, right, top, bottom, isCompact, maxCount, getY }) {
  for (const count of [0, maxCount / 2, maxCount]) {
    drawAxisText(context, formatCount(count), "right", left - 6, getY(count));
    context.globalAlpha = count ? 0.12 : 0.45;
    strokeLine(context, left, getY(count), right, getY(count));
  }
  if (isCompact) {
    context.rotate(-Math.PI / 2);
    drawAxisText(context, "Nodes", "center", -(top + bottom) / 2, 7);
    context.rotate(Math.PI / 2);
  } else {
    drawAxisText(context, "Nodes", "left", 0, 9);
  }
}

function drawTimeAxis(context, { left, right, bottom, height, isCompact, endFrame }, cascade) {
  const { formattedTimes, hasDates, timeLabel } = cascade;
  if (!(isCompact && hasDates)) {
    drawAxisText(context, timeLabel, "center", (left + right) / 2, height - (isCompact ? 9 : 8));
  }
  const range = [formattedTimes[0], formattedTimes[endFrame]];
  const [startText, endText] = hasDates ? abbreviateDateRange(range) : range;
  const maxWidth = (right - left) / 2 - 3;
  drawAxisText(context, startText, "left", left, bottom + 11, maxWidth);
  if (endFrame > 0) drawAxisText(context, endText, "right", right, bottom + 11, maxWidth);
}

/** Return the dates of two timestamps, or their times of day if the dates are equal. */
function abbreviateDateRange(timestamps) {
  const parts = timestamps.map((timestamp) => timestamp.split(" "));
  const isSameDate = parts[0][0] === parts[1][0];
  return parts.map(([date, time = "00:00"]) => (isSameDate ? time : date));
}

function drawAxisText(context, text, textAlign, x, y, maxWidth) {
  context.textAlign = textAlign;
  context.globalAlpha = 0.8;
  context.fillText(text, x, y, maxWidth);
}

/** Stroke `counts` as a step function up to `endFrame`. Steps within one pixel are merged. */
function strokeStepLine(context, { left, getX, getY }, counts, endFrame) {
  context.beginPath();
  context.moveTo(left, getY(counts[0]));
  let previousFrame = 0;
  for (let frame = 1; frame <= endFrame; frame++) {
    if (frame < endFrame && getX(frame + 1) - getX(previousFrame) < 1) continue;
    context.lineTo(getX(frame), getY(counts[previousFrame]));
    context.lineTo(getX(frame), getY(counts[frame]));
    previousFrame = frame;
  }
  context.stroke();
}
