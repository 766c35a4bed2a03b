// Pointer input: drag, zoom, hover and click. A wheel event without a modifier scrolls the page.

import { createListenerScope } from "../utils/dom.js";
import { clamp } from "../utils/math.js";

const ZOOM_FACTOR = 1.7;
const DRAG_THRESHOLD_PIXELS = 4;
const HINT_DURATION_MS = 1200;

export function bindGestures(player, signal) {
  const addListener = createListenerScope(player.root, signal);
  bindZoom(player, addListener);
  bindPointer(player, addListener);
}

function getViewportPoint(event) {
  const { left, top } = event.currentTarget.getBoundingClientRect();
  return [event.clientX - left, event.clientY - top];
}

function bindZoom({ root, camera }, addListener) {
  const hint = root.querySelector(".hint");
  let hintTimer;
  addListener(".zoom-in", "click", () => camera.zoomBy(ZOOM_FACTOR));
  addListener(".zoom-out", "click", () => camera.zoomBy(1 / ZOOM_FACTOR));
  addListener(".fit", "click", () => camera.fitBounds());
  addListener(".surface", "dblclick", (event) => camera.zoomBy(ZOOM_FACTOR, ...getViewportPoint(event)));
  addListener(".surface", "wheel", (event) => {
    // Browsers report a pinch as a wheel event with ctrlKey.
    const isZoom = event.ctrlKey || event.metaKey || root.matches(":fullscreen");
    hint.classList.toggle("visible", !isZoom);
    clearTimeout(hintTimer);
    hintTimer = setTimeout(() => hint.classList.remove("visible"), HINT_DURATION_MS);
    if (!isZoom) return;
    event.preventDefault();
    camera.zoomBy(Math.exp(-clamp(event.deltaY, -30, 30) / 100), ...getViewportPoint(event));
  });
}

function bindPointer({ root, camera, inspector }, addListener) {
  const surface = root.querySelector(".surface");
  let dragOrigin = null;
  let isDragging = false;

  function endDrag() {
    dragOrigin = null;
    isDragging = false;
    surface.classList.remove("dragging");
  }

  addListener(".surface", "pointerdown", (event) => {
    if (event.button !== 0 || !event.isPrimary) return;
    dragOrigin = getViewportPoint(event);
    surface.setPointerCapture(event.pointerId);
  });
  addListener(".surface", "pointermove", (event) => {
    if (!event.isPrimary) return;
    const point = getViewportPoint(event);
    if (!dragOrigin) {
      inspector.hoverAt(point);
      return;
    }
    const deltaX = point[0] - dragOrigin[0];
    const deltaY = point[1] - dragOrigin[1];
    isDragging ||= Math.hypot(deltaX, deltaY) > DRAG_THRESHOLD_PIXELS;
    if (!isDragging) return;
    surface.classList.add("dragging");
    camera.panBy(deltaX, deltaY);
    dragOrigin = point;
  });
  addListener(".surface", "pointerup", (event) => {
    if (dragOrigin && !isDragging) inspector.clickAt(getViewportPoint(event));
    endDrag();
  });
  addListener(".surface", "pointercancel", endDrag);
  addListener(".surface", "pointerleave", (event) => {
    if (event.pointerType !== "touch") inspector.hoverAt(null);
  });
}
