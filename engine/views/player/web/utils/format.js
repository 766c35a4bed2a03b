// Formatting of numbers and text for display.

export function formatCount(count) {
  return count.toLocaleString("en-US");
}

/** Round to an integer from 100 upward, and to three significant digits below that. */
export function formatNumber(value) {
  return Math.abs(value) >= 100 ? formatCount(Math.round(value)) : String(Number(value.toPrecision(3)));
}

/** Truncate `text` to `maxLength` code points, including the ellipsis. */
export function truncateText(text, maxLength) {
  const codePoints = [...text];
  return codePoints.length > maxLength ? `${codePoints.slice(0, maxLength - 1).join("")}…` : text;
}
