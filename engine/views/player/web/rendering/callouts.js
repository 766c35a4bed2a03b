// Markers, drawn as callouts: a text box that a leader line joins to its node.

import { getPriorityNodes } from "../model/scene.js";
import { computeOverlapArea, createCenteredBox } from "../utils/boxes.js";
import { truncateText } from "../utils/format.js";
import { computeSum } from "../utils/math.js";
import { strokeCircle, strokeWithHalo } from "./shapes.js";

const LINE_HEIGHT = 19;
const MAX_LABEL_LENGTH = 40;
const MAX_AVOIDED_NODES = 200; // with more priority nodes in view, a callout cannot avoid them all
const MAX_LEADER_LENGTH = 240;
const LEADER_SAMPLE_SPACING = 8;

/** Draw the scene's markers, append the areas they cover to `occupiedBoxes`, and return each callout's box and lines. */
export function drawCallouts(context, projection, scene, theme, occupiedBoxes) {
  const callouts = groupMarkers(projection, scene.markers);
  if (!callouts.length) return [];
  context.font = `600 15px ${theme.font}`;
  occupiedBoxes.push(...callouts.map(({ x, y, radius }) => createCenteredBox(x, y, 2 * radius + 6)));
  const constraints = {
    occupiedBoxes,
    avoidedBoxes: getPriorityNodeBoxes(projection, scene),
    viewport: { left: 0, top: 0, width: projection.width, height: projection.height },
    centroidX: computeSum(callouts.map(({ x }) => x)) / callouts.length,
    centroidY: computeSum(callouts.map(({ y }) => y)) / callouts.length,
  };
  const textBoxes = callouts.map((callout) => {
    const width = Math.max(...callout.lines.map((line) => context.measureText(line).width)) + 16;
    const height = LINE_HEIGHT * callout.lines.length + 6;
    const { x, y } = findBestPosition(callout, width, height, constraints);
    const box = createCenteredBox(x, y, width, height);
    occupiedBoxes.push(box, ...sampleLeaderLine(callout, x, y));
    drawLeaderLine(context, theme, callout, x, y);
    return { ...box, lines: callout.lines };
  });
  // Drawn last, so that no leader line crosses a text box.
  for (const textBox of textBoxes) drawTextBox(context, theme, textBox);
  return textBoxes;
}

/** Return one callout for each marked position in the viewport. */
function groupMarkers(projection, markers) {
  const calloutsByPosition = new Map();
  for (const marker of markers) {
    const [x, y] = projection.projectAnchor(marker);
    if (!projection.containsPoint(x, y)) continue;
    const key = `${x},${y}`;
    if (!calloutsByPosition.has(key)) {
      calloutsByPosition.set(key, { x, y, radius: projection.getEmphasizedRadius(marker.node) + 1.5, lines: [] });
    }
    calloutsByPosition.get(key).lines.push(truncateText(marker.label, MAX_LABEL_LENGTH));
  }
  return [...calloutsByPosition.values()];
}

function getPriorityNodeBoxes(projection, scene) {
  const { xs, ys } = projection;
  const nodes = getPriorityNodes(scene).filter((node) => projection.isNodeVisible(node));
  if (nodes.length > MAX_AVOIDED_NODES) return [];
  return nodes.map((node) => createCenteredBox(xs[node], ys[node], 2 * projection.getEmphasizedRadius(node)));
}

/** Approximate the leader line from `callout` to `(x, y)` by small boxes, for collision tests. */
function sampleLeaderLine(callout, x, y) {
  const length = Math.hypot(x - callout.x, y - callout.y);
  const boxes = [];
  for (let distance = callout.radius + LEADER_SAMPLE_SPACING; distance < length; distance += LEADER_SAMPLE_SPACING) {
    const fraction = distance / length;
    boxes.push(createCenteredBox(callout.x + fraction * (x - callout.x), callout.y + fraction * (y - callout.y), 6));
  }
  return boxes;
}

/** Search a polar grid for the text box center of least cost: overlaps first, then distance and angle. */
function findBestPosition(callout, width, height, { occupiedBoxes, avoidedBoxes, viewport, centroidX, centroidY }) {
  // Points away from the other callouts. The offsets make it point up and right for a single callout.
  const preferredAngle = Math.atan2(callout.y - centroidY - 1, callout.x - centroidX + 1);
  let best = { cost: Infinity };
  for (let distance = callout.radius + 28; distance < MAX_LEADER_LENGTH; distance += 22) {
    for (let angleStep = -7; angleStep <= 8; angleStep++) {
      const angle = preferredAngle + (angleStep * Math.PI) / 8;
      const x = callout.x + Math.cos(angle) * (distance + width / 2);
      const y = callout.y + Math.sin(angle) * (distance + height / 2);
      const box = createCenteredBox(x, y, width + 8, height + 8);
      const clippedArea = box.width * box.height - computeOverlapArea(viewport, box);
      let cost = 100 * (sumOverlapAreas(box, occupiedBoxes) + clippedArea) + distance + 5 * Math.abs(angleStep);
      // The remaining terms are expensive, so they are added only while the candidate can still win.
      if (cost >= best.cost) continue;
      cost += sumOverlapAreas(box, avoidedBoxes);
      if (cost >= best.cost) continue;
      cost += 3 * computeSum(sampleLeaderLine(callout, x, y).map((sample) => sumOverlapAreas(sample, occupiedBoxes)));
      if (cost < best.cost) best = { cost, x, y };
    }
  }
  return best;
}

function sumOverlapAreas(box, otherBoxes) {
  return otherBoxes.reduce((total, otherBox) => total + computeOverlapArea(otherBox, box), 0);
}

function drawLeaderLine(context, theme, callout, x, y) {
  const startFraction = callout.radius / Math.hypot(x - callout.x, y - callout.y);
  context.beginPath();
  context.moveTo(callout.x + startFraction * (x - callout.x), callout.y + startFraction * (y - callout.y));
  context.lineTo(x, y);
  strokeWithHalo(context, theme, 1.5);
  strokeCircle(context, theme, callout.x, callout.y, callout.radius);
}

function drawTextBox(context, theme, { left, top, width, height, lines }) {
  context.beginPath();
  context.roundRect(left, top, width, height, 6);
  strokeWithHalo(context, theme, 0.5);
  context.fillStyle = theme.foreground;
  context.fill();
  context.fillStyle = theme.background;
  for (const [row, line] of lines.entries())
    context.fillText(line, left + width / 2, top + 4 + LINE_HEIGHT * (row + 0.5));
}
