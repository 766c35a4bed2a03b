// Draws the stack of canvas layers for a camera and a scene, and reports the result in the root's data attributes.

import { NO_NODE } from "../model/graph.js";
import { Projection } from "../model/projection.js";
import { readTheme } from "./canvas.js";
import { CascadeLayer, TRANSMISSION_LAYER_OPACITY } from "./cascade-layer.js";
import { drawLabels } from "./labels.js";
import { drawInfectionPath, drawNeighborhood } from "./links.js";
import { StaticLayer } from "./static-layer.js";

export class Renderer {
  /** The projection of the latest `render` call. */
  projection = null;
  /** The projection that the canvases show, or null while they are out of date. */
  drawnProjection = null;
  #root;
  #camera;
  #scene;
  #staticLayer;
  #cascadeLayer;
  #viewportKey;
  #isRenderPending = false;
  #infectionPath = [];
  #onReproject;
  #onRendered;

  /** `onReproject` is called when nodes move on screen, and `onRendered` when all layers have been drawn. */
  constructor(root, camera, { onReproject, onRendered }) {
    this.#root = root;
    this.#camera = camera;
    this.#onReproject = onReproject;
    this.#onRendered = onRendered;
    this.theme = readTheme(root);
    this.#staticLayer = new StaticLayer(this.#getLayer("static"), camera.graph, () => this.#drawOverlays());
    this.#cascadeLayer = new CascadeLayer(
      this.#getLayer("transmission"),
      this.#getLayer("state"),
      this.#getLayer("animation"),
    );
    this.#getLayer("transmission").style.opacity = TRANSMISSION_LAYER_OPACITY;
  }

  /** Read the page's theme again, and return whether it has changed. */
  updateTheme() {
    const theme = readTheme(this.#root);
    if (JSON.stringify(theme) === JSON.stringify(this.theme)) return false;
    this.theme = theme;
    return true;
  }

  invalidate() {
    this.drawnProjection = null;
  }

  render(scene) {
    this.#scene = scene;
    const { graph, view, width, height } = this.#camera;
    if (!scene || !width || !height) return;
    const viewportKey = JSON.stringify([view, width, height, devicePixelRatio]);
    const isProjectionCurrent =
      viewportKey === this.#viewportKey &&
      graph === this.projection.graph &&
      scene.sizeLevels === this.projection.sizeLevels;
    if (!isProjectionCurrent) {
      this.projection = new Projection(this.#camera, scene.sizeLevels);
      this.#viewportKey = viewportKey;
      this.#onReproject();
    }
    this.#root.dataset.ready = false;
    this.#isRenderPending = true;
    this.#staticLayer.draw(this.projection, scene, this.theme);
  }

  /** Approximate the camera's view with a CSS transform, which is much cheaper than `render`. */
  previewCameraMove() {
    this.#root.dataset.ready = false;
    this.#onReproject();
    if (this.drawnProjection) this.#updateTransform();
  }

  drawCascade(playhead) {
    this.#cascadeLayer.draw(playhead);
  }

  showNeighborhood(node) {
    const canvas = this.#getLayer("neighborhood");
    canvas.hidden = node === NO_NODE;
    if (!canvas.hidden) drawNeighborhood(canvas, this.drawnProjection, node, this.theme);
  }

  showInfectionPath(path) {
    this.#infectionPath = path;
    const canvas = this.#getLayer("path");
    canvas.hidden = !path.length;
    if (path.length && this.drawnProjection) drawInfectionPath(canvas, this.drawnProjection, path, this.theme);
  }

  /** Return the node at the viewport point `[x, y]`, or `NO_NODE` if there is none or the camera is moving. */
  findNodeAt(point) {
    const projection = this.drawnProjection;
    return projection && this.#camera.matchesProjection(projection) ? projection.findNodeAt(...point) : NO_NODE;
  }

  dispose() {
    this.#isRenderPending = false;
    this.#staticLayer.dispose();
    this.#root.dataset.ready = false;
  }

  #getLayer(name) {
    return this.#root.querySelector(`.${name}-layer`);
  }

  #updateTransform() {
    this.#root.querySelector(".layers").style.transform = this.#camera.getCssTransform(this.drawnProjection);
  }

  /** Runs right after the static layer is drawn, so that all layers change in the same animation frame. */
  #drawOverlays() {
    if (!this.#isRenderPending) return;
    const { projection, theme } = this;
    this.#isRenderPending = false;
    this.drawnProjection = projection;
    this.#updateTransform();
    this.#cascadeLayer.reset(projection, this.#scene, theme);
    this.showInfectionPath(this.#infectionPath);
    const { callouts, labelCount } = drawLabels(this.#getLayer("label"), projection, this.#scene, theme);
    this.#onRendered();
    Object.assign(this.#root.dataset, {
      ready: true,
      zoom: (projection.view.scale / this.#camera.fullView.scale).toFixed(2),
      labelCount,
      background: theme.background,
      markers: JSON.stringify(callouts),
    });
  }
}
