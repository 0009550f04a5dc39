// A result as its tool describes it: see description.py.
/** @import { Actions, Block, BlockOf, CallRecord, Mark } from "./types.js" */
import { asText, button, el, link, picture } from "./dom.js";
import { formula } from "./formula.js";
import { tableView } from "./table.js";
import { jsonTree, longText } from "./values.js";
import { download } from "./widgets.js";

/** @param {CallRecord} record @param {Actions} actions @param {Mark["cell"]} [cell] */
export function resultView(record, actions, cell) {
  const blocks = record.result?.blocks ?? [];
  if (!blocks.length) return jsonTree(record.result?.output);
  const tables = blocks.filter((block) => block.type === "table");
  const holder = cell && (tables.find(({ columns }) => columns[cell.column] === cell.heading) ?? tables[0]);
  const view = (/** @type {Block} */ block) => {
    const content = blockView(block, record, actions, block === holder ? cell : null);
    if (block.type === "formula") return fieldsView([[block.title, content]]);
    return el("div", block.title && block.type !== "file" && el("p.gl-faint", block.title), content);
  };
  return el(".gl-blocks", blocks.map(view));
}

/** What belongs beside the answer too. @param {CallRecord | undefined} record @param {Actions} actions */
export function exhibits(record, actions) {
  const isExhibit = (/** @type {Block} */ block) =>
    block.type === "file" || (block.type === "image" && !block.for_model);
  return (
    record?.result?.blocks.filter(isExhibit).map((block) => el("div", blockView(block, record, actions))) ??
    []
  );
}

/** @param {Block} block @param {CallRecord} record @param {Actions} actions @param {Mark["cell"]} [cell] */
function blockView(block, record, actions, cell) {
  switch (block.type) {
    case "text":
      return block.quiet ? el("p.gl-faint", block.text) : longText(block.text);
    case "fields":
      return fieldsView(Object.entries(block.fields).map(([name, value]) => [name, fieldValue(value)]));
    case "table":
      return tableView(block, record, actions, cell);
    case "links":
      return el("ul.gl-hits", block.links.map(hitView));
    case "formula":
      return formula(block.latex, true);
    case "image":
      return [
        picture(block.image, block.alt, block.dark ? ".gl-plot.by-day" : ".gl-plot"),
        block.dark && picture(block.dark, block.alt, ".gl-plot.by-night"),
      ];
    case "file":
      return fileView(block, record, actions);
  }
}

function fieldsView(rows) {
  return el(
    "dl.gl-fields",
    rows.map(([name, content]) => [el("dt", name), el("dd", content)]),
  );
}

function fieldValue(value) {
  const isPlain = typeof value !== "object" || value instanceof Number;
  return isPlain && asText(value).length < 1000 ? el("span.gl-text", asText(value)) : jsonTree(value);
}

/** @param {BlockOf<"links">["links"][0]} hit */
function hitView({ link: address, title, snippet, source, date }) {
  const about = [URL.canParse(address) && new URL(address).host, source, date].filter(Boolean).join(" · ");
  return el(
    "li",
    link(address, title || address),
    " ",
    el("span.gl-faint", about),
    snippet && el("p", snippet),
  );
}

/** @param {BlockOf<"file">} file @param {CallRecord} record @param {Actions} actions */
function fileView({ title, name, text }, { call }, actions) {
  const saveAs = name.split("/").at(-1) ?? name;
  const save = () =>
    text === null ? actions.download?.(call.id, "", saveAs) : download(new Blob([text]), saveAs);
  const canSave = text !== null || actions.download;
  return el(
    ".gl-actions",
    el("span", title && `${title} `, el("code", name)),
    canSave && button("Download", save),
  );
}
