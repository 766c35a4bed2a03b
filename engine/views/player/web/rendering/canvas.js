// High-DPI canvas setup, and the page's theme.

const pixelRatioOverrides = new WeakMap();

/** Create a canvas for export, whose resolution is independent of the screen. */
export function createExportCanvas(pixelRatio) {
  const canvas = document.createElement("canvas");
  pixelRatioOverrides.set(canvas, pixelRatio);
  return canvas;
}

/** Return the number of canvas pixels per CSS pixel. */
export function getPixelRatio(canvas) {
  return pixelRatioOverrides.get(canvas) ?? devicePixelRatio;
}

/** Resize and clear `canvas`, and return a context that draws in CSS pixels. */
export function resetCanvas(canvas, { width, height }) {
  const pixelRatio = getPixelRatio(canvas);
  const pixelWidth = Math.max(1, Math.round(width * pixelRatio));
  const pixelHeight = Math.max(1, Math.round(height * pixelRatio));
  if (canvas.width !== pixelWidth || canvas.height !== pixelHeight) {
    canvas.width = pixelWidth;
    canvas.height = pixelHeight;
  }
  const context = canvas.getContext("2d");
  context.setTransform(pixelRatio, 0, 0, pixelRatio, 0, 0);
  context.clearRect(0, 0, pixelWidth / pixelRatio, pixelHeight / pixelRatio);
  context.globalAlpha = 1;
  context.lineJoin = "round";
  return context;
}

export function readTheme(element) {
  const style = getComputedStyle(element);
  return { foreground: style.color, background: style.backgroundColor, font: style.fontFamily };
}
