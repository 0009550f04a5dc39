// The chat: the user's questions, the model's answers, and the files and charts that tools made.
/** @import { Attachment, EventOf, LogEvent, ViewContext } from "./types.js" */
/** @import { Draft } from "./draft.js" */
import { answerView, versionsButton } from "./answer.js";
import { chatBlockViews } from "./blocks.js";
import { button, el, image, pill } from "./dom.js";
import { formatFileSize, formatModelName } from "./format.js";
import { markupView } from "./markup.js";
import { RunStatus } from "./run-status.js";
import { requestForPicture } from "./source-requests.js";

export class Chat {
  #context;
  #status;
  #turns = el(".gl-turns");
  #draftSlot = el("div");
  /** @type {EventOf<"reply">[]} This turn's answers that the review sent back. */
  #sentBack = [];
  /** @type {{reply: EventOf<"reply">, footerItems: unknown[], view: HTMLElement} | null} */
  #shownAnswer = null;
  /** Whether this run has moved on to a fallback model. */
  #hasFallenBack = false;

  /** @param {ViewContext} context */
  constructor(context) {
    this.#context = context;
    this.#status = new RunStatus(context);
    this.element = el(".gl-chat", this.#turns, this.#draftSlot, this.#status.element);
  }

  /** @param {LogEvent} event */
  add(event) {
    const { state, actions } = this.#context;
    if (event.type === "tool_result") {
      this.#appendToTurn(...chatBlockViews(state.calls.get(event.call_id), actions));
    }
    if (event.type === "retry" && event.next_model) this.#hasFallenBack = true;
    if (event.scope !== null) return; // The rest of a specialist's work shows only in the trace.

    switch (event.type) {
      case "user_message":
        this.#startTurn(event);
        break;
      case "started":
        this.#hasFallenBack = false;
        break;
      case "reply":
        if (event.nodes?.length) this.#appendToTurn(markupView(event.nodes));
        if (event.answer && event.text) this.#addAnswer(event);
        break;
      case "review":
        if (event.answer) this.#redrawAnswer();
        if (event.feedback && state.lastAnswer) this.#sentBack.push(state.lastAnswer);
        break;
      case "stopped":
        if (event.answer) this.#redrawAnswer();
        if (event.nodes?.length) {
          this.#appendToTurn(el(".gl-answer", markupView(event.nodes), pill("Unfinished", "warn")));
        }
        break;
    }
  }

  /**
   * Shows the reply that is streaming, if there is one, and the run's status.
   * @param {Draft | undefined} draft
   */
  showProgress(draft) {
    if (!draft) this.#draftSlot.replaceChildren();
    else if (this.#draftSlot.firstChild !== draft.element) this.#draftSlot.replaceChildren(draft.element);
    this.#status.draw(draft);
  }

  #appendToTurn(...elements) {
    const turn = this.#turns.lastElementChild ?? this.#turns;
    turn.append(...elements);
  }

  /** @param {EventOf<"user_message">} message */
  #startTurn(message) {
    const { state } = this.#context;
    // The status is about to move on, so the reason why the last turn stopped is kept in that turn.
    const stopReason = state.runs.at(-1)?.stopped?.detail;
    if (stopReason) this.#appendToTurn(el("p.gl-faint", stopReason));
    this.#sentBack = [];
    this.#shownAnswer = null;
    this.#turns.append(el("section.gl-turn", questionView(message, this.#context)));
  }

  /**
   * An answer that was sent back stays on screen, with its marks, until the next one replaces it.
   * @param {EventOf<"reply">} reply
   */
  #addAnswer(reply) {
    const footerItems = [this.#fallbackNote(reply)];
    if (this.#sentBack.length > 0) {
      footerItems.push(versionsButton([...this.#sentBack, reply], this.#context));
      this.#shownAnswer?.view.remove();
    }
    const view = answerView(reply, this.#context, footerItems);
    this.#shownAnswer = { reply, footerItems, view };
    this.#appendToTurn(view);
  }

  /** Draws the last answer again, once the review has given it marks. */
  #redrawAnswer() {
    const shown = this.#shownAnswer;
    if (!shown) return;
    const view = answerView(shown.reply, this.#context, shown.footerItems);
    shown.view.replaceWith(view);
    shown.view = view;
  }

  /** @param {EventOf<"reply">} reply */
  #fallbackNote(reply) {
    const requestedModel = this.#context.state.runs.at(-1)?.model ?? "";
    if (!this.#hasFallenBack || reply.model === requestedModel) return null;
    const used = formatModelName(reply.model);
    const requested = formatModelName(requestedModel);
    return el("span.gl-faint.fallback", `Answered by ${used}, as ${requested} was not available`);
  }
}

/**
 * @param {EventOf<"user_message">} message
 * @param {ViewContext} context
 */
function questionView(message, context) {
  const { editQuestion } = context.actions;
  const chips = message.attachments.map((attachment) => attachmentChip(attachment, message.at, context));
  const editButton = editQuestion && button("Edit", () => editQuestion(message), ".quiet");
  return [
    chips.length > 0 && el(".gl-attached", chips),
    el(".gl-question", editButton, message.edited && pill("edited", "warn"), el("p", message.text)),
  ];
}

/**
 * A click opens the file in the source pane. Without the stored file, only a picture can be opened.
 * @param {Attachment} attachment
 * @param {number} attachedAt
 * @param {ViewContext} context
 */
function attachmentChip(attachment, attachedAt, { actions: { openFile }, showSource }) {
  const { name, kind, size, file, image: picture } = attachment;
  const label = el("span", el("b", name), el("span.gl-faint", `${kind} · ${formatFileSize(size)}`));
  if (picture) {
    const open = () => showSource?.(requestForPicture(name, picture));
    return button([image(picture, "", ".gl-thumbnail"), label], open, ".gl-chip");
  }
  if (openFile && file) return button(label, () => openFile(file, attachedAt), ".gl-chip");
  return el("span.gl-chip", label);
}
