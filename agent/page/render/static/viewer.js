// One conversation on screen: its chat, and the panel with its trace. The live page and exports both use it.
/** @import { Actions, DraftNews, LogEvent, Place, Scene } from "./types.js" */
import { Chat } from "./chat.js";
import { button, el, fill } from "./dom.js";
import { Filter } from "./filter.js";
import { Draft } from "./prose.js";
import { Replay } from "./replay.js";
import { Story } from "./story.js";
import { meterView, totalsView } from "./totals.js";
import { Trace } from "./trace.js";
import { waterfallView } from "./waterfall.js";
import { scroller, switcher } from "./widgets.js";

const OPEN_CARDS_WITHIN = 60; // events from the end; older calls start closed, so a long log opens quickly
const NO_TRACE_YET = "Every request, call and result appears here as it happens. Ask a question to begin.";

export class Viewer {
  /** @type {LogEvent[]} */
  events = [];
  running = false;
  /** @type {Actions} */
  #actions = {};
  /** @type {Map<string | null, Draft>} */
  #drafts = new Map();
  /** @type {ReturnType<typeof waterfallView> | null} */
  #waterfall = null;
  #clockLag = 0;
  #replay = new Replay(() => this.#refresh());
  #filter = new Filter((card) => {
    this.#tracePane.following = false;
    card.scrollIntoView({ block: "center" });
  });
  #forms = switcher(["Steps", "Waterfall"], () => this.#showForm());
  #stop = button("Stop", () => this.#actions.stop?.(), ".gl-stop"); // on a phone, the chat's is out of sight
  #figures = el(".gl-figures");
  #chatContent = el("div");
  #traceContent = el("div");
  #tracePane = scroller("Trace", this.#traceContent);
  #views = this.#newViews();

  chatPane = scroller("Chat", this.#chatContent);
  menu = el("span.gl-menu");
  panel = el(
    ".gl-panel",
    el(".gl-panel-head", el("h2", "Trace"), this.#forms, this.#replay.toggle, this.#stop, this.menu),
    this.#figures,
    this.#replay.bar,
    this.#filter.element,
    this.#tracePane,
  );
  /** On a narrow screen, one of the two panes shows at a time. */
  panes = switcher(["Chat", "Trace"], (pane) => (document.body.dataset.pane = pane));

  constructor() {
    this.panes.classList.add("gl-panes");
    setInterval(() => this.running && this.#tick(), 250);
  }

  get story() {
    return this.#views.scene.story;
  }

  /** Start on another conversation. Without `actions`, it is read-only. @param {Actions | null} actions */
  open(actions) {
    this.#actions = actions ?? {};
    this.#replay.position = null;
    this.events = [];
    this.#filter.clear();
    this.panes.choose("Chat");
    this.#startOver();
    this.take({ events: [] });
  }

  /** @param {{events: LogEvent[], drafts?: DraftNews[], running?: boolean, now?: number}} update */
  take({ events, drafts = [], running = false, now = 0 }) {
    if (events.length) this.events = this.events.concat(events);
    this.running = running;
    this.#stop.hidden = !(running && this.#actions.stop);
    const before = this.#drafts;
    this.#drafts = new Map();
    for (const news of drafts) {
      const draft = (!news.fresh && before.get(news.scope)) || new Draft();
      draft.take(news);
      this.#drafts.set(news.scope, draft);
    }
    this.#clockLag = Date.now() / 1000 - now;
    if (running) this.#replay.position = null;
    this.#refresh();
  }

  /** Nothing can be run from a replay. */
  #newViews() {
    const isReplay = this.#replay.position !== null;
    const actions = isReplay ? { download: this.#actions.download } : this.#actions;
    /** @type {Scene} */
    const scene = { story: new Story(), actions, reveal: (place) => this.reveal(place) };
    return { isReplay, scene, chat: new Chat(scene), trace: new Trace(scene) };
  }

  #startOver() {
    this.#views = this.#newViews();
    fill(this.#chatContent, this.#views.chat.element);
    this.chatPane.following = this.#tracePane.following = true;
    this.#filter.apply(this.#views.trace);
  }

  /** Views only ever add events, so a step back in a replay starts them over. */
  #refresh() {
    const { position } = this.#replay;
    const end = position ?? this.events.length;
    if (end < this.story.events.length || this.#views.isReplay !== (position !== null)) this.#startOver();
    const { chat, trace } = this.#views;
    const fresh = this.events.slice(this.story.events.length, end);
    this.#setClock(end);
    for (const event of fresh) {
      this.story.add(event);
      trace.add(event, event.seq > end - OPEN_CARDS_WITHIN);
      chat.add(event);
    }
    trace.showDrafts(this.#drafts);
    this.#replay.show(this.events.length, this.running);
    if (fresh.length || !end) {
      fill(this.#figures, totalsView(this.story.totals), meterView(this.story));
      this.#showForm();
    }
    this.#tick();
  }

  /** Show what changes with time alone. */
  #tick() {
    this.#setClock(this.story.events.length);
    this.#views.chat.show(this.#drafts.get(null));
    this.#views.trace.tick();
    this.#waterfall?.tick();
    this.#filter.recount();
  }

  #setClock(shown) {
    const replayedTo = shown < this.events.length ? this.events[shown - 1].at : 0;
    this.story.now = this.running ? Date.now() / 1000 - this.#clockLag : replayedTo;
  }

  #showForm() {
    const form = this.story.events.length ? this.#forms.chosen : "Empty";
    this.panel.dataset.form = form;
    this.#waterfall = form === "Waterfall" ? waterfallView(this.#views.scene) : null;
    const content =
      form === "Empty" ? el("p.gl-empty", NO_TRACE_YET) : (this.#waterfall ?? this.#views.trace.element);
    if (content !== this.#traceContent.firstChild) fill(this.#traceContent, content);
  }

  /** @param {Place} place */
  reveal(place) {
    this.#filter.clear();
    this.panes.choose("Trace");
    this.#forms.choose("Steps");
    this.#tracePane.following = false;
    this.#views.trace.reveal(place);
  }
}
