// The notices in the chat that ask the user to approve or deny a tool call.
/** @import { Call, PendingApproval, ViewContext } from "./types.js" */
import { toolInputs } from "./conversation-state.js";
import { button, el, field } from "./dom.js";
import { previewView } from "./preview.js";
import { jsonView } from "./values.js";

const NOTE_LABEL = "A note for the model, if you deny";

export class Approvals {
  #context;
  /** By call id. Deciding one call redraws the notices, and what was typed for the others must stay. */
  #noteInputs = new Map();

  /** @param {ViewContext} context */
  constructor(context) {
    this.#context = context;
  }

  /**
   * Returns a notice for each of these calls that is still undecided.
   * @param {PendingApproval[]} approvals
   */
  views(approvals) {
    const views = [];
    for (const { call_id } of approvals) {
      const record = this.#context.state.calls.get(call_id);
      if (record?.pending) views.push(this.#view(record.call, record.pending));
    }
    return views;
  }

  /**
   * @param {Call} call
   * @param {PendingApproval} pending
   */
  #view(call, { why, preview }) {
    return el(
      ".gl-notice.warn.gl-approval",
      el("p", el("b", why)),
      !why.includes(call.name) && el("code", call.name),
      call.arguments.reasoning && el("p.gl-reasoning", call.arguments.reasoning),
      jsonView(toolInputs(call)),
      preview && previewView(preview),
      this.#context.actions.decide && this.#controls(call.id),
    );
  }

  #controls(callId) {
    const noteInput = this.#noteInputs.get(callId) ?? field("input", NOTE_LABEL, { placeholder: NOTE_LABEL });
    this.#noteInputs.set(callId, noteInput);
    const approveButton = button("Approve", (event) => decide(event, true, ""), ".primary");
    const denyButton = button("Deny", (event) => decide(event, false, noteInput.value));

    const setDisabled = (isDisabled) => {
      approveButton.disabled = isDisabled;
      denyButton.disabled = isDisabled;
    };
    const decide = async (event, isGranted, note) => {
      // The second click of a double click may land on the next call's notice.
      if (event.detail > 1) return;
      setDisabled(true);
      const wasAccepted = await this.#context.actions.decide?.(callId, isGranted, note);
      if (!wasAccepted) setDisabled(false);
    };
    noteInput.onkeydown = (event) => {
      if (event.key === "Enter" && !event.isComposing && noteInput.value.trim()) denyButton.click();
    };
    return el(".gl-actions", approveButton, denyButton, noteInput);
  }
}
