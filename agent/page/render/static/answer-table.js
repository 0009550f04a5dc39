// The table that goes with an answer, with the query that made it and its downloads.
/** @import { Answer, ViewContext } from "./types.js" */
import { button, el, pill, pre } from "./dom.js";
import { tableView } from "./table.js";

/**
 * Returns null if no table goes with the answer.
 * @param {Answer} answer
 * @param {ViewContext} context
 */
export function answerTableView({ table: address }, { state, actions }) {
  const record = address && state.calls.get(address.call_id);
  const table = address && record?.result?.blocks[address.block];
  if (!record || table?.type !== "table") return null;

  const { editArguments } = actions;
  const editButton = editArguments && button("Edit query", () => editArguments(record.call), ".quiet");
  const isEdited = record.call.edited || record.result?.edited;
  return el(
    "figure.gl-answer-table",
    el("figcaption.gl-faint", table.title, isEdited && [" ", pill("edited", "warn")]),
    tableView(table, record, actions),
    table.query && el(".gl-query", pre(table.query), editButton),
  );
}
