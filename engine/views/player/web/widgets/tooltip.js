// The tooltip of the hovered node.

import { createTextElement } from "../utils/dom.js";
import { truncateText } from "../utils/format.js";
import { clamp } from "../utils/math.js";

const MAX_LINE_LENGTH = 400;
const VIEWPORT_MARGIN = 4;

/** Show `lines` to the right of `node`, or to its left if they do not fit. */
export function showTooltip(tooltip, lines, projection, node) {
  tooltip.replaceChildren(...lines.map((line) => createTextElement("div", truncateText(line, MAX_LINE_LENGTH))));
  tooltip.hidden = false;
  const { offsetWidth: width, offsetHeight: height } = tooltip;
  const x = projection.xs[node];
  const offset = projection.getRadius(node) + 10;
  const left = x + offset + width < projection.width ? x + offset : x - offset - width;
  const top = projection.ys[node] - height / 2;
  tooltip.style.left = `${Math.max(left, VIEWPORT_MARGIN)}px`;
  tooltip.style.top = `${clamp(top, VIEWPORT_MARGIN, projection.height - height - VIEWPORT_MARGIN)}px`;
}
