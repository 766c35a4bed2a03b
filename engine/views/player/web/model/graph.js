// The graph payload (see graph_payload.py). Throughout the player, `node` is an index into `graph.nodes`.

import { computeExtent, computeSum } from "../utils/math.js";

export const NO_NODE = -1;

const adjacencyCache = new WeakMap();

/** Decompress a base64 graph payload, and add the default node sizes and the nodes by descending degree. */
export async function decodeGraph(compressedGraph) {
  const bytes = Uint8Array.from(atob(compressedGraph), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const graph = await new Response(stream).json();
  const degrees = graph.nodes.map(({ degree }) => degree);
  const meanDegree = computeSum(degrees) / degrees.length || 1;
  return {
    ...graph,
    relativeSizes: degrees.map((degree) => Math.min(0.72 + 0.28 * Math.sqrt(degree / meanDegree), 1.6)),
    nodesByDegree: [...degrees.keys()].sort((a, b) => degrees[b] - degrees[a]),
  };
}

export function computeBounds(points) {
  return { x: computeExtent(points.map(({ x }) => x)), y: computeExtent(points.map(({ y }) => y)) };
}

/** Return the neighbors of `node`; in a directed graph, its out-neighbors. */
export function getNeighbors(graph, node) {
  if (!adjacencyCache.has(graph)) adjacencyCache.set(graph, buildAdjacencyLists(graph));
  return adjacencyCache.get(graph)[node];
}

function buildAdjacencyLists({ nodes, edges, directed }) {
  const adjacencyLists = nodes.map(() => []);
  for (const { from, to } of edges) {
    adjacencyLists[from].push(to);
    if (!directed) adjacencyLists[to].push(from);
  }
  return adjacencyLists;
}
