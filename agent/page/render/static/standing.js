// The end of the chat: where things stand, and what to do next.
/** @import { CallRecord, EventOf, Pending, Scene } from "./types.js" */
/** @import { Draft } from "./prose.js" */
import { button, el, field, fill, refill, set } from "./dom.js";
import { modelName } from "./format.js";
import { inputsOf } from "./story.js";
import { jsonTree, previewView } from "./values.js";

const INTERRUPTED = "This run was interrupted before it finished. Everything up to here is kept.";
const NOTE = "A note for the model, if you deny";

export class Standing {
  element = set(el("div"), { role: "status" });
  #activity = el("span");
  #drawnFor = "";
  #notes = new Map(); // by call. Deciding one call starts a run, and the notes on the others outlive it.

  /** @param {Scene} scene */
  constructor(scene) {
    this.scene = scene;
  }

  /** @param {Draft | undefined} draft */
  show(draft) {
    const { events, now } = this.scene.story;
    const last = events.findLast((event) => event.scope === null);
    const ending = last?.type === "stopped" ? last : undefined;
    const isBusy = Boolean(last && now && !ending);
    if (isBusy) refill(this.#activity, draft?.status || this.#doing(draft));
    const key = isBusy ? "busy" : `${events.length} ${now > 0}`;
    if (key === this.#drawnFor) return;
    this.#drawnFor = key;
    fill(
      this.element,
      isBusy ? el("p.gl-activity", el("span.gl-busy"), this.#activity) : last && this.#outcome(ending),
    );
  }

  /** @param {Draft | undefined} draft */
  #doing(draft) {
    const { story } = this.scene;
    const last = story.events.at(-1);
    const wait = last?.type === "retry" && story.waitLeft(last, story.lastRequest(last.scope));
    if (wait) return `${last.message} Retry: again in ${Math.ceil(wait)} s`;
    const request = story.lastRequest(null);
    const open = request?.reply?.calls.filter((call) => !story.calls.get(call.id)?.result) ?? [];
    if (open.length) return `Running ${[...new Set(open.map((call) => call.name))].join(", ")}…`;
    if (draft?.text) return "Writing…";
    if (!request || !story.isGoing(request.spans[0]))
      return last === story.lastAnswer ? "Checking…" : "Working…";
    const isCorrecting = story.events[request.event.seq - 1]?.type === "review";
    return isCorrecting ? "Sent back to be corrected…" : `Asking ${modelName(request.event.model)}…`;
  }

  /** @param {EventOf<"stopped"> | undefined} ending */
  #outcome(ending) {
    const { story, actions } = this.scene;
    if (ending?.reason === "answered") return ending.detail && el(".gl-notice.warn", ending.detail);
    const records = ending?.pending.map((pending) => story.calls.get(pending.call_id)) ?? [];
    const approvals = records.flatMap((record) =>
      record?.pending ? this.#approval(record, record.pending) : [],
    );
    if (approvals.length) return approvals;
    const failed = ending?.reason === "error";
    const next = actions.resume && [
      button(failed ? "Try again" : "Continue", () => actions.resume?.(), ".primary"),
      failed && button("Open settings", () => actions.openSettings?.()),
    ];
    const tone = failed ? "bad" : ending?.reason === "cancelled" ? "plain" : "warn";
    return el(`.gl-notice.${tone}`, el("p", ending?.detail ?? INTERRUPTED), next && el(".gl-actions", next));
  }

  /** @param {CallRecord} record @param {Pending} pending */
  #approval({ call }, { why, preview }) {
    return el(
      ".gl-notice.warn.gl-approval",
      el("p", el("b", why)),
      !why.includes(call.name) && el("code", call.name),
      call.arguments.reasoning && el("p.gl-reasoning", call.arguments.reasoning),
      jsonTree(inputsOf(call)),
      preview && previewView(preview),
      this.scene.actions.decide && this.#choices(call.id),
    );
  }

  #choices(callId) {
    const note = this.#notes.get(callId) ?? field("input", NOTE, { placeholder: NOTE });
    this.#notes.set(callId, note);
    const decide = (granted) => async (event) => {
      if (event.detail > 1) return; // a double click's second half may land on the next call's card
      for (const each of buttons) each.disabled = true;
      const isTaken = await this.scene.actions.decide?.(callId, granted, granted ? "" : note.value);
      for (const each of buttons) each.disabled = Boolean(isTaken);
    };
    const buttons = [button("Approve", decide(true), ".primary"), button("Deny", decide(false))];
    note.onkeydown = (event) => {
      if (event.key === "Enter" && !event.isComposing && note.value.trim()) buttons[1].click();
    };
    return el(".gl-actions", buttons, note);
  }
}
