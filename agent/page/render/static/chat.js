// The chat: questions, what the model says, and what its tools have to show.
/** @import { Attachment, EventOf, LogEvent, Scene } from "./types.js" */
import { answerView, correctedButton } from "./answer.js";
import { exhibits } from "./blocks.js";
import { button, el, picture, pill } from "./dom.js";
import { fileSize, modelName } from "./format.js";
import { prose } from "./prose.js";
import { Standing } from "./standing.js";

export class Chat {
  #said = el(".gl-said");
  #draft = el("div");
  /** @type {EventOf<"reply">[]} this turn's answers that the review sent back */
  #sentBack = [];
  /** @type {{view: HTMLElement, draw: () => HTMLElement} | null} */
  #answer = null;
  #hasFallenBack = false;

  /** @param {Scene} scene */
  constructor(scene) {
    this.scene = scene;
    this.standing = new Standing(scene);
    this.element = el(".gl-chat", this.#said, this.#draft, this.standing.element);
  }

  /** @param {LogEvent} event */
  add(event) {
    const { story, actions } = this.scene;
    if (event.type === "tool_result") this.#say(...exhibits(story.calls.get(event.call_id), actions));
    if (event.type === "retry" && event.next_model) this.#hasFallenBack = true;
    if (event.scope !== null) return;
    switch (event.type) {
      case "user_message":
        return this.#beginTurn(event);
      case "started":
        this.#hasFallenBack = false;
        return;
      case "reply":
        if (event.nodes?.length) this.#say(prose(event.nodes));
        return event.answer && event.text && this.#addAnswer(event);
      case "review":
        if (event.answer) this.#redrawAnswer();
        if (event.feedback && story.lastAnswer) this.#sentBack.push(story.lastAnswer);
        return;
      case "stopped":
        if (event.answer) this.#redrawAnswer();
        if (event.nodes?.length) this.#say(el(".gl-answer", prose(event.nodes), pill("Unfinished", "warn")));
    }
  }

  /** @param {import("./prose.js").Draft | undefined} draft */
  show(draft) {
    if (this.#draft.firstChild !== draft?.element) this.#draft.replaceChildren(draft?.element ?? "");
    this.standing.show(draft);
  }

  #say(...elements) {
    (this.#said.lastElementChild ?? this.#said).append(...elements);
  }

  /** @param {EventOf<"user_message">} message */
  #beginTurn(message) {
    const { story, actions } = this.scene;
    const ending = story.runs.at(-1)?.ending;
    if (ending?.detail) this.#say(el("p.gl-faint", ending.detail));
    this.#sentBack = [];
    this.#answer = null;
    const edit = actions.editQuestion && button("Edit", () => actions.editQuestion?.(message), ".quiet");
    const chips = message.attachments.map((attachment) => chip(attachment, actions.downloadFile));
    this.#said.append(
      el(
        "section.gl-turn",
        chips.length > 0 && el(".gl-attached", chips),
        el(".gl-question", edit, message.edited && pill("edited", "warn"), el("p", message.text)),
      ),
    );
  }

  /** An answer that was sent back stays, with its marks, until another takes its place. @param {EventOf<"reply">} reply */
  #addAnswer(reply) {
    const asked = this.scene.story.runs.at(-1)?.model ?? "";
    const stoodIn = this.#hasFallenBack && reply.model !== asked;
    const fallback =
      stoodIn && `Answered by ${modelName(reply.model)}, as ${modelName(asked)} was not available`;
    const versions = [...this.#sentBack, reply];
    const corrected = versions.length > 1 && correctedButton(versions, this.scene);
    const draw = () =>
      answerView(reply, this.scene, fallback && el("span.gl-faint.fallback", fallback), corrected);
    if (corrected) this.#answer?.view.remove();
    this.#answer = { view: draw(), draw };
    this.#say(this.#answer.view);
  }

  #redrawAnswer() {
    if (!this.#answer) return;
    const view = this.#answer.draw();
    this.#answer.view.replaceWith(view);
    this.#answer.view = view;
  }
}

/** @param {Attachment} attachment */
function chip({ name, kind, size, image }, save) {
  const about = el("span", el("b", name), el("span.gl-faint", `${kind} · ${fileSize(size)}`));
  const content = [image && picture(image, "", ".gl-thumbnail"), about];
  return save && !image ? button(content, () => save(name), ".gl-chip") : el("span.gl-chip", content);
}
