// The layer that does not change during playback, drawn by vis-network with physics disabled.

// biome-ignore lint/correctness/noUnresolvedImports: assets.py supplies the copy that pyvis bundles
import { Network } from "vis-network";
import { compositeLinks, drawLinks } from "./links.js";
import { drawBaseNode, drawBaseNodes, drawHighlightedNodes } from "./nodes.js";

// vis-network creates a node much more slowly than it draws one. Above this count it only provides the canvas.
const MAX_MANAGED_NODES = 1000;

export class StaticLayer {
  #linkCanvas = document.createElement("canvas");
  #managedGraph;
  #network;
  #projection;
  #scene;
  #theme;

  /** `onDrawn` is called after each draw. After a change of projection, that is in the next animation frame. */
  constructor(container, graph, onDrawn) {
    this.#managedGraph = graph.nodes.length <= MAX_MANAGED_NODES ? graph : null;
    // Labels are omitted: vis-network would measure each one and parse it as markup.
    const nodes = this.#managedGraph?.nodes.map(({ id, x, y, shape }) => ({ id, x, y, shape })) ?? [];
    // The custom renderer reads the current scene, so a new scene requires no update to the nodes.
    const ctxRenderer = ({ ctx, id }) => ({
      drawNode: () => this.#drawManagedNode(ctx, id),
      nodeDimensions: { width: graph.spacing, height: graph.spacing },
    });
    this.#network = new Network(container, { nodes, edges: [] }, { ...graph.options, nodes: { ctxRenderer } });
    this.#network.on("beforeDrawing", (context) => {
      this.#drawInCssPixels(context, () => compositeLinks(context, this.#linkCanvas, this.#projection, this.#scene));
    });
    this.#network.on("afterDrawing", (context) => {
      this.#drawInCssPixels(context, () => this.#drawUnmanagedNodes(context));
      onDrawn();
    });
  }

  draw(projection, scene, theme) {
    const hasMoved = projection !== this.#projection;
    if (hasMoved || theme !== this.#theme) drawLinks(this.#linkCanvas, projection, theme);
    this.#projection = projection;
    this.#scene = scene;
    this.#theme = theme;
    if (hasMoved) {
      const { view, width, height } = projection;
      this.#network.setSize(`${width}px`, `${height}px`);
      this.#network.moveTo({ position: { x: view.x, y: view.y }, scale: view.scale }); // schedules a redraw
    } else {
      this.#network.redraw();
    }
  }

  dispose() {
    this.#network.destroy();
  }

  #drawInCssPixels(context, draw) {
    if (!this.#projection) return;
    context.save();
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    draw();
    context.restore();
  }

  #drawManagedNode(context, node) {
    if (this.#projection?.graph !== this.#managedGraph) return;
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    drawBaseNode(context, this.#projection, this.#scene, this.#theme, node);
  }

  #drawUnmanagedNodes(context) {
    if (this.#projection.graph !== this.#managedGraph)
      drawBaseNodes(context, this.#projection, this.#scene, this.#theme);
    drawHighlightedNodes(context, this.#projection, this.#scene, this.#theme);
  }
}
