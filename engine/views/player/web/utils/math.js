// Numeric helpers.

export function clamp(value, min, max) {
  return Math.min(Math.max(value, min), max);
}

/** Return `[min, max]`. Spreading a large array into `Math.min` would overflow the call stack. */
export function computeExtent(values) {
  return [values.reduce((a, b) => Math.min(a, b)), values.reduce((a, b) => Math.max(a, b))];
}

export function computeSum(values) {
  return values.reduce((total, value) => total + value, 0);
}

/** Return the number of elements of `sortedValues` that are at most `limit`. */
export function bisectRight(sortedValues, limit) {
  let low = 0;
  let high = sortedValues.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (sortedValues[middle] <= limit) low = middle + 1;
    else high = middle;
  }
  return low;
}
