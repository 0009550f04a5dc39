// The chat: questions, answers and, at the end, where things stand and what to do next.
import { answerView } from "./answer.js";
import { countdown } from "./cards.js";
import { build, button, el, field, fill, pill, plotIn, set } from "./dom.js";
import { modelName } from "./format.js";
import { inputsOf } from "./story.js";
import { diffView, jsonTree } from "./values.js";
import { download } from "./widgets.js";

const INTERRUPTED = "This run was interrupted before it finished. Everything up to here is kept.";

export class Chat {
  #said = el(".gl-said");
  #draft = el(".gl-prose");
  #standing = set(el("div"), { role: "status" });
  #standingFor = null;
  #ending = null; // the last run's stop, until something follows it
  element = el(".gl-chat", this.#said, this.#draft, this.#standing);

  constructor(story, actions, reveal) {
    Object.assign(this, { story, actions, reveal });
  }

  add(event) {
    const say = (element) => element && this.#said.append(element);
    if (event.type === "tool_result") say(plotIn(event) ?? writtenFile(this.story.calls.get(event.call_id)));
    if (event.scope !== null) return;
    if (event.type === "user_message") {
      if (this.#ending?.detail) say(el("p.gl-faint", this.#ending.detail));
      say(this.#question(event));
    }
    if (event.answer && event.text) say(answerView(event, this.reveal));
    this.#ending = event.type === "stopped" ? event : null;
  }

  /** `state` is "running", "replaying" or "idle". */
  showStanding(state, drafts) {
    const draft = drafts.find((each) => each.scope === null);
    fill(
      this.#draft,
      draft?.nodes.map((node) => build(node)),
    );
    // Left alone unless it changes, so that a note being typed survives.
    const key = [state, this.story.events.length, draft?.status, Boolean(draft?.text)].join();
    if (key !== this.#standingFor) fill(this.#standing, this.#standingView(state, draft));
    this.#standingFor = key;
  }

  #question(message) {
    const edit = this.actions && button("Edit", () => this.actions.editQuestion(message), ".quiet");
    return el(".gl-question", edit, message.edited && pill("edited", "warn"), el("p", message.text));
  }

  #standingView(state, draft) {
    const ending = this.#ending;
    if (!this.story.events.length) return null;
    if (state === "running" || (state === "replaying" && !ending)) {
      return el("p.gl-activity", el("span.gl-busy"), el("span", draft?.status || this.#activity(draft)));
    }
    if (ending?.reason === "answered") return ending.detail && el(".gl-notice.warn", ending.detail);
    const waiting = (ending?.pending ?? []).map((pending) => this.story.calls.get(pending.call_id));
    if (waiting.some((record) => record?.pending)) {
      return waiting.filter((record) => record?.pending).map((record) => this.#approval(record));
    }
    const failed = ending?.reason === "error";
    const next = this.actions && [
      button(failed ? "Try again" : "Continue", () => this.actions.resume(), ".primary"),
      failed && button("Open settings", () => this.actions.openSettings()),
    ];
    const tone = failed ? "bad" : ending?.reason === "cancelled" ? "plain" : "warn";
    return el(`.gl-notice.${tone}`, el("p", ending?.detail ?? INTERRUPTED), next && el(".gl-actions", next));
  }

  #activity(draft) {
    const last = this.story.events.at(-1);
    if (last.type === "retry" && !draft?.text)
      return [last.message, " Retry: ", countdown(last, this.story.requestOf(last))];
    const step = this.story.lastRequest(null);
    const open = (step?.reply?.calls ?? []).filter((call) => !this.story.calls.get(call.id).result);
    if (open.length) return `Running ${[...new Set(open.map((call) => call.name))].join(", ")}…`;
    if (draft?.text) return "Writing…";
    return step && !step.ended ? `Asking ${modelName(step.event.model)}…` : "Working…";
  }

  #approval({ call, pending }) {
    const note = field("input", "A note for the model, if you deny", {
      placeholder: "A note for the model, if you deny",
    });
    const decide = (granted) => () => this.actions.decide(call.id, granted, granted ? "" : note.value);
    return el(
      ".gl-notice.warn.gl-approval",
      el("p", el("b", pending.why)),
      !pending.why.includes(call.name) && el("code", call.name),
      call.arguments.reasoning && el("p.gl-reasoning", call.arguments.reasoning),
      jsonTree(inputsOf(call)),
      pending.preview && diffView(pending.preview),
      this.actions &&
        el(".gl-actions", button("Approve", decide(true), ".primary"), button("Deny", decide(false)), note),
    );
  }
}

function writtenFile({ call, result }) {
  const [name, content] = [result.output?.written, call.arguments.content];
  if (typeof name !== "string" || typeof content !== "string") return null;
  const save = button("Download", () => download(new Blob([content]), name.split("/").at(-1)));
  return el(".gl-actions", el("span", "Wrote ", el("code", name)), save);
}
