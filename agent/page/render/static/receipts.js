// Draws the review's marks in an answer, and opens the evidence when one is clicked.
// A mark says where a figure came from. It does not say that the figure is true.
/** @import { Mark, Receipt, ViewContext } from "./types.js" */
import { button, el, pill, setAttributes } from "./dom.js";
import { truncate } from "./format.js";
import { openPopover } from "./overlays.js";
import { requestForReceipt } from "./source-requests.js";

// What stands around the digits of a figure, such as the "$" and " million" of "$4.2 million".
const AROUND_DIGITS_PATTERN = /^\D+|\D+$/g;
const MAX_CAPTION_FIGURE_CHARS = 60;

/** @param {Pick<Mark, "verdict">} mark */
export function isWrong({ verdict }) {
  return verdict === "near_miss" || verdict === "slip";
}

/**
 * Returns a part of an answer with its marks. Text is underlined, and a formula or a link is followed by
 * a dot. Anything wrong is followed by a warning in words.
 * @param {Mark[]} marks
 * @param {Node | string | undefined} content
 * @param {ViewContext} context
 */
export function receiptView(marks, content, context) {
  const editedPill = marks.some((mark) => mark.edited) && [" ", pill("edited", "warn")];

  const wrongMarks = marks.filter(isWrong);
  if (wrongMarks.length > 0) {
    const underlined = el(`span.gl-receipt.${wrongMarks[0].verdict}`, content);
    // The keyboard reaches the same source by the warning, so the figure is not one more stop for it.
    // A link inside it keeps its own click.
    underlined.onclick = (event) => {
      const isOnLink = event.target instanceof Element && event.target.closest("a");
      if (!isOnLink) openEvidence(wrongMarks, context, underlined);
    };
    const warnings = wrongMarks.map((mark) => [" ", warningView(mark, context)]);
    return el("span.gl-marked", underlined, warnings, editedPill);
  }

  const weakest = weakestMark(marks);
  let selector = `span.gl-receipt.${weakest.verdict}`;
  if (marks.some((mark) => mark.rests_on.length > 0)) selector += ".rests";
  const labels = new Set(marks.map((mark) => mark.label));
  const title = [...labels].join("\n");

  const isText = typeof content === "string" || content instanceof DocumentFragment;
  if (!isText) {
    const dot = setAttributes(el(`${selector}.dot`), { title, "aria-label": title });
    return el("span.gl-marked", content, makeClickable(dot, marks, context), editedPill);
  }
  const cameFromUser = weakest.verdict === "matched" && !weakest.call_id;
  if (cameFromUser) return setAttributes(el("span", content), { title });

  const underlined = setAttributes(el(selector, content), { title });
  return el("span", makeClickable(underlined, marks, context), editedPill);
}

/** @param {Mark[]} marks */
function weakestMark(marks) {
  const unsourced = marks.find((mark) => mark.verdict === "unsourced");
  const derived = marks.find((mark) => mark.verdict === "derived");
  return unsourced ?? derived ?? marks[0];
}

/**
 * @param {Mark} mark
 * @param {ViewContext} context
 */
function warningView(mark, context) {
  return makeClickable(el("span.gl-mismatch", mark.label), [mark], context);
}

/**
 * Makes an element open its marks' evidence. A real <button> could not wrap from one line to the next.
 * @param {HTMLElement} element
 * @param {Mark[]} marks
 * @param {ViewContext} context
 */
function makeClickable(element, marks, context) {
  element.onclick = () => openEvidence(marks, context, element);
  element.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    element.click();
  };
  return setAttributes(element, { role: "button", tabindex: 0 });
}

/**
 * @param {Mark[]} marks
 * @param {ViewContext} context
 * @param {HTMLElement} element The part of the answer that was clicked.
 */
function openEvidence(marks, context, element) {
  const [mark] = marks;
  // A dotted figure first says why it is not confirmed. A doubtful one from a scan is best seen on its page.
  const needsReason = isOnlyCited(mark) || (mark.verdict === "unsourced" && !mark.from_picture);
  const hasOneSource = marks.length === 1 && mark.call_id && !needsReason;
  if (hasOneSource && !mark.working && mark.rests_on.length === 0) openSource(mark, context, element);
  else openPopover(element, findingsView(marks, context, element));
}

/** Whether a figure cites a page on which nothing was found to confirm it. */
function isOnlyCited({ verdict, found, working, call_id }) {
  return verdict === "unsourced" && Boolean(call_id) && found === "" && !working;
}

/**
 * Lists marks in words. A calculated figure has its operands listed under it.
 * @param {Mark[]} marks
 * @param {ViewContext} context
 * @param {HTMLElement} [opener] The part of the answer that opened the list, if it is in a popover.
 */
export function findingsView(marks, context, opener) {
  const items = marks.map((mark) => {
    const operands = mark.operands.map((operand) => el("li", findingView(operand, context, opener)));
    return el("li", findingView(mark, context, opener), operands.length > 0 && el("ul", operands));
  });
  return el("ul.gl-findings", items);
}

/** @param {ViewContext} context */
function findingView(markOrOperand, context, opener) {
  const { text, label, call_id } = markOrOperand;
  const open = (event) => {
    event.target.closest(".gl-popover")?.remove();
    // An operand does not say what was found in its source, so its digits are looked for.
    const found = markOrOperand.found ?? text.replace(AROUND_DIGITS_PATTERN, "");
    openSource({ ...markOrOperand, found }, context, opener ?? event.target);
  };
  const figure = el(isWrong(markOrOperand) ? "b.gl-problem" : "b", text);
  if (isOnlyCited(markOrOperand)) {
    const { place } = markOrOperand; // A share link may hide it.
    const offer = place && el("div", button(`Open what it cites: ${place.name}`, open, ".source"));
    return [figure, " ", el("span", label), offer];
  }
  return [figure, " ", call_id ? button(label, open, ".source") : el("span", label)];
}

/**
 * Opens a cited document in the source pane. Any other source is shown in the trace.
 * @param {Receipt} receipt
 * @param {ViewContext} context
 * @param {HTMLElement} opener The part of the answer that was clicked.
 */
function openSource(receipt, context, opener) {
  const request = requestForReceipt(receipt, context);
  if (!request || !context.showSource) {
    context.reveal(receipt);
    return;
  }
  const figure = el("b", truncate(receipt.text, MAX_CAPTION_FIGURE_CHARS));
  const caption = el(isWrong(receipt) ? "p.gl-problem" : "p", figure, " · ", receipt.label);
  const traceButton = button("Show in the trace", () => context.reveal(receipt), ".quiet");
  context.showSource({ ...request, caption, buttons: [traceButton], opener });
}
