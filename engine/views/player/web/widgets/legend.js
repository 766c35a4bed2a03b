// The legend. Rows whose counts change by frame go beside the curve, and the others below the graph.

import { resetCanvas } from "../rendering/canvas.js";
import { buildLegendRows, formatRowCount, SWATCH_SIZE } from "../rendering/legend-rows.js";
import { createTextElement } from "../utils/dom.js";

export class Legend {
  #dynamicList;
  #staticList;
  #dynamicCells = [];

  constructor(root) {
    this.#dynamicList = root.querySelector(".dynamic-legend");
    this.#staticList = root.querySelector(".static-legend");
  }

  setScene(scene, theme) {
    this.#dynamicList.replaceChildren();
    this.#staticList.replaceChildren();
    this.#dynamicCells = [];
    for (const row of buildLegendRows(scene, theme)) {
      const item = createTextElement("li", "", row.className);
      if (row.drawSwatch) {
        const canvas = item.appendChild(document.createElement("canvas"));
        row.drawSwatch(resetCanvas(canvas, { width: row.swatchWidth, height: SWATCH_SIZE }));
      }
      const cell = createTextElement("span", formatRowCount(row, 0), "count");
      item.append(createTextElement("span", row.label, "name"), cell);
      if (row.counts) {
        this.#dynamicList.append(item);
        this.#dynamicCells.push({ cell, row });
      } else {
        this.#staticList.append(item);
      }
    }
  }

  updateCounts(frame) {
    for (const { cell, row } of this.#dynamicCells) cell.textContent = formatRowCount(row, frame);
  }
}
