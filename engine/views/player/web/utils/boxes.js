// Axis-aligned boxes `{ left, top, width, height }`, for collision tests between labels.

export function createCenteredBox(x, y, width, height = width) {
  return { left: x - width / 2, top: y - height / 2, width, height };
}

export function computeOverlapArea(a, b) {
  const width = Math.min(a.left + a.width, b.left + b.width) - Math.max(a.left, b.left);
  const height = Math.min(a.top + a.height, b.top + b.height) - Math.max(a.top, b.top);
  return width > 0 && height > 0 ? width * height : 0;
}
