// An answer with its receipts. A receipt says where a figure came from, not that it is true.
import { build, button, el, link, pill, set } from "./dom.js";
import { clip } from "./format.js";
import { checkPill } from "./values.js";
import { copyButton } from "./widgets.js";

const LEGEND = "An underlined figure links to where it came from, which does not show that it is true.";

/** `reveal(callId, text)` opens a card in the trace. */
export function answerView(reply, reveal) {
  const { nodes, marks, pages, maths } = reply.answer;
  const receipt = (index, figure) => receiptView(marks[index], figure, reveal);
  const unsourced = marks.some((mark) => mark.verdict === "unsourced");
  const linked = marks.some((mark) => mark.verdict === "matched" && mark.call_id);
  const sources = [...pages.map(pageLine), ...maths.map((sum) => mathsLine(sum, reveal))];
  return el(
    ".gl-answer",
    reply.purpose === "wrap_up" && pill("Incomplete: the best answer so far", "warn"),
    el(
      ".gl-prose",
      nodes.map((node) => build(node, receipt)),
    ),
    reply.finish === "length" && pill("Cut off", "warn"),
    sources.length > 0 && el("ul.gl-sources", sources),
    el(
      ".gl-answer-foot",
      el(
        "span.gl-faint",
        linked && LEGEND,
        unsourced && " What is dotted has no source in this conversation.",
      ),
      copyButton(() => reply.text),
    ),
  );
}

/** With no `figure` to wrap, as after a formula or a link, the receipt is a small badge. */
function receiptView(mark, figure, reveal) {
  const badge = {
    matched: "receipt",
    unsourced: mark.kind === "link" ? "no source" : `${mark.text}: no source`,
  };
  const opens = (element) => Object.assign(element, { onclick: () => reveal(mark.call_id, mark.found) });
  if (mark.verdict === "near_miss") {
    const warning = mark.call_id
      ? opens(el("button.gl-mismatch", mark.label))
      : el("span.gl-mismatch", mark.label);
    return el("span", el("span.gl-receipt.near_miss", figure ?? mark.text), " ", warning);
  }
  if (mark.verdict === "matched" && !mark.call_id) return set(el("span", figure), { title: mark.label });
  const style = `.gl-receipt.${mark.verdict}${figure ? "" : ".badge"}`;
  const shown = figure ?? badge[mark.verdict];
  const element = mark.call_id ? opens(el(`button${style}`, shown)) : el(`span${style}`, shown);
  return el("span", set(element, { title: mark.label }), mark.edited && [" ", pill("edited", "warn")]);
}

function pageLine(page) {
  return el("li", el("span.gl-faint", "Page"), link(page.link, page.title || page.link));
}

function mathsLine(sum, reveal) {
  const text = `${clip(sum.read_as, 80)} → ${clip(String(sum.result), 120)}`;
  return el(
    "li",
    el("span.gl-faint", "Maths"),
    button(text, () => reveal(sum.call_id, ""), ".sum"),
    el("span", checkPill(sum.check), sum.edited && pill("edited", "warn")),
  );
}
