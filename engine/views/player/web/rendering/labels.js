// The label layer: callouts first, then as many node labels as fit without overlap.

import { computeOverlapArea, createCenteredBox } from "../utils/boxes.js";
import { truncateText } from "../utils/format.js";
import { drawCallouts } from "./callouts.js";
import { resetCanvas } from "./canvas.js";
import { strokeCircle } from "./shapes.js";

const MIN_LABEL_SPACING = 22; // pixels between adjacent nodes
const MAX_ALWAYS_LABELED_NODES = 80; // a graph of this size is labeled at any zoom
const MAX_LABELS = 120;
const MAX_LABEL_LENGTH = 24;
const PRIORITY_LABEL_COUNT = 6; // the first labels, by degree, may cover other nodes
const ZOOM_BUTTONS_BOX = { left: 0, top: 0, width: 46, height: 140 };

/** Draw the label layer, and return the callouts' boxes and the number of node labels. */
export function drawLabels(canvas, projection, scene, theme) {
  const context = resetCanvas(canvas, projection);
  context.textAlign = "center";
  context.textBaseline = "middle";
  const occupiedBoxes = [ZOOM_BUTTONS_BOX];
  const callouts = drawCallouts(context, projection, scene, theme, occupiedBoxes);
  const { focus } = scene;
  if (focus) {
    strokeCircle(context, theme, ...projection.projectAnchor(focus), projection.getEmphasizedRadius(focus.node) + 4);
  }
  const labelCount = drawNodeLabels(context, projection, focus?.node, theme, occupiedBoxes);
  return { callouts, labelCount };
}

function drawNodeLabels(context, projection, focusNode, theme, occupiedBoxes) {
  const { graph, xs, ys } = projection;
  const nodes = selectLabelCandidates(projection);
  const nodeBoxes = nodes.map((node) => createCenteredBox(xs[node], ys[node], 1.4 * projection.getRadius(node)));
  if (projection.isNodeVisible(focusNode)) nodes.unshift(focusNode);
  context.font = `13px ${theme.font}`;
  context.strokeStyle = theme.background;
  context.fillStyle = theme.foreground;
  context.lineWidth = 3.5;

  let labelCount = 0;
  for (const node of new Set(nodes)) {
    const label = truncateText(graph.nodes[node].label, MAX_LABEL_LENGTH);
    const { width } = context.measureText(label);
    const offset = projection.getEmphasizedRadius(node) + (node === focusNode ? 14 : 9);
    const fitsAt = (position, obstacles) =>
      isBoxFree(projection, createCenteredBox(...position, width + 6, 14), obstacles);
    const positions = getLabelPositions(xs[node], ys[node], offset, width);
    const freePositions = positions.filter((position) => fitsAt(position, occupiedBoxes));
    const fallbackPosition = labelCount < PRIORITY_LABEL_COUNT ? freePositions[0] : null;
    const labelPosition = freePositions.find((position) => fitsAt(position, nodeBoxes)) ?? fallbackPosition;
    if (!labelPosition) continue;
    occupiedBoxes.push(createCenteredBox(...labelPosition, width + 6, 16));
    context.strokeText(label, ...labelPosition);
    context.fillText(label, ...labelPosition);
    labelCount++;
    if (labelCount === MAX_LABELS) break;
  }
  return labelCount;
}

function selectLabelCandidates(projection) {
  const { graph, xs, ys, spacing } = projection;
  if (graph.nodesByDegree.length > MAX_ALWAYS_LABELED_NODES && spacing < MIN_LABEL_SPACING) return [];
  return graph.nodesByDegree.filter((node) => projection.containsPoint(xs[node], ys[node]));
}

/** Return the label centers below, above, right of and left of `(x, y)`, in order of preference. */
function getLabelPositions(x, y, offset, labelWidth) {
  const horizontalOffset = offset - 4 + labelWidth / 2;
  return [
    [x, y + offset],
    [x, y - offset],
    [x + horizontalOffset, y],
    [x - horizontalOffset, y],
  ];
}

function isBoxFree(projection, box, obstacles) {
  return (
    projection.containsPoint(box.left, box.top) &&
    projection.containsPoint(box.left + box.width, box.top + box.height) &&
    !obstacles.some((obstacle) => computeOverlapArea(obstacle, box))
  );
}
