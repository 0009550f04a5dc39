// The marks in an answer, and what a click on one shows. A mark says where a figure came from, not that it is true.
/** @import { Mark, PageImage, Scene } from "./types.js" */
import { button, el, picture, pill, set } from "./dom.js";
import { bubble, dialog } from "./widgets.js";

/** @param {Pick<Mark, "verdict">} mark */
export function isWrong({ verdict }) {
  return verdict === "near_miss" || verdict === "slip";
}

/**
 * Words are underlined. A formula or a link is followed by a dot. A warning follows either, in words.
 * @param {Mark[]} marks @param {Node | string | undefined} content @param {Scene} scene
 */
export function receiptView(marks, content, scene) {
  const wrong = marks.filter(isWrong);
  const warnings = wrong.map((mark) => [" ", opening(el("span.gl-mismatch", mark.label), [mark], scene)]);
  const edited = marks.some((mark) => mark.edited) && [" ", pill("edited", "warn")];
  if (wrong.length)
    return el("span.gl-marked", el(`span.gl-receipt.${wrong[0].verdict}`, content), warnings, edited);
  const weakest =
    marks.find((mark) => mark.verdict === "unsourced") ??
    marks.find((mark) => mark.verdict === "derived") ??
    marks[0];
  const style = `span.gl-receipt.${weakest.verdict}${marks.some((mark) => mark.rests_on.length) ? ".rests" : ""}`;
  const title = [...new Set(marks.map((mark) => mark.label))].join("\n");
  if (typeof content !== "string") {
    const dot = set(el(`${style}.dot`), { title, "aria-label": title });
    return el("span.gl-marked", content, opening(dot, marks, scene), edited);
  }
  if (weakest.verdict === "matched" && !weakest.call_id) return set(el("span", content), { title }); // the reader's own
  return el("span", opening(set(el(style, content), { title }), marks, scene), edited);
}

/** Not a <button>, which cannot run on from one line to the next. @param {Mark[]} marks @param {Scene} scene */
function opening(element, marks, scene) {
  const [first] = marks;
  const needsNoWords = marks.length === 1 && first.call_id && !first.working && !first.rests_on.length;
  element.onclick = () =>
    needsNoWords ? openSource(first, scene) : bubble(element, findingsView(marks, scene));
  element.onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    element.click();
  };
  return set(element, { role: "button", tabindex: 0 });
}

/** Each finding in words, with the operands of a sum under it. @param {Mark[]} marks @param {Scene} scene */
export function findingsView(marks, scene) {
  const line = (mark, ...more) => {
    const open = (event) => {
      event.target.closest(".gl-bubble")?.remove();
      openSource({ found: mark.text.replace(/^\D+|\D+$/g, ""), ...mark }, scene);
    };
    const label = mark.call_id ? button(mark.label, open, ".source") : el("span", mark.label);
    return el("li", el(isWrong(mark) ? "b.gl-problem" : "b", mark.text), " ", label, more);
  };
  const operands = (/** @type {Mark} */ { operands }) =>
    operands.length > 0 &&
    el(
      "ul",
      operands.map((each) => line(each)),
    );
  return el(
    "ul.gl-findings",
    marks.map((mark) => line(mark, operands(mark))),
  );
}

/** @param {Mark} mark @param {Scene} scene */
function openSource(mark, scene) {
  const page = scene.story.pages.get(mark.image);
  if (page) showPage(page, mark, scene);
  else scene.reveal(mark);
}

/** @param {PageImage} page @param {Mark} mark @param {Scene} scene */
function showPage({ name, image }, mark, scene) {
  const percent = (share) => `${100 * share}%`;
  const highlights = mark.boxes.map(([left, top, right, bottom]) =>
    set(el("mark"), { style: `inset: ${[top, 1 - right, 1 - bottom, left].map(percent).join(" ")}` }),
  );
  const toTrace = button("Show in the trace", () => {
    box.close();
    scene.reveal(mark);
  });
  const sheet = picture(image, name);
  sheet.onload = () => highlights[0]?.scrollIntoView({ block: "center", inline: "center" });
  const about = el(
    ".gl-actions",
    el(isWrong(mark) ? "span.gl-problem" : "span.gl-faint", mark.label),
    toTrace,
  );
  const pane = set(el(".gl-sheet", el("div", sheet, highlights)), { tabindex: 0 });
  const box = dialog(name, ".page", about, pane);
}
