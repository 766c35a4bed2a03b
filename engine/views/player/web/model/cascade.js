// Queries on the cascade payload (see scene_payload.py).
// An `event` is one infection: an index into `nodes`, `frames`, `parents` and `stateIndices`.

const MAX_CIRCLED_SOURCES = 5;

/** Return the payload with lookup tables in place of its lists of events. */
export function indexCascade(payload) {
  return {
    ...payload,
    eventsByNode: new Map(payload.nodes.map((node, event) => [node, event])),
    sourceEvents: new Set(payload.sourceEvents),
    unknownParentEvents: new Set(payload.unknownParentEvents),
  };
}

export function getEventState(cascade, event) {
  return cascade.states[cascade.stateIndices[event]];
}

/** Return the inhibited state. Valid only if the cascade has inhibition intervals. */
export function getInhibitedState(cascade) {
  return cascade.states.at(-1);
}

export function getInhibitedNodes(cascade, frame) {
  return cascade.inhibitionIntervals.filter(([, start, end]) => start <= frame && frame < end).map(([node]) => node);
}

/** Whether there are so many sources that circles around them would hide the other nodes. */
export function hasManySources(cascade) {
  return cascade.sourceEvents.size > MAX_CIRCLED_SOURCES;
}

/** Return the nodes from the earliest known ancestor of `node` down to `node`. `cascade` may be null. */
export function findInfectionPath(cascade, node) {
  const path = new Set();
  let ancestor = node;
  while (ancestor >= 0 && !path.has(ancestor)) {
    path.add(ancestor);
    ancestor = cascade?.parents[cascade.eventsByNode.get(ancestor)];
  }
  return [...path].reverse();
}

export function formatFrameTime({ formattedTimes, hasDates, timeLabel }, frame) {
  return hasDates ? formattedTimes[frame] : `${timeLabel} ${formattedTimes[frame]}`;
}
