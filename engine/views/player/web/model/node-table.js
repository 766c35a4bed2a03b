// The scene as a table with one row for each drawn node.

import { getEventState, getInhibitedState } from "./cascade.js";
import {
  describeParent,
  formatEncodingValue,
  formatTopics,
  getMarkerLabels,
  getNeighborsHeading,
} from "./descriptions.js";
import { getNeighbors } from "./graph.js";
import { getActiveEncodings, getNodeGroup, getPriorityNodes } from "./scene.js";

const DEGREE_HEADER = "Links";

/** Return `columns`, each `{ header, getCell(node) }`, and `nodes` with the marked and priority nodes first. */
export function buildNodeTable(graph, scene) {
  const getLabel = (node) => graph.nodes[node].label;
  const columns = [
    { header: "Name", getCell: getLabel },
    ...(scene.cascade ? buildCascadeColumns(graph, scene.cascade) : []),
    ...buildSceneColumns(scene),
    { header: DEGREE_HEADER, getCell: (node) => graph.nodes[node].degree },
    { header: getNeighborsHeading(graph), getCell: (node) => getNeighbors(graph, node).map(getLabel).join("; ") },
  ];
  const markedNodes = scene.markers.map(({ node }) => node).filter((node) => node >= 0);
  const nodes = new Set([...markedNodes, ...getPriorityNodes(scene), ...graph.nodesByDegree]);
  return { columns, nodes: [...nodes] };
}

function buildCascadeColumns(graph, cascade) {
  const { eventsByNode, formattedTimes, frames, inhibitionIntervals, sourceEvents, timeLabel } = cascade;
  const createEventColumn = (header, formatEvent) => ({
    header,
    getCell: (node) => (eventsByNode.has(node) ? formatEvent(eventsByNode.get(node)) : ""),
  });
  const formatState = (event) => getEventState(cascade, event).label + (sourceEvents.has(event) ? ", a source" : "");
  const timeHeader = cascade.isComplete ? timeLabel : `${timeLabel}, at the latest`;
  const columns = [
    createEventColumn("State", formatState),
    createEventColumn(timeHeader, (event) => formattedTimes[frames[event]]),
    createEventColumn("From", (event) => describeParent(graph, cascade, event)),
  ];
  if (inhibitionIntervals.length) columns.push(buildInhibitionColumn(cascade));
  return columns;
}

function buildInhibitionColumn(cascade) {
  const { formattedTimes, inhibitionIntervals } = cascade;
  const intervalsByNode = Map.groupBy(inhibitionIntervals, ([node]) => node);
  const formatInterval = ([, start, end]) => {
    const startText = `from ${formattedTimes[start]}`;
    return end < formattedTimes.length ? `${startText} to ${formattedTimes[end]}` : startText;
  };
  return {
    header: getInhibitedState(cascade).label,
    getCell: (node) => intervalsByNode.get(node)?.map(formatInterval).join("; "),
  };
}

function buildSceneColumns(scene) {
  const { base, highlight, markers, tooltips, measures, interests, colorEncoding } = scene;
  const columns = [];
  const addColumn = (header, getCell) => columns.push({ header, getCell });
  if (markers.length) addColumn("Marks", (node) => getMarkerLabels(scene, node).join("; "));
  if (highlight) addColumn("Shown as", (node) => getNodeGroup(highlight, node)?.label);
  if (base && !colorEncoding) addColumn("Colour", (node) => getNodeGroup(base, node)?.label);
  for (const { name, values } of measures) addColumn(name, (node) => values[node]);
  const existingHeaders = new Set([DEGREE_HEADER, ...measures.map(({ name }) => name)]);
  for (const encoding of getActiveEncodings(scene)) {
    if (!existingHeaders.has(encoding.name)) addColumn(encoding.name, (node) => formatEncodingValue(encoding, node));
  }
  if (interests) addColumn("Topics", (node) => formatTopics(scene, node).join("; "));
  if (Object.keys(tooltips).length) addColumn("Notes", (node) => tooltips[node]);
  return columns;
}
