// A result's table. Only the rows near the view are drawn, so thousands cost no more than a hundred.
/** @import { Actions, BlockOf, CallRecord, Mark } from "./types.js" */
import { asText, button, el, fill, set } from "./dom.js";
import { count, plural } from "./format.js";
import { download } from "./widgets.js";

const ROW_PX = 25;
const DRAWN_ROWS = 100;
const WIDEST_CH = 40;
const NUMBER = /^-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?$/i; // exact decimals come as text; 007 is a code

/** @param {BlockOf<"table">} table @param {CallRecord} record @param {Actions} actions @param {Mark["cell"]} [marked] */
export function tableView(table, record, actions, marked) {
  const { columns, rows } = table;
  const shapes = columns.map((_, column) => shapeOf(rows.map((row) => cellText(row[column]))));
  const heading = (name, column) =>
    set(el(shapes[column].isNumber ? "th.number" : "th", name), {
      style: `min-width: ${shapes[column].width}ch`,
    });
  const rowView = (index) =>
    el(
      "tr",
      shapes.map((shape, column) =>
        cellView(rows[index][column], shape, marked?.row === index && marked?.column === column),
      ),
    );
  const body = el("tbody");
  const grid = el(
    rows.length > DRAWN_ROWS ? "table.long" : "table",
    el("thead", el("tr", columns.map(heading))),
    body,
  );
  const pane = set(el(".gl-table", grid), {
    tabindex: 0,
    role: "group",
    "aria-label": table.title || "Table",
  });
  let first = -DRAWN_ROWS;
  const drawAround = (row) => {
    const from = Math.max(0, Math.min(Math.round(row - DRAWN_ROWS / 2), rows.length - DRAWN_ROWS));
    if (Math.abs(from - first) < (from && from < rows.length - DRAWN_ROWS ? DRAWN_ROWS / 4 : 1)) return;
    first = from;
    const drawn = rows.slice(from, from + DRAWN_ROWS).map((_, index) => rowView(from + index));
    fill(body, gap(from), drawn, gap(rows.length - from - drawn.length));
  };
  pane.onscroll = () => drawAround(pane.scrollTop / ROW_PX);
  drawAround(marked?.row ?? 0);
  const whole = Math.max(table.row_count ?? 0, rows.length);
  const size = `${whole > rows.length ? `The first ${count(rows.length)} of ` : ""}${plural(whole, "row")}`;
  return [
    pane,
    el(".gl-actions.gl-table-foot", el("span.gl-faint", size), downloads(table, record, actions)),
  ];
}

function cellText(value) {
  return asText(value ?? "");
}

function decimalsOf(text) {
  return text.match(/\.\d+$/)?.[0].length ?? 0;
}

/** @param {string[]} texts */
function shapeOf(texts) {
  const most = (measure) => texts.reduce((found, text) => Math.max(found, measure(text)), 0);
  const isNumber = texts.some(Boolean) && texts.every((text) => !text || NUMBER.test(text));
  return {
    isNumber,
    decimals: most(decimalsOf),
    width: Math.min(
      WIDEST_CH,
      most((text) => text.length),
    ),
  };
}

function cellView(value, { isNumber, decimals }, isMarked) {
  const text = cellText(value);
  const cell = el(isNumber ? "td.number" : "td", isMarked ? el("mark", text) : text);
  // Unseen digits make up the missing decimals, so that the points stand in line.
  if (isNumber && text) cell.dataset.pad = ".".padEnd(decimals, "0").slice(decimalsOf(text), decimals);
  return text.length > WIDEST_CH ? set(cell, { title: text }) : cell;
}

function gap(rows) {
  return rows > 0 && set(el("tr"), { style: `height: ${rows * ROW_PX}px`, "aria-hidden": true });
}

/** @param {BlockOf<"table">} table @param {CallRecord} record @param {Actions} actions */
function downloads(table, { call, result }, actions) {
  const name = (format) => `${table.title || call.name}.${format}`;
  const offer = (format, save) => button(`Download ${format.toUpperCase()}`, save, ".quiet");
  // The tool makes a file from the call's arguments, which know nothing of an edited result.
  const formats = actions.download && !result?.edited ? table.downloads : [];
  return [
    !formats.includes("csv") && offer("csv", () => download(asCsv(table), name("csv"))),
    formats.map((format) => offer(format, () => actions.download?.(call.id, format, name(format)))),
  ];
}

/** A spreadsheet would run text that begins like a formula, and without the mark it misreads UTF-8. */
function asCsv({ columns, rows }) {
  const quoted = (text) => `"${text.replace(/^\s*[-=+@]|^[\t\r]/, "'$&").replaceAll('"', '""')}"`;
  const field = (text) => (!text || NUMBER.test(text) ? text : quoted(text));
  const lines = [columns, ...rows].map((row) => `${row.map(cellText).map(field).join(",")}\r\n`);
  return new Blob(["\ufeff", ...lines], { type: "text/csv" });
}
