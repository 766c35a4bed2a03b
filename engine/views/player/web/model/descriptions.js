// Text about one node, shared by the tooltip, the card and the table.

import { formatNumber } from "../utils/format.js";
import { formatFrameTime, getEventState, getInhibitedNodes, getInhibitedState } from "./cascade.js";
import { getActiveEncodings, getNodeGroup } from "./scene.js";

const MIN_SECONDARY_TOPIC_PERCENTAGE = 10;

/** Return lines that describe `node` at `frame`. The first line is its label. */
export function describeNode(graph, scene, node, frame) {
  const { base, highlight, cascade, tooltips, colorEncoding, interests } = scene;
  const baseLabel = colorEncoding ? "" : getNodeGroup(base, node)?.label;
  const encodingLines = getActiveEncodings(scene).map((encoding) => {
    const value = formatEncodingValue(encoding, node);
    return value && `${encoding.name}: ${value}`;
  });
  return [
    graph.nodes[node].label,
    ...getMarkerLabels(scene, node),
    cascade && describeState(graph, cascade, node, frame),
    getNodeGroup(highlight, node)?.label,
    interests?.names.includes(baseLabel) ? "" : baseLabel,
    formatTopics(scene, node).join("\n"),
    ...encodingLines,
    tooltips[node],
  ].filter(Boolean);
}

export function getMarkerLabels({ markers }, node) {
  return markers.filter((marker) => marker.node === node).map((marker) => marker.label);
}

/** Return the main topics of `node`, such as `["70% Music", "30% Sport"]`. */
export function formatTopics({ interests }, node) {
  if (!interests) return [];
  const { names, topicIndices, percentages } = interests;
  return topicIndices.flatMap((topics, rank) => {
    const percentage = percentages[rank][node];
    if (rank > 0 && percentage < MIN_SECONDARY_TOPIC_PERCENTAGE) return [];
    return `${percentage}% ${names[topics[node]]}`;
  });
}

export function formatEncodingValue({ values, coloring }, node) {
  if (values) return values[node] === null ? "" : formatNumber(values[node]);
  return getNodeGroup(coloring, node)?.label ?? "";
}

/** Return the label of the node that caused `event`, or "" for a source. */
export function describeParent(graph, { parents, sourceEvents, unknownParentEvents }, event) {
  if (sourceEvents.has(event)) return "";
  if (unknownParentEvents.has(event)) return "an unknown node";
  return graph.nodes[parents[event]]?.label ?? "a node that is not drawn";
}

export function getNeighborsHeading(graph) {
  return graph.directed ? "Can influence" : "Linked to";
}

function describeState(graph, cascade, node, frame) {
  const event = cascade.eventsByNode.get(node);
  if (event === undefined || cascade.frames[event] > frame) {
    return getInhibitedNodes(cascade, frame).includes(node) ? getInhibitedState(cascade).label : "";
  }
  // In a downsampled timeline, a frame's time is only an upper bound on the time of the event.
  const exactPreposition = cascade.hasDates ? "on" : "at";
  const preposition = cascade.isComplete ? exactPreposition : "by";
  const time = formatFrameTime(cascade, cascade.frames[event]).toLowerCase();
  const origin = cascade.sourceEvents.has(event) ? "a source" : `from ${describeParent(graph, cascade, event)}`;
  return `${getEventState(cascade, event).label} ${preposition} ${time}, ${origin}`;
}
