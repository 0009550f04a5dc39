// An answer: its text with the review's marks, the sources that it used, and a line that sums up the marks.
/** @import { Answer, EventOf, ViewContext } from "./types.js" */
import { answerTableView } from "./answer-table.js";
import { copyButton } from "./controls.js";
import { button, el, link, pill } from "./dom.js";
import { joinWithDots, truncate } from "./format.js";
import { formula } from "./formula.js";
import { markupView } from "./markup.js";
import { openDialog } from "./overlays.js";
import { receiptView } from "./receipts.js";

const MAX_EXPRESSION_CHARS = 80;
const MAX_RESULT_CHARS = 120;

/**
 * @param {EventOf<"reply">} reply
 * @param {ViewContext} context
 * @param {unknown[]} footerItems More children for the answer's last line.
 */
export function answerView(reply, context, footerItems = []) {
  const answer = /** @type {Answer} */ (reply.answer);
  const buildReceipt = (markIndices, content) => {
    const marks = markIndices.map((index) => answer.marks[index]);
    return receiptView(marks, content, context);
  };
  const sources = [
    ...answer.pages.map(pageSourceView),
    ...answer.maths.map((calculation) => mathsSourceView(calculation, context)),
  ];
  const summary = joinWithDots([answer.summary, describeUnsourcedInputs(answer)]);
  const copy = copyButton(() => answer.markdown);
  return el(
    ".gl-answer",
    reply.purpose === "wrap_up" && pill("Incomplete: the best answer so far", "warn"),
    markupView(answer.nodes, buildReceipt),
    reply.finish === "length" && pill("Cut off", "warn"),
    answerTableView(answer, context),
    sources.length > 0 && el("ul.gl-sources", sources),
    answer.coverage && el("p.gl-faint.gl-coverage", answer.coverage),
    el(".gl-answer-foot", el("span.gl-faint", summary), footerItems, copy),
  );
}

/**
 * Names the figures that went into a calculation and have no source. Returns "" if there are none.
 * @param {Answer} answer
 */
function describeUnsourcedInputs({ marks, maths }) {
  const allFigures = [...marks, ...maths].flatMap((item) => item.rests_on);
  const figures = [...new Set(allFigures)];
  if (figures.length === 0) return "";
  const noun = figures.length > 1 ? "figures" : "a figure";
  return `Rests on ${noun} with no source: ${figures.join("; ")}`;
}

/** @param {Answer["pages"][0]} page */
function pageSourceView(page) {
  return el("li", el("span.gl-faint", "Page"), link(page.link, page.title || page.link));
}

/**
 * @param {Answer["maths"][0]} calculation
 * @param {ViewContext} context
 */
function mathsSourceView(calculation, { state, reveal }) {
  const { call_id, read_as, result, latex, check, edited } = calculation;
  const expression = button(truncate(read_as, MAX_EXPRESSION_CHARS), () => reveal({ call_id }), ".sum");
  const value = latex ? formula(latex) : truncate(result, MAX_RESULT_CHARS);
  // The review replaces the tool's "verified" where the answer says something other than the result.
  const badge = state.calls.get(call_id)?.result?.badge;
  const checkTone = badge && badge.text !== check ? "warn" : badge?.tone;
  return el(
    "li",
    el("span.gl-faint", "Maths"),
    el(".worked", expression, " → ", value),
    check && pill(check, checkTone),
    edited && pill("edited", "warn"),
  );
}

/**
 * Returns the button that shows an answer beside its earlier versions, which the review sent back.
 * @param {EventOf<"reply">[]} versions Oldest first.
 * @param {ViewContext} context
 */
export function versionsButton(versions, context) {
  const hasChanged = versions[0].text !== versions.at(-1)?.text;
  const label = hasChanged ? "corrected" : "sent back, unchanged";
  return button(label, () => openVersionsDialog(versions, context), ".corrected");
}

/**
 * @param {EventOf<"reply">[]} versions
 * @param {ViewContext} context
 */
function openVersionsDialog(versions, context) {
  const closeAndReveal = (location) => {
    dialog.close();
    context.reveal(location);
  };
  const closeAndShowSource = (request) => {
    dialog.close();
    context.showSource?.(request);
  };
  const dialogContext = { ...context, reveal: closeAndReveal, showSource: closeAndShowSource };
  const sections = versions.map((reply) => {
    const title = reply === versions.at(-1) ? "Answered again" : "Sent back";
    return el("section", el("h3", title), answerView(reply, dialogContext));
  });
  const dialog = openDialog("Before and after the review", el(".gl-sides", sections), ".wide");
}
