// The table view, which adds rows a page at a time.

import { createTextButton, createTextElement } from "../utils/dom.js";
import { formatCount, truncateText } from "../utils/format.js";

const PAGE_SIZE = 100;
const MAX_CELL_LENGTH = 80;

/** Render the result of `buildNodeTable` in `container`. `onSelect(node)` is called for a click on a name. */
export function renderTable(container, { columns, nodes }, onSelect) {
  const table = document.createElement("table");
  table.ariaLabel = "Nodes";
  const headerRow = table.createTHead().insertRow();
  headerRow.append(...columns.map(({ header }) => createTextElement("th", header)));
  const body = table.createTBody();
  const moreButton = createTextButton("", appendPage);

  function appendPage() {
    for (const node of nodes.slice(body.rows.length, body.rows.length + PAGE_SIZE)) {
      const [name, ...cells] = columns.map(({ getCell }) => truncateText(String(getCell(node) ?? ""), MAX_CELL_LENGTH));
      const row = body.insertRow();
      row.insertCell().append(createTextButton(name, () => onSelect(node)));
      row.append(...cells.map((cell) => createTextElement("td", cell)));
    }
    moreButton.textContent = `Show more (${formatCount(body.rows.length)} of ${formatCount(nodes.length)} rows)`;
    moreButton.hidden = body.rows.length === nodes.length;
  }

  appendPage();
  container.replaceChildren(table, moreButton);
}
