// One conversation on screen: its chat, and the panel with its trace. The live page and exports both use it.
import { tickCountdowns } from "./cards.js";
import { Chat } from "./chat.js";
import { el, fill } from "./dom.js";
import { Filter } from "./filter.js";
import { Replay } from "./replay.js";
import { Story } from "./story.js";
import { meterView, totalsView } from "./totals.js";
import { Trace } from "./trace.js";
import { waterfallView } from "./waterfall.js";
import { scroller, switcher } from "./widgets.js";

const OPEN_CARDS_WITHIN = 60; // events from the end; older calls start closed, so a long log opens quickly
const NO_TRACE_YET = "Every request, call and result appears here as it happens. Ask a question to begin.";

export class Viewer {
  events = [];
  running = false;
  #drafts = [];
  #clockLag = 0;
  #replay = new Replay(() => this.#refresh());
  #filter = new Filter();
  #forms = switcher(["Steps", "Waterfall"], () => this.#showForm());
  #figures = el(".gl-figures");
  #chatContent = el("div");
  #traceContent = el("div");
  #tracePane = scroller("Trace", this.#traceContent);

  chatPane = scroller("Chat", this.#chatContent);
  menu = el("span.gl-menu");
  panel = el(
    ".gl-panel",
    el(".gl-panel-head", el("h2", "Trace"), this.#forms, this.#replay.toggle, this.menu),
    this.#figures,
    this.#replay.bar,
    this.#filter.element,
    this.#tracePane,
  );
  /** On a narrow screen, one of the two panes shows at a time. */
  panes = switcher(["Chat", "Trace"], (pane) => (document.body.dataset.pane = pane));

  constructor() {
    this.panes.classList.add("gl-panes");
    setInterval(() => this.#countDown(), 250);
  }

  /** Start on another conversation. Without `actions`, it is read-only. */
  open(actions) {
    Object.assign(this, { actions, events: [], running: false });
    this.#drafts = [];
    this.#replay.position = null;
    this.#filter.clear();
    this.panes.choose("Chat");
    this.#startOver();
    this.#refresh();
  }

  take({ events, drafts = [], running = false, now = 0 }) {
    this.events = this.events.concat(events);
    this.running = running;
    this.#drafts = drafts;
    this.#clockLag = Date.now() / 1000 - now;
    if (running) this.#replay.position = null;
    this.#refresh();
  }

  #startOver() {
    this.story = new Story();
    this.trace = new Trace(this.story, this.actions);
    this.chat = new Chat(this.story, this.actions, (callId, text) => this.#reveal(callId, text));
    fill(this.#chatContent, this.chat.element);
    this.chatPane.following = this.#tracePane.following = true;
    this.#filter.apply(this.trace);
  }

  /** Views only ever add events, so a step back in a replay starts them over. */
  #refresh() {
    const end = this.#replay.position ?? this.events.length;
    if (end < this.story.events.length) this.#startOver();
    const fresh = this.events.slice(this.story.events.length, end);
    for (const event of fresh) {
      this.story.add(event);
      this.trace.add(event, event.seq > end - OPEN_CARDS_WITHIN);
      this.chat.add(event);
    }
    const resting = end < this.events.length ? "replaying" : "idle";
    this.chat.showStanding(this.running ? "running" : resting, this.#drafts);
    this.trace.showDrafts(this.#drafts);
    this.#replay.show(this.events.length, this.running);
    this.#countDown();
    if (fresh.length || !end) {
      fill(this.#figures, totalsView(this.story.totals), meterView(this.story));
      this.#showForm();
    }
  }

  #showForm() {
    const form = this.story.events.length ? this.#forms.chosen : "Empty";
    this.panel.dataset.form = form;
    let content = this.trace.element;
    if (form === "Empty") content = el("p.gl-empty", NO_TRACE_YET);
    if (form === "Waterfall") content = waterfallView(this.story, this.chat.reveal);
    if (content !== this.#traceContent.firstChild) fill(this.#traceContent, content);
  }

  #reveal(callId, text) {
    this.#filter.clear();
    this.panes.choose("Trace");
    this.#forms.choose("Steps");
    this.#tracePane.following = false;
    const match = this.trace.reveal(callId, text);
    match?.closest(".gl-card").firstChild.focus({ preventScroll: true });
    match?.scrollIntoView({ block: "center" });
  }

  #countDown() {
    tickCountdowns(this.running ? Date.now() / 1000 - this.#clockLag : Infinity);
  }
}
