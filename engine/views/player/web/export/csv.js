// CSV output, with the quoting and formula escaping of engine/io/export.py.

const BYTE_ORDER_MARK = "\ufeff";
const FORMULA_PATTERN = /^(?!-[0-9]+(\.[0-9]+)?$)'*\s*[-=+@\t\r＝＋－＠]/;

/** Format the result of `buildNodeTable`. */
export function formatCsv({ columns, nodes }) {
  const headerRow = columns.map(({ header }) => header);
  const dataRows = nodes.map((node) => columns.map(({ getCell }) => getCell(node) ?? ""));
  return BYTE_ORDER_MARK + [headerRow, ...dataRows].map((row) => `${row.map(formatField).join(",")}\r\n`).join("");
}

/** Quote text, and prefix an apostrophe if a spreadsheet would evaluate it. */
function formatField(value) {
  if (typeof value === "number") return value;
  const prefix = FORMULA_PATTERN.test(value) ? "'" : "";
  return `"${prefix}${value.replaceAll('"', '""')}"`;
}
