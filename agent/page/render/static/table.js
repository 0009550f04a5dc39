// Draws a result's table. Only the rows near the visible part are drawn, so a long table stays fast.
/** @import { Actions, BlockOf, CallRecord, TableCell } from "./types.js" */
import { cellText, isNumber, toCsv } from "./csv.js";
import { button, el, setAttributes, setChildren } from "./dom.js";
import { downloadBlob, fileStem } from "./download.js";
import { formatCount, formatNumber } from "./format.js";

const ROW_HEIGHT_PX = 25; // The stylesheet gives the rows of a long table this height.
const MAX_DRAWN_ROWS = 100;
const REDRAW_AFTER_ROWS = MAX_DRAWN_ROWS / 4;
const MAX_COLUMN_CHARS = 40;

/** @typedef {{isNumeric: boolean, fractionChars: number, widthChars: number}} ColumnLayout */

/**
 * Returns the table, and a line under it with its size and its download buttons.
 * @param {BlockOf<"table">} table
 * @param {CallRecord} record
 * @param {Actions} actions
 * @param {TableCell | null} [highlightedCell]
 */
export function tableView(table, record, actions, highlightedCell) {
  const size = el("span.gl-faint", describeSize(table));
  const footer = el(".gl-actions.gl-table-foot", size, downloadButtons(table, record, actions));
  return [new ScrollingTable(table, highlightedCell).element, footer];
}

class ScrollingTable {
  #rows;
  #layouts;
  #highlightedCell;
  #body = el("tbody");
  /** @type {number | null} */
  #firstDrawnRow = null;

  /**
   * @param {BlockOf<"table">} table
   * @param {TableCell | null} [highlightedCell]
   */
  constructor({ title, columns, rows }, highlightedCell) {
    this.#rows = rows;
    this.#layouts = columns.map((_, column) => measureColumn(rows, column));
    this.#highlightedCell = highlightedCell;

    const headings = columns.map((name, column) => headingView(name, this.#layouts[column]));
    const selector = rows.length > MAX_DRAWN_ROWS ? "table.long" : "table";
    this.element = el(".gl-table", el(selector, el("thead", el("tr", headings)), this.#body));
    setAttributes(this.element, { tabindex: 0, role: "group", "aria-label": title || "Table" });
    this.element.onscroll = () => this.#drawAround(this.element.scrollTop / ROW_HEIGHT_PX);
    this.#drawAround(highlightedCell?.row ?? 0);
  }

  /** Draws the rows around one row. Empty spacers take the place of the rest, so the scrollbar is right. */
  #drawAround(centreRow) {
    const maxFirst = Math.max(0, this.#rows.length - MAX_DRAWN_ROWS);
    const first = Math.max(0, Math.min(Math.round(centreRow - MAX_DRAWN_ROWS / 2), maxFirst));
    if (this.#firstDrawnRow !== null) {
      const rowsMoved = Math.abs(first - this.#firstDrawnRow);
      const isAtEitherEnd = first === 0 || first === maxFirst;
      if (rowsMoved === 0 || (rowsMoved < REDRAW_AFTER_ROWS && !isAtEitherEnd)) return;
    }
    this.#firstDrawnRow = first;

    const end = Math.min(first + MAX_DRAWN_ROWS, this.#rows.length);
    const rowViews = [];
    for (let row = first; row < end; row++) rowViews.push(this.#rowView(row));
    setChildren(this.#body, spacerRow(first), rowViews, spacerRow(this.#rows.length - end));
  }

  #rowView(row) {
    const cells = this.#layouts.map((layout, column) => {
      const isHighlighted = this.#highlightedCell?.row === row && this.#highlightedCell?.column === column;
      return cellView(cellText(this.#rows[row][column]), layout, isHighlighted);
    });
    return el("tr", cells);
  }
}

/**
 * Measures all of a column's cells, so that its width does not change as other rows are drawn.
 * @returns {ColumnLayout}
 */
function measureColumn(rows, column) {
  const texts = rows.map((row) => cellText(row[column])).filter(Boolean);
  let maxLength = 0;
  let fractionChars = 0;
  for (const text of texts) {
    maxLength = Math.max(maxLength, text.length);
    fractionChars = Math.max(fractionChars, fractionLength(text));
  }
  const isNumeric = texts.length > 0 && texts.every(isNumber);
  return { isNumeric, fractionChars, widthChars: Math.min(MAX_COLUMN_CHARS, maxLength) };
}

/** Counts the decimal point and the digits after it: 3 for "1.25", and 0 for "7". */
function fractionLength(text) {
  const fraction = text.match(/\.\d+$/);
  return fraction ? fraction[0].length : 0;
}

/** @param {ColumnLayout} layout */
function headingView(name, layout) {
  const heading = el(layout.isNumeric ? "th.number" : "th", name);
  return setAttributes(heading, { style: `min-width: ${layout.widthChars}ch` });
}

/** @param {ColumnLayout} layout */
function cellView(text, layout, isHighlighted) {
  const { isNumeric, fractionChars } = layout;
  const cell = el(isNumeric ? "td.number" : "td", isHighlighted ? el("mark", text) : text);
  if (isNumeric && text) {
    // The stylesheet adds this invisibly, such as ".00" after "7", so that the decimal points line up.
    const longestFraction = ".".padEnd(fractionChars, "0");
    cell.dataset.pad = longestFraction.slice(fractionLength(text), fractionChars);
  }
  if (text.length > MAX_COLUMN_CHARS) cell.title = text;
  return cell;
}

function spacerRow(rowCount) {
  if (rowCount === 0) return null;
  return setAttributes(el("tr"), { style: `height: ${rowCount * ROW_HEIGHT_PX}px`, "aria-hidden": true });
}

/** @param {BlockOf<"table">} table */
function describeSize({ rows, row_count }) {
  if (row_count && row_count > rows.length) {
    return `The first ${formatNumber(rows.length)} of ${formatCount(row_count, "row")}`;
  }
  return formatCount(rows.length, "row");
}

/**
 * Offers the formats that the tool can make on the server. If CSV is not one, it is made from the rows here.
 * @param {BlockOf<"table">} table
 * @param {CallRecord} record
 * @param {Actions} actions
 */
function downloadButtons(table, { call, result }, actions) {
  const baseName = fileStem(table.name || table.title || call.name);
  // The tool makes its file from the call's arguments, so that file would not show an edited result.
  const serverFormats = actions.download && !result?.edited ? table.downloads : [];
  const buttons = [];
  if (!serverFormats.includes("csv")) {
    buttons.push(button("Download CSV", () => downloadBlob(toCsv(table), `${baseName}.csv`), ".quiet"));
  }
  for (const format of serverFormats) {
    const download = () => actions.download?.(call.id, format, `${baseName}.${format}`);
    buttons.push(button(`Download ${format.toUpperCase()}`, download, ".quiet"));
  }
  return buttons;
}
