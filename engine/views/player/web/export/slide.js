// The view redrawn at 16:9 for export, with a sidebar for the time, the curve and the legend.

import { Camera } from "../model/camera.js";
import { findInfectionPath, formatFrameTime } from "../model/cascade.js";
import { Projection } from "../model/projection.js";
import { createExportCanvas, resetCanvas } from "../rendering/canvas.js";
import { CascadeLayer, TRANSMISSION_LAYER_OPACITY } from "../rendering/cascade-layer.js";
import { drawCurve } from "../rendering/curve.js";
import { drawLabels } from "../rendering/labels.js";
import { buildLegendRows, formatRowCount } from "../rendering/legend-rows.js";
import { compositeLinks, drawInfectionPath, drawLinks } from "../rendering/links.js";
import { drawBaseNodes, drawHighlightedNodes } from "../rendering/nodes.js";
import { computeSum } from "../utils/math.js";

const SLIDE_SIZE = { width: 1280, height: 720 };
const MARGIN = 18;
const SIDEBAR_WIDTH = 300;
const SIDEBAR_LEFT = SLIDE_SIZE.width - SIDEBAR_WIDTH + MARGIN;
const CONTENT_WIDTH = SIDEBAR_WIDTH - 2 * MARGIN;
const CURVE_SIZE = { width: CONTENT_WIDTH, height: 180 };
const PLAYBACK_PANEL_HEIGHT = 230;
const COUNT_COLUMN_WIDTH = 60;
const LINE_HEIGHT = 20;
const ROW_GAP = 5;

export class Slide {
  #theme;
  #projection;
  #legendRows;
  #wrappedLabels;
  #curveCanvas;
  #cascadeLayer;
  #layers;

  constructor({ camera, scene, renderer: { theme }, inspector }, pixelRatio) {
    const createCanvas = () => createExportCanvas(pixelRatio);
    this.canvas = createCanvas();
    this.#curveCanvas = createCanvas();
    this.#theme = theme;
    this.#legendRows = buildLegendRows(scene, theme);
    const graphWidth = SLIDE_SIZE.width - (this.#legendRows.length ? SIDEBAR_WIDTH : 0);
    const projection = new Projection(createResizedCamera(camera, graphWidth, SLIDE_SIZE.height), scene.sizeLevels);
    this.#projection = projection;

    const linkCanvas = createCanvas();
    drawLinks(linkCanvas, projection, theme);
    const staticCanvas = createCanvas();
    const context = resetCanvas(staticCanvas, projection);
    compositeLinks(context, linkCanvas, projection, scene);
    drawBaseNodes(context, projection, scene, theme);
    drawHighlightedNodes(context, projection, scene, theme);
    const pathCanvas = createCanvas();
    drawInfectionPath(pathCanvas, projection, findInfectionPath(scene.cascade, inspector.selectedNode), theme);
    const labelCanvas = createCanvas();
    drawLabels(labelCanvas, projection, scene, theme);

    this.#cascadeLayer = new CascadeLayer(createCanvas(), createCanvas(), createCanvas());
    this.#cascadeLayer.reset(projection, scene, theme);
    const { transmissionCanvas, stateCanvas, animationCanvas } = this.#cascadeLayer;
    this.#layers = [staticCanvas, transmissionCanvas, stateCanvas, animationCanvas, pathCanvas, labelCanvas];
  }

  /** Draw the slide on `this.canvas`. `playhead` is null for a scene without a cascade. */
  draw(playhead) {
    const { width, height, graph } = this.#projection;
    const context = resetCanvas(this.canvas, SLIDE_SIZE);
    context.fillStyle = this.#theme.background;
    context.fillRect(0, 0, SLIDE_SIZE.width, SLIDE_SIZE.height);
    if (playhead) this.#cascadeLayer.draw(playhead);
    for (const layer of this.#layers) {
      context.globalAlpha = layer === this.#cascadeLayer.transmissionCanvas ? TRANSMISSION_LAYER_OPACITY : 1;
      context.drawImage(layer, 0, 0, width, height);
    }
    context.fillStyle = this.#theme.foreground;
    context.font = `14px ${this.#theme.font}`;
    context.textBaseline = "middle";
    context.textAlign = "left";
    context.fillText(graph.notice, MARGIN, height - 12, width - 2 * MARGIN);
    if (playhead) this.#drawPlaybackPanel(context, playhead);
    this.#drawLegend(context, MARGIN + (playhead ? PLAYBACK_PANEL_HEIGHT : 0), playhead?.frame);
  }

  #drawPlaybackPanel(context, { cascade, frame }) {
    context.font = `600 22px ${this.#theme.font}`;
    context.fillText(formatFrameTime(cascade, frame), SIDEBAR_LEFT, MARGIN + 12, CONTENT_WIDTH);
    drawCurve(this.#curveCanvas, CURVE_SIZE, cascade, frame, this.#theme);
    context.drawImage(this.#curveCanvas, SIDEBAR_LEFT, MARGIN + 36, CURVE_SIZE.width, CURVE_SIZE.height);
  }

  /** Draw the legend from `top` down, scaled to fit if it is too tall. */
  #drawLegend(context, top, frame) {
    context.font = `16px ${this.#theme.font}`;
    this.#wrappedLabels ??= this.#legendRows.map((row) => wrapText(context, row.label, getLabelWidth(row)));
    const rowHeights = this.#wrappedLabels.map((lines) => lines.length * LINE_HEIGHT + ROW_GAP);
    const scale = Math.min((SLIDE_SIZE.height - MARGIN - top) / computeSum(rowHeights), 1);
    context.transform(scale, 0, 0, scale, SIDEBAR_LEFT, top);
    for (const [rowIndex, row] of this.#legendRows.entries()) {
      row.drawSwatch?.(context);
      context.globalAlpha = 1;
      context.fillStyle = this.#theme.foreground;
      context.textAlign = "right";
      context.fillText(formatRowCount(row, frame), CONTENT_WIDTH, LINE_HEIGHT / 2);
      context.textAlign = "left";
      const labelLeft = row.swatchWidth ? row.swatchWidth + 8 : 0;
      for (const [lineIndex, line] of this.#wrappedLabels[rowIndex].entries()) {
        context.fillText(line, labelLeft, (lineIndex + 0.5) * LINE_HEIGHT, getLabelWidth(row));
      }
      context.translate(0, rowHeights[rowIndex]);
    }
  }
}

/** Return a camera that shows the same region as `camera` in a viewport of another size. */
function createResizedCamera(camera, width, height) {
  const { graph, manualView, targetBounds } = camera;
  const scaleRatio = Math.min(width / camera.width, height / camera.height);
  const resizedView = manualView && { ...manualView, scale: manualView.scale * scaleRatio };
  return Object.assign(new Camera(graph), { width, height, targetBounds, manualView: resizedView });
}

function getLabelWidth(row) {
  return CONTENT_WIDTH - row.swatchWidth - COUNT_COLUMN_WIDTH;
}

/** Break `text` into lines before words, so that punctuation never starts a line. */
function wrapText(context, text, maxWidth) {
  const lines = [];
  let line = "";
  for (const { segment } of new Intl.Segmenter(undefined, { granularity: "word" }).segment(text)) {
    const isWord = /\p{L}|\p{N}/u.test(segment);
    if (line && isWord && context.measureText(line + segment).width > maxWidth) {
      lines.push(line);
      line = "";
    }
    line += segment;
  }
  return [...lines, line];
}
