// One conversation on screen: its chat, and the panel with its trace. The live page and an export both use it.
import { Chat } from "./chat.js";
import { button, el, field, fill, scroller, set, switcher } from "./dom.js";
import { plural } from "./format.js";
import { Story } from "./story.js";
import { meterView, totalsView } from "./totals.js";
import { Trace } from "./trace.js";
import { waterfallView } from "./waterfall.js";

const FILTERS = {
  "": "Everything",
  request: "Requests",
  thinking: "Thinking",
  call: "Calls",
  retry: "Retries",
  error: "Errors",
};
const OPEN_CARDS_WITHIN = 60; // events from the end; older calls start closed, so a long log opens quickly

export class Viewer {
  events = [];
  running = false;
  #drafts = [];
  #replayAt = null;
  #clockLag = 0;
  #form = "Steps";
  #figures = el(".gl-figures");
  #chatContent = el("div");
  #traceContent = el("div");
  #found = set(el("span.gl-faint"), { role: "status" });
  #kind = fill(
    field("select", "Show"),
    Object.entries(FILTERS).map(([value, label]) => new Option(label, value)),
  );
  #words = field("input", "Search the trace", { type: "search", placeholder: "Search" });
  #slider = field("input", "Replay position", { type: "range", min: 1 });
  #position = el("span.gl-faint");
  #replayButton = button("Replay", () => this.#replay(this.#replayAt ? null : 1));
  #replayBar = el(".gl-replay", this.#slider, this.#position);
  #forms = switcher(["Steps", "Waterfall"], (form) => ((this.#form = form), this.trace && this.#refresh()));

  chatPane = scroller("Chat", this.#chatContent);
  #tracePane = scroller("Trace", this.#traceContent);
  menu = el("span.gl-menu");
  panel = el(
    ".gl-panel",
    el(".gl-panel-head", el("h2", "Trace"), this.#forms, this.#replayButton, this.menu),
    this.#figures,
    this.#replayBar,
    el(".gl-filters", this.#kind, this.#words, this.#found),
    this.#tracePane,
  );
  /** On a narrow screen, one of the two panes shows at a time. */
  panes = switcher(["Chat", "Trace"], (pane) => (document.body.dataset.pane = pane));

  constructor() {
    this.panes.classList.add("gl-panes");
    this.#kind.onchange = this.#words.oninput = () => this.#filter();
    this.#slider.oninput = () => this.#replay(Number(this.#slider.value));
    document.addEventListener("keydown", (event) => this.#stepByKey(event));
    setInterval(() => this.#tick(), 250);
  }

  /** Start on another conversation. Without `actions`, it is read-only. */
  open(actions) {
    Object.assign(this, { actions, events: [], running: false });
    [this.#drafts, this.#replayAt, this.#kind.value, this.#words.value] = [[], null, "", ""];
    this.#clear();
    this.#refresh();
  }

  take({ events, drafts = [], running = false, now = 0 }) {
    this.events = this.events.concat(events);
    [this.running, this.#drafts, this.#clockLag] = [running, drafts, Date.now() / 1000 - now];
    if (running) this.#replayAt = null;
    this.#refresh();
  }

  #clear() {
    this.story = new Story();
    this.trace = new Trace(this.story, this.actions);
    this.chat = new Chat(this.story, this.actions, (callId, text) => this.#reveal(callId, text));
    fill(this.#chatContent, this.chat.element);
    this.chatPane.following = this.#tracePane.following = true;
    this.#filter();
  }

  #refresh() {
    const end = this.#replayAt ?? this.events.length;
    if (end < this.story.events.length) this.#clear();
    const news = this.events.slice(this.story.events.length, end);
    for (const event of news) {
      this.story.add(event);
      this.trace.add(event, event.seq > end - OPEN_CARDS_WITHIN);
      this.chat.add(event);
    }
    const state = this.running ? "running" : end < this.events.length ? "replaying" : "idle";
    this.panel.dataset.state = end ? state : "empty";
    this.chat.showStanding(state, this.#drafts);
    this.trace.showDrafts(this.#drafts);
    if (news.length || !end) fill(this.#figures, totalsView(this.story.totals), meterView(this.story));
    this.#showForm(end);
    this.#showReplay(end);
    this.#tick();
  }

  #showForm(end) {
    this.panel.dataset.form = this.#form;
    if (!end)
      fill(
        this.#traceContent,
        el(
          "p.gl-empty",
          "Every request, call and result appears here as it happens. Ask a question to begin.",
        ),
      );
    else if (this.#form === "Waterfall")
      fill(this.#traceContent, waterfallView(this.story, this.chat.reveal));
    else if (this.trace.element.parentNode !== this.#traceContent)
      fill(this.#traceContent, this.trace.element);
  }

  #filter() {
    const [kind, words] = [this.#kind.value, this.#words.value];
    const shown = this.trace.filter(kind, words);
    this.trace.element.classList.toggle("filtered", Boolean(kind || words));
    fill(this.#found, (kind || words) && plural(shown, "card"));
  }

  #reveal(callId, text) {
    this.#kind.value = this.#words.value = "";
    this.#filter();
    this.panes.choose("Trace");
    this.#forms.choose("Steps");
    this.#tracePane.following = false;
    const match = this.trace.reveal(callId, text);
    match?.closest(".gl-card").firstChild.focus({ preventScroll: true });
    match?.scrollIntoView({ block: "center" });
  }

  #replay(position) {
    const starting = position && !this.#replayAt;
    this.#replayAt = position && Math.min(position, this.events.length);
    this.#refresh();
    if (starting) this.#slider.focus();
  }

  #showReplay(end) {
    this.#replayButton.disabled = this.running;
    this.#replayButton.textContent = this.#replayAt ? "End replay" : "Replay";
    this.#replayBar.hidden = !this.#replayAt;
    Object.assign(this.#slider, { max: this.events.length, value: end });
    fill(this.#position, `Event ${end} of ${this.events.length} · ← → to step`);
  }

  #stepByKey(event) {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step || !this.#replayAt || event.target.closest("input, textarea, select")) return;
    event.preventDefault();
    this.#replay(Math.max(1, this.#replayAt + step));
  }

  #tick() {
    for (const element of document.getElementsByClassName("gl-countdown")) {
      const { retry, settled } = element;
      const left = this.running ? retry.at + retry.wait_s - (Date.now() / 1000 - this.#clockLag) : 0;
      const current = left > 0 && !this.story.requestOf(retry)?.ended;
      const text = current ? `again in ${Math.ceil(left)} s` : settled;
      if (element.textContent !== text) element.textContent = text;
    }
  }
}
