// An answer: its words with their marks, what it drew on, and one line that sums the marks up.
/** @import { Answer, EventOf, Scene } from "./types.js" */
import { button, el, link, pill } from "./dom.js";
import { clip } from "./format.js";
import { formula } from "./formula.js";
import { prose } from "./prose.js";
import { receiptView } from "./receipts.js";
import { copyButton, dialog } from "./widgets.js";

/** `notes` go in its last line. @param {EventOf<"reply">} reply @param {Scene} scene */
export function answerView(reply, scene, ...notes) {
  const { nodes, marks, pages, maths, summary } = /** @type {Answer} */ (reply.answer);
  const receipt = (indices, content) =>
    receiptView(
      indices.map((index) => marks[index]),
      content,
      scene,
    );
  const sources = [...pages.map(pageLine), ...maths.map((sum) => mathsLine(sum, scene))];
  const unfounded = [...new Set([...marks, ...maths].flatMap((each) => each.rests_on))];
  const caveat =
    unfounded.length > 0 &&
    `Rests on ${unfounded.length > 1 ? "figures" : "a figure"} with no source: ${unfounded.join("; ")}`;
  return el(
    ".gl-answer",
    reply.purpose === "wrap_up" && pill("Incomplete: the best answer so far", "warn"),
    prose(nodes, receipt),
    reply.finish === "length" && pill("Cut off", "warn"),
    sources.length > 0 && el("ul.gl-sources", sources),
    el(
      ".gl-answer-foot",
      el("span.gl-faint", [summary, caveat].filter(Boolean).join(" · ")),
      notes,
      copyButton(() => reply.text),
    ),
  );
}

/** Opens the versions that were sent back, beside the last. @param {EventOf<"reply">[]} versions @param {Scene} scene */
export function correctedButton(versions, scene) {
  const open = () => {
    const reveal = (place) => {
      box.close();
      scene.reveal(place);
    };
    const side = (reply) =>
      el(
        "section",
        el("h3", reply === versions.at(-1) ? "Answered again" : "Sent back"),
        answerView(reply, { ...scene, reveal }),
      );
    const box = dialog("Before and after the review", ".wide", el(".gl-sides", versions.map(side)));
  };
  const isChanged = versions[0].text !== versions.at(-1)?.text;
  return button(isChanged ? "corrected" : "sent back, unchanged", open, ".corrected");
}

/** @param {Answer["pages"][0]} page */
function pageLine(page) {
  return el("li", el("span.gl-faint", "Page"), link(page.link, page.title || page.link));
}

/** @param {Answer["maths"][0]} sum @param {Scene} scene */
function mathsLine({ call_id, read_as, result, latex, check, edited }, { story, reveal }) {
  const tone = story.calls.get(call_id)?.result?.badge?.tone;
  const asked = button(clip(read_as, 80), () => reveal({ call_id }), ".sum");
  return el(
    "li",
    el("span.gl-faint", "Maths"),
    el(".worked", asked, " → ", latex ? formula(latex) : clip(result, 120)),
    check && pill(check, tone),
    edited && pill("edited", "warn"),
  );
}
