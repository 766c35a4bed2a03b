// Keyboard shortcuts. They apply while the focus is in the player, except in a search input or a select.

import { closeMenus } from "./toolbar.js";

const PAN_PIXELS = 60;
const BUTTON_SELECTOR_BY_KEY = {
  "+": ".zoom-in",
  "=": ".zoom-in",
  "-": ".zoom-out",
  0: ".fit",
  h: ".fit-highlight",
  n: ".mode-network",
  t: ".mode-tree",
  l: ".mode-table",
  f: ".fullscreen",
  "?": ".help summary",
};

export function bindKeyboard(player, signal) {
  const { root, camera, inspector } = player;
  const surface = root.querySelector(".surface");
  // These keys have a default action on other elements, so they apply only while the graph has the focus.
  const surfaceActions = {
    " ": () => player.playhead?.togglePlayback(),
    ArrowLeft: () => camera.panBy(PAN_PIXELS, 0),
    ArrowRight: () => camera.panBy(-PAN_PIXELS, 0),
    ArrowUp: () => camera.panBy(0, PAN_PIXELS),
    ArrowDown: () => camera.panBy(0, -PAN_PIXELS),
    Home: () => player.playhead?.seekTo(0),
    End: () => player.playhead?.seekTo(1),
    Enter: () => inspector.activateSelection(),
  };
  const globalActions = {
    ",": () => player.playhead?.stepBy(-1),
    ".": () => player.playhead?.stepBy(1),
    "/": () => root.querySelector(".search input").focus(),
  };
  for (const [key, selector] of Object.entries(BUTTON_SELECTOR_BY_KEY)) {
    const button = root.querySelector(selector);
    globalActions[key] = () => {
      if (!button.hidden) button.click();
    };
  }

  function handleKeyDown(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    // Streamlit has single-letter shortcuts, and cannot detect a focused input inside a shadow root.
    event.stopPropagation();
    if (event.key === "Escape") {
      if (root.querySelector("details[open]")) closeMenus(root);
      else inspector.clearSelection();
      surface.focus();
      return;
    }
    if (event.target.matches("select, [type=search]")) return;
    const action = (event.target === surface && surfaceActions[event.key]) || globalActions[event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    action();
  }

  root.addEventListener("keydown", handleKeyDown, { signal });
}
