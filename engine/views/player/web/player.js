// The player: holds the scene and the view mode, and coordinates the camera, the renderer and the widgets.

import { downloadFile } from "./export/download.js";
import { Camera } from "./model/camera.js";
import { computeBounds } from "./model/graph.js";
import { buildNodeTable } from "./model/node-table.js";
import { RemoteData } from "./model/remote-data.js";
import { applyEncodings, getPriorityNodes, parseScene } from "./model/scene.js";
import { buildTreeGraph } from "./model/tree.js";
import { Renderer } from "./rendering/renderer.js";
import { bindGestures } from "./widgets/gestures.js";
import { Inspector } from "./widgets/inspector.js";
import { bindKeyboard } from "./widgets/keyboard.js";
import { Legend } from "./widgets/legend.js";
import { Playback } from "./widgets/playback.js";
import { bindSearch } from "./widgets/search.js";
import { renderTable } from "./widgets/table.js";
import { bindToolbar, showStatus, updateToolbar } from "./widgets/toolbar.js";

export class Player {
  /** The host page's scene with the user's encodings applied. */
  scene = null;
  mode = "network";
  #sceneJson;
  #hostScene;
  #cameraTargetKey;
  #abortController = new AbortController();
  #resizeObserver = new ResizeObserver(() => this.#handleResize());

  /** `savedState` is all or part of the result of `getState` on a previous player of the same graph. */
  constructor(root, graph, savedState = {}) {
    const { signal } = this.#abortController;
    this.root = root;
    this.graph = graph;
    this.remoteData = new RemoteData(savedState.selectedEncodings);
    this.camera = new Camera(graph, {
      onMove: () => this.renderer.previewCameraMove(),
      onSettle: () => this.#render(),
    });
    Object.assign(this.camera, savedState.camera);
    this.#cameraTargetKey = savedState.cameraTargetKey ?? JSON.stringify([null, null]);
    this.renderer = new Renderer(root, this.camera, {
      onReproject: () => this.inspector.hoverAt(null),
      onRendered: () => this.playback.redrawFrame(),
    });
    this.legend = new Legend(root);
    this.inspector = new Inspector(this);
    this.playback = new Playback(this, savedState.playback, signal);

    bindGestures(this, signal);
    bindSearch(root, graph, (node) => this.navigateToNode(node), signal);
    bindToolbar(this, signal);
    bindKeyboard(this, signal);
    this.#resizeObserver.observe(root.querySelector(".viewport"));
    root.querySelector(".surface").ariaLabel = `${graph.summary}. Press L for the same as a table, or ? for all keys.`;
    root.dataset.nodes = graph.nodes.length;
    root.getNodePosition = (label) => this.#getNodePosition(label);
  }

  get playhead() {
    return this.playback.playhead;
  }

  /** Show a scene. If `sceneJson` is unchanged, only the click handler is replaced. */
  setScene({ sceneJson, onClick, clickLabel }) {
    this.inspector.setClickHandler(onClick, clickLabel);
    if (sceneJson === this.#sceneJson) return;
    this.#sceneJson = sceneJson;
    this.#hostScene = parseScene(sceneJson);
    this.scene = this.#encodeHostScene();
    this.renderer.invalidate();
    const hasNewCascade = this.playback.loadScene(this.scene);
    if (hasNewCascade && this.camera.graph.isTree)
      this.#setMode(this.scene.cascade?.nodes.length ? this.mode : "network");
    this.#updateWidgets();
    this.#updateCameraTarget();
    this.#render();
  }

  handleResponse(response) {
    const exportedHtml = this.remoteData.applyResponse(response);
    this.root.querySelector(".export-pages").hidden = !this.remoteData.isConnected;
    if (exportedHtml) {
      downloadFile("headwater.html", exportedHtml, "text/html");
      showStatus(this.root, "");
    }
    this.#updateEncodings();
    this.inspector.updateCard();
  }

  /** Select encodings by name. `names` has the key `color`, the key `size`, or both. */
  selectEncodings(names) {
    this.remoteData.updateRequest(names);
    this.#updateEncodings();
  }

  switchMode(mode) {
    this.#setMode(mode);
    this.#updateWidgets();
    this.root.querySelector(mode === "table" ? ".table" : ".surface").focus();
    this.#render();
  }

  /** Select `node` and center it in the area beside its card. */
  navigateToNode(node) {
    const { camera, inspector } = this;
    if (this.mode === "table" || Number.isNaN(camera.graph.nodes[node].x)) this.switchMode("network");
    camera.centerOn(camera.graph.nodes[node]);
    inspector.selectNode(node);
    camera.panBy(...inspector.getCardOffset());
    this.root.querySelector(".surface").focus();
  }

  /** Return the bounds of the infected and highlighted nodes, or null if there are none. */
  computePriorityBounds() {
    const nodes = getPriorityNodes(this.scene);
    return nodes.length ? computeBounds(nodes.map((node) => this.graph.nodes[node])) : null;
  }

  updateTheme() {
    if (!this.renderer.updateTheme() || !this.scene) return;
    this.legend.setScene(this.scene, this.renderer.theme);
    this.#render();
  }

  getState() {
    const { graph, manualView, targetBounds } = this.camera;
    const { color, size } = this.remoteData.request;
    return {
      camera: graph.isTree ? {} : { manualView, targetBounds },
      cameraTargetKey: this.#cameraTargetKey,
      selectedEncodings: { color, size },
      playback: this.playback.getState(),
    };
  }

  dispose() {
    this.#abortController.abort();
    this.#resizeObserver.disconnect();
    this.camera.dispose();
    this.playback.dispose();
    this.inspector.hoverAt(null);
    this.renderer.dispose();
  }

  #render() {
    this.renderer.render(this.scene);
  }

  #encodeHostScene() {
    return applyEncodings(this.#hostScene, this.remoteData.encodings, this.remoteData.request);
  }

  #updateEncodings() {
    const scene = this.#encodeHostScene();
    if (scene.colorEncoding === this.scene.colorEncoding && scene.sizeEncoding === this.scene.sizeEncoding) return;
    this.scene = scene;
    this.#updateWidgets();
    this.#render();
  }

  #setMode(mode) {
    const { camera, graph } = this;
    this.mode = mode;
    if (mode !== "tree" && !camera.graph.isTree) return;
    camera.graph = mode === "tree" ? buildTreeGraph(graph, this.scene.cascade, camera.width / camera.height) : graph;
    camera.reset();
    this.renderer.invalidate();
  }

  /** Move the camera only if the scene's focus or highlight bounds changed, so that the user's zoom otherwise stays. */
  #updateCameraTarget() {
    const { focus, zoomToHighlight } = this.scene;
    const bounds = zoomToHighlight ? this.computePriorityBounds() : null;
    const targetKey = JSON.stringify([focus, bounds]);
    if (targetKey === this.#cameraTargetKey || this.camera.graph.isTree) return;
    this.#cameraTargetKey = targetKey;
    this.camera.reset(bounds);
    if (focus) this.camera.centerOn(focus);
  }

  #updateWidgets() {
    const { root, graph, scene, inspector } = this;
    updateToolbar(this);
    root.querySelector(".notice").textContent = this.camera.graph.notice;
    this.legend.setScene(scene, this.renderer.theme);
    if (this.mode === "table") {
      renderTable(root.querySelector(".table"), buildNodeTable(graph, scene), (node) => inspector.selectNode(node));
    }
    inspector.updateCard();
    this.#measureViewport();
  }

  /** Pass the viewport's size to the camera, and return whether it has changed. */
  #measureViewport() {
    const { clientWidth: width, clientHeight: height } = this.root.querySelector(".viewport");
    const hasChanged = width !== this.camera.width || height !== this.camera.height;
    Object.assign(this.camera, { width, height });
    this.playback.measureCurve();
    return hasChanged;
  }

  #handleResize() {
    if (this.#measureViewport()) this.camera.moveTo(this.camera.manualView);
  }

  /** Return the window coordinates of the node with `label`, for browser automation. */
  #getNodePosition(label) {
    const node = this.graph.nodes.findIndex((properties) => properties.label === label);
    const { left, top } = this.root.querySelector(".surface").getBoundingClientRect();
    const { xs, ys } = this.renderer.projection;
    return { x: left + xs[node], y: top + ys[node] };
  }
}
