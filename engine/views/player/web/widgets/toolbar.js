// The bar above the graph: view modes, encodings, export and full screen.

import { formatCsv } from "../export/csv.js";
import { downloadFile } from "../export/download.js";
import { exportImage, exportVideo } from "../export/media.js";
import { buildNodeTable } from "../model/node-table.js";
import { getPriorityNodes, hasOverlay } from "../model/scene.js";
import { createListenerScope } from "../utils/dom.js";
import { truncateText } from "../utils/format.js";

const VIEW_MODES = ["network", "tree", "table"];
const MAX_OPTION_LENGTH = 60;

export function bindToolbar(player, signal) {
  const { root, camera, inspector } = player;
  const addListener = createListenerScope(root, signal);
  root.addEventListener("click", (event) => closeMenus(root, event.target.closest("details")), { signal });
  for (const mode of VIEW_MODES) addListener(`.mode-${mode}`, "click", () => player.switchMode(mode));
  addListener(".fit-highlight", "click", () => camera.fitBounds(player.computePriorityBounds()));
  addListener(".close", "click", () => inspector.clearSelection());
  addListener(".fullscreen", "click", () => {
    if (root.matches(":fullscreen")) document.exitFullscreen();
    else root.requestFullscreen();
  });
  root.querySelector(".fullscreen").hidden = !document.fullscreenEnabled;

  addListener(".encoding-menu", "toggle", () => populateEncodingMenu(player));
  addListener(".color-by", "change", ({ target }) => player.selectEncodings({ color: target.value }));
  addListener(".size-by", "change", ({ target }) => player.selectEncodings({ size: target.value }));
  bindExportMenu(player, addListener);
}

/** Show the tools and panels that apply to the player's scene and view mode. */
export function updateToolbar({ root, scene, mode }) {
  for (const name of VIEW_MODES) root.querySelector(`.mode-${name}`).ariaPressed = name === mode;
  root.querySelector(".mode-tree").hidden = !scene.cascade?.nodes.length;
  root.querySelector(".export-video").hidden = !scene.cascade;
  root.querySelector(".panel").hidden = !scene.cascade;
  root.querySelector(".fit-highlight").hidden = mode === "tree" || !getPriorityNodes(scene).length;
  root.querySelector(".table").hidden = mode !== "table";
  root.querySelector(".graph").inert = mode === "table";
  root.dataset.mode = mode;
}

export function closeMenus(root, exceptMenu = null) {
  for (const menu of root.querySelectorAll("details")) {
    if (menu !== exceptMenu) menu.open = false;
  }
}

export function showStatus(root, message) {
  root.querySelector(".status").textContent = message;
}

function populateEncodingMenu({ root, scene, remoteData: { encodings, request } }) {
  const numericEncodings = encodings.filter(({ isNumeric }) => isNumeric);
  populateSelect(root.querySelector(".color-by"), hasOverlay(scene) ? "State" : "Default", encodings, request.color);
  populateSelect(root.querySelector(".size-by"), "Default", numericEncodings, request.size);
}

function populateSelect(select, defaultLabel, encodings, selectedName) {
  const createOption = ({ name }) =>
    new Option(truncateText(name, MAX_OPTION_LENGTH), name, false, name === selectedName);
  select.replaceChildren(new Option(defaultLabel, ""), ...encodings.map(createOption));
}

function bindExportMenu(player, addListener) {
  const { root } = player;
  addListener(".export-image", "click", () => exportImage(player));
  addListener(".export-video", "click", async ({ currentTarget: button }) => {
    button.disabled = true;
    await exportVideo(player, (fraction) => showStatus(root, `Recording the video: ${Math.round(100 * fraction)}%`));
    button.disabled = false;
    showStatus(root, "");
  });
  addListener(".export-table", "click", () => {
    downloadFile("headwater.csv", formatCsv(buildNodeTable(player.graph, player.scene)), "text/csv");
  });
  addListener(".export-pages", "click", ({ target }) => {
    if (!target.value) return;
    player.remoteData.updateRequest({ exportMode: target.value });
    showStatus(root, "Making the page…");
  });
  addListener(".export-menu .menu", "click", () => closeMenus(root));
}
