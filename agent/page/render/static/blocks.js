// Draws a tool's result from the blocks that describe it: text, fields, a table, links, a formula and so on.
/** @import { Actions, Block, BlockOf, CallRecord, TableCell } from "./types.js" */
import { button, el, link } from "./dom.js";
import { downloadBlob } from "./download.js";
import { joinWithDots } from "./format.js";
import { formula } from "./formula.js";
import { asText, isContainer } from "./json.js";
import { pictureView } from "./picture.js";
import { tableView } from "./table.js";
import { jsonView, longTextView } from "./values.js";

const MAX_INLINE_FIELD_CHARS = 999;

/**
 * Returns the view of a call's result, for its card in the trace. A result with no blocks shows as JSON.
 * @param {CallRecord} record
 * @param {Actions} actions
 * @param {TableCell | null} [cell] A cell to highlight.
 */
export function resultView(record, actions, cell) {
  const blocks = record.result?.blocks ?? [];
  if (blocks.length === 0) return jsonView(record.result?.output);

  const tableWithCell = cell && findTable(blocks, cell);
  const views = blocks.map((block) => {
    const content = blockView(block, record, actions, block === tableWithCell ? cell : null);
    return withTitle(block, content);
  });
  return el(".gl-blocks", views);
}

/**
 * Returns the views of a result's files, charts and warnings, which show in the chat as well as in the trace.
 * @param {CallRecord | undefined} record
 * @param {Actions} actions
 */
export function chatBlockViews(record, actions) {
  if (!record?.result) return [];
  const blocks = record.result.blocks.filter(belongsInChat);
  return blocks.map((block) => el("div", blockView(block, record, actions)));
}

/** @param {Block} block */
function belongsInChat(block) {
  if (block.type === "text") return block.warning;
  return block.type === "file" || (block.type === "image" && !block.for_model);
}

/**
 * Returns the table that has the cell's heading over the cell's column, or else the first table.
 * @param {Block[]} blocks
 * @param {TableCell} cell
 */
function findTable(blocks, cell) {
  const tables = blocks.filter((block) => block.type === "table");
  return tables.find((table) => table.columns[cell.column] === cell.heading) ?? tables[0];
}

/** @param {Block} block */
function withTitle(block, content) {
  if (block.type === "formula") return el("dl.gl-fields", el("dt", block.title), el("dd", content));
  if (block.type === "file") return el("div", content); // `fileView` shows the title itself.
  return el("div", block.title && el("p.gl-faint", block.title), content);
}

/**
 * @param {Block} block
 * @param {CallRecord} record
 * @param {Actions} actions
 * @param {TableCell | null} [cell]
 */
function blockView(block, record, actions, cell) {
  switch (block.type) {
    case "text":
      if (block.warning) return el("p.gl-result-warning", block.text);
      return block.quiet ? el("p.gl-faint", block.text) : longTextView(block.text);
    case "fields":
      return fieldsView(block.fields);
    case "table":
      return tableView(block, record, actions, cell);
    case "links":
      return el("ul.gl-links", block.links.map(linkView));
    case "formula":
      return formula(block.latex, true);
    case "image":
      return pictureView(block);
    case "file":
      return fileView(block, record, actions);
  }
}

function fieldsView(fields) {
  const rows = Object.entries(fields).map(([name, value]) => [el("dt", name), el("dd", fieldView(value))]);
  return el("dl.gl-fields", rows);
}

function fieldView(value) {
  const text = asText(value);
  if (value === null || isContainer(value) || text.length > MAX_INLINE_FIELD_CHARS) return jsonView(value);
  return el("span.gl-text", text);
}

/** @param {BlockOf<"links">["links"][0]} item */
function linkView({ link: url, title, snippet, source, date }) {
  const host = URL.canParse(url) ? new URL(url).host : "";
  const details = el("span.gl-faint", joinWithDots([host, source, date]));
  return el("li", link(url, title || url), " ", details, snippet && el("p", snippet));
}

/**
 * A file whose text is in the block is saved from there. Any other must be fetched from the server.
 * @param {BlockOf<"file">} file
 * @param {CallRecord} record
 * @param {Actions} actions
 */
function fileView({ title, name, text }, record, actions) {
  const fileName = name.split("/").at(-1) ?? name;
  const save = () => {
    if (text === null) actions.download?.(record.call.id, "", fileName);
    else downloadBlob(new Blob([text]), fileName);
  };
  const canSave = text !== null || actions.download;
  const label = el("span", title && `${title} `, el("code", name));
  return el(".gl-actions", label, canSave && button("Download", save));
}
