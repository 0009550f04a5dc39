// The end of the chat. It says what the agent is doing, or why it stopped and how to go on.
/** @import { EventOf, ViewContext } from "./types.js" */
/** @import { ConversationState } from "./conversation-state.js" */
/** @import { Draft } from "./draft.js" */
import { Approvals } from "./approvals.js";
import { button, el, setAttributes, setChildren, spinner, updateChildren } from "./dom.js";
import { formatModelName } from "./format.js";

const INTERRUPTED_TEXT =
  "This run was interrupted before it finished. The steps that it had finished are kept.";
const LOST_WORDS_TEXT = "Any words of the reply that was being written were not kept.";

export class RunStatus {
  element = setAttributes(el("div"), { role: "status" });
  #context;
  #approvals;
  #activity = el("span");
  /** Describes what is on screen. Redrawing without need would take the focus from a note being typed. */
  #drawnKey = "";

  /** @param {ViewContext} context */
  constructor(context) {
    this.#context = context;
    this.#approvals = new Approvals(context);
  }

  /** @param {Draft | undefined} draft */
  draw(draft) {
    const { events, now } = this.#context.state;
    const lastEvent = events.findLast((event) => event.scope === null);
    const stopped = lastEvent?.type === "stopped" ? lastEvent : undefined;
    const isBusy = Boolean(lastEvent && now && !stopped);
    if (isBusy) updateChildren(this.#activity, this.#describeActivity(draft));

    const key = isBusy ? "busy" : `${events.length} ${now > 0}`;
    if (key === this.#drawnKey) return;
    this.#drawnKey = key;
    if (isBusy) setChildren(this.element, el("p.gl-activity", spinner(), this.#activity));
    else setChildren(this.element, lastEvent && this.#outcomeView(stopped));
  }

  /** @param {Draft | undefined} draft */
  #describeActivity(draft) {
    if (draft?.status) return draft.status;

    const { state } = this.#context;
    const lastEvent = state.events.at(-1);
    if (lastEvent?.type === "retry") {
      const seconds = state.secondsUntilRetry(lastEvent, state.lastRequest(lastEvent.scope));
      if (seconds > 0) return `${lastEvent.message} Retry: again in ${Math.ceil(seconds)} s`;
    }

    const request = state.lastRequest(null);
    const calls = request?.reply?.calls ?? [];
    const openCalls = calls.filter((call) => !state.calls.get(call.id)?.result);
    const runningTools = new Set(openCalls.map((call) => call.name));
    if (runningTools.size > 0) return `Running ${[...runningTools].join(", ")}…`;
    if (draft?.text) return "Writing…";

    if (request && state.isInProgress(request.spans[0])) {
      const followsReview = state.events[request.event.seq - 1]?.type === "review";
      if (followsReview) return "Sent back to be corrected…";
      return `Asking ${formatModelName(request.event.model)}…`;
    }
    return lastEvent === state.lastAnswer ? "Checking…" : "Working…";
  }

  /** @param {EventOf<"stopped"> | undefined} stopped A run that crashed has no such event. */
  #outcomeView(stopped) {
    if (stopped?.reason === "answered") return stopped.detail && el(".gl-notice.warn", stopped.detail);

    const approvalViews = this.#approvals.views(stopped?.pending ?? []);
    if (approvalViews.length > 0) return approvalViews;

    const hasFailed = stopped?.reason === "error";
    let tone = "warn";
    if (hasFailed) tone = "bad";
    else if (stopped?.reason === "cancelled") tone = "plain";
    const text = stopped?.detail ?? describeInterruption(this.#context.state);
    return el(`.gl-notice.${tone}`, el("p", text), this.#resumeButtons(hasFailed));
  }

  #resumeButtons(hasFailed) {
    const { resume, openSettings } = this.#context.actions;
    if (!resume) return null;
    return el(
      ".gl-actions",
      button(hasFailed ? "Try again" : "Continue", () => resume(), ".primary"),
      hasFailed && button("Open settings", () => openSettings?.()),
    );
  }
}

/**
 * A reply is stored when it ends or its run stops, so a crash loses the part that had streamed.
 * @param {ConversationState} state
 */
function describeInterruption(state) {
  const request = state.lastRequest(null);
  const wasWriting = request && state.hasCutOffWork(request);
  return wasWriting ? `${INTERRUPTED_TEXT} ${LOST_WORDS_TEXT}` : INTERRUPTED_TEXT;
}
