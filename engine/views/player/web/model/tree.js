// The layout of the infection tree.

import { formatCount } from "../utils/format.js";
import { clamp } from "../utils/math.js";
import { computeBounds } from "./graph.js";

const MAX_LAYERED_LEAVES = 40; // a tree with more leaves gets a radial layout

/** Return a graph with the node indices of `graph`. A node outside the cascade has NaN coordinates. */
export function buildTreeGraph(graph, cascade, aspectRatio) {
  const forest = buildForest(cascade);
  const { children, roots, preorder, leafCount } = forest;
  const isRadial = leafCount > MAX_LAYERED_LEAVES;
  const getPosition = isRadial
    ? createRadialLayout(forest, aspectRatio, cascade.sourceEvents.size)
    : createLayeredLayout(forest, aspectRatio);
  const getNode = (event) => cascade.nodes[event];

  const nodes = graph.nodes.map((properties) => ({ ...properties, x: NaN, y: NaN }));
  for (const event of preorder) {
    const [x, y] = getPosition(event);
    Object.assign(nodes[getNode(event)], { x: x * graph.spacing, y: y * graph.spacing });
  }
  const orphanCount = roots.filter((event) => !cascade.sourceEvents.has(event)).length;
  return {
    nodes,
    edges: preorder.flatMap((event) => children[event].map((child) => ({ from: getNode(event), to: getNode(child) }))),
    nodesByDegree: preorder.toSorted((a, b) => children[b].length - children[a].length).map(getNode),
    bounds: computeBounds(preorder.map((event) => nodes[getNode(event)])),
    relativeSizes: graph.relativeSizes,
    spacing: graph.spacing,
    directed: true,
    isTree: true,
    notice: orphanCount
      ? `Nodes with no link to a parent (${formatCount(orphanCount)}) have an unknown place in the tree.`
      : `Each ${isRadial ? "ring" : "column"} is one link further from the source.`,
  };
}

/** Assign each event a depth and a row. Leaves get consecutive rows, and a parent is centered on its children. */
function buildForest({ parents, eventsByNode, sourceEvents }) {
  const children = parents.map(() => []);
  const roots = [];
  for (const [event, parent] of parents.entries()) {
    const siblings = children[eventsByNode.get(parent)] ?? roots;
    siblings.push(event);
  }

  const depths = [];
  const rows = [];
  const preorder = [];
  let leafCount = 0;
  let maxDepth = 1;
  // A root with an unknown parent starts at depth 1, so that it is not mistaken for a source.
  const stack = roots.toReversed().map((event) => [event, sourceEvents.has(event) ? 0 : 1]);
  while (stack.length) {
    const [event, depth] = stack.pop();
    depths[event] = depth;
    maxDepth = Math.max(maxDepth, depth);
    preorder.push(event);
    if (!children[event].length) rows[event] = leafCount++;
    for (const child of children[event].toReversed()) stack.push([child, depth + 1]);
  }
  for (const event of preorder.toReversed()) {
    rows[event] ??= (rows[children[event][0]] + rows[children[event].at(-1)]) / 2;
  }
  return { children, roots, preorder, depths, rows, leafCount, maxDepth };
}

function createLayeredLayout({ depths, rows, leafCount, maxDepth }, aspectRatio) {
  const columnSpacing = Math.max((aspectRatio * leafCount) / (maxDepth + 1), 1.5);
  return (event) => [depths[event] * columnSpacing, rows[event]];
}

function createRadialLayout({ depths, rows, leafCount, maxDepth }, aspectRatio, sourceCount) {
  const depthOffset = sourceCount > 1 ? maxDepth / 2 : 0; // several sources cannot share the center
  const ringSpacing = Math.max(leafCount / Math.PI / (maxDepth + depthOffset) / 1.5, 1.5);
  return (event) => {
    const radius = ringSpacing * (depths[event] + depthOffset);
    const angle = (2 * Math.PI * rows[event]) / leafCount;
    return [radius * Math.cos(angle) * clamp(aspectRatio, 1, 1.8), radius * Math.sin(angle)];
  };
}
