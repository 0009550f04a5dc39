// Shows one conversation: the chat, and the panel with its trace. The live page and exports both use it.
//
// This is the place to start reading in this folder. `Viewer.update` takes new events and adds them to a
// `ConversationState`, and then `Chat` and `Trace` each draw them. types.d.ts describes the events.
/** @import { Actions, DraftUpdate, LogEvent, SourceRequest, TraceLocation, ViewContext } from "./types.js" */
import { Chat } from "./chat.js";
import { ToggleGroup } from "./controls.js";
import { ConversationState } from "./conversation-state.js";
import { button, el, setChildren } from "./dom.js";
import { Draft } from "./draft.js";
import { Replay } from "./replay.js";
import { ScrollPane } from "./scroll-pane.js";
import { SidePane } from "./side-pane.js";
import { SourcePane } from "./source-pane.js";
import { contextMeterView, totalsView } from "./totals.js";
import { Trace } from "./trace.js";
import { TraceFilter } from "./trace-filter.js";
import { Waterfall } from "./waterfall.js";

const TICK_MS = 250;
// Only the calls among this many of the latest events start open, so that a long log opens quickly.
const RECENT_EVENT_COUNT = 60;
const EMPTY_TRACE_TEXT =
  "Every request, call and result appears here as it happens. Ask a question to begin.";

export class Viewer {
  /** @type {LogEvent[]} All the events received. A replay shows only the first of them. */
  events = [];
  isRunning = false;
  chatPane = new ScrollPane("Chat");
  /** The live page puts its own buttons here. */
  menu = el("span.gl-menu");
  #sourcePane = new SourcePane(() => this.paneToggle.select("Chat"));
  /** On a narrow screen, this chooses which of the two panes shows. */
  paneToggle = new ToggleGroup(["Chat", "Trace"], (pane) => {
    document.body.dataset.pane = pane;
    // Otherwise the button named Trace would lead back to the source.
    if (pane === "Chat") this.#sourcePane.close();
  });

  /** @type {Actions} */
  #actions = {};
  /** @type {Map<string | null, Draft>} The replies that are streaming, by scope. */
  #drafts = new Map();
  /** @type {Waterfall | null} */
  #waterfall = null;
  /** How far the browser's clock is ahead of the server's, which dates the events. */
  #clockOffsetSeconds = 0;
  #tracePane = new ScrollPane("Trace");
  #replay = new Replay(() => this.#draw());
  #filter = new TraceFilter(this.#tracePane);
  #traceModeToggle = new ToggleGroup(["Steps", "Waterfall"], () => this.#drawTracePane());
  /** For a narrow screen, where the chat's Stop button is hidden while the trace shows. */
  #stopButton = button("Stop", () => this.#actions.stop?.(), ".gl-stop");
  #totals = el(".gl-usage");
  #views = this.#createViews();

  constructor() {
    const controls = [this.#traceModeToggle.element, this.#replay.button, this.#stopButton, this.menu];
    this.panel = el(
      ".gl-panel",
      el(".gl-panel-head", el("h2", "Trace"), controls),
      this.#totals,
      this.#replay.bar,
      this.#filter.element,
      this.#tracePane.element,
    );
    this.sidePane = new SidePane([this.#sourcePane.element, this.panel]);
    this.paneToggle.element.classList.add("gl-panes");
    setInterval(() => {
      if (this.isRunning) this.#tick();
    }, TICK_MS);
  }

  /**
   * Empties the viewer for another conversation.
   * @param {Actions | null} actions What the reader may do. With null, the conversation is read-only.
   */
  open(actions) {
    this.#actions = actions ?? {};
    this.#replay.position = null;
    this.events = [];
    this.#sourcePane.close();
    this.#filter.clear();
    this.paneToggle.select("Chat");
    this.#resetViews();
    this.update({ events: [] });
  }

  /**
   * Shows an update from the server: the new events, and what has streamed since the last update.
   * @param {{events: LogEvent[], drafts?: DraftUpdate[], running?: boolean, now?: number}} update
   */
  update({ events, drafts = [], running = false, now = 0 }) {
    this.events = this.events.concat(events);
    this.isRunning = running;
    this.#stopButton.hidden = !(running && this.#actions.stop);
    this.#updateDrafts(drafts);
    this.#clockOffsetSeconds = Date.now() / 1000 - now;
    if (running) this.#replay.position = null;
    this.#draw();
  }

  /**
   * Brings the trace into view, and opens it at a call's result.
   * @param {TraceLocation} location
   */
  reveal(location) {
    this.#sourcePane.close();
    this.#filter.clear();
    this.showSidePane();
    this.#traceModeToggle.select("Steps");
    this.#tracePane.isFollowing = false;
    this.#views.trace.reveal(location);
  }

  /**
   * Opens a document beside the chat.
   * @param {SourceRequest} request
   */
  showSource(request) {
    this.showSidePane();
    this.#sourcePane.open(request);
  }

  /** Unfolds the right-hand pane or, on a narrow screen, brings it in front of the chat. */
  showSidePane() {
    this.paneToggle.select("Trace");
    this.sidePane.unfold();
  }

  get #state() {
    return this.#views.context.state;
  }

  /**
   * A draft that the server no longer mentions has ended, and is dropped.
   * @param {DraftUpdate[]} updates
   */
  #updateDrafts(updates) {
    const drafts = new Map();
    for (const update of updates) {
      let draft = this.#drafts.get(update.scope);
      if (!draft || update.fresh) draft = new Draft();
      draft.update(update);
      drafts.set(update.scope, draft);
    }
    this.#drafts = drafts;
  }

  #createViews() {
    const isReplay = this.#replay.isActive;
    // Nothing can be run from a replay.
    const { download, loadSource, citedViews, openFile } = this.#actions;
    const actions = isReplay ? { download, loadSource, citedViews, openFile } : this.#actions;
    /** @type {ViewContext} */
    const context = {
      state: new ConversationState(),
      actions,
      reveal: (location) => this.reveal(location),
      showSource: (request) => this.showSource(request),
    };
    return { isReplay, context, chat: new Chat(context), trace: new Trace(context) };
  }

  #resetViews() {
    this.#views = this.#createViews();
    setChildren(this.chatPane.content, this.#views.chat.element);
    this.chatPane.isFollowing = true;
    this.#tracePane.isFollowing = true;
    this.#filter.attach(this.#views.trace);
  }

  /** Draws the events that are not on screen yet. */
  #draw() {
    const eventCount = this.#replay.position ?? this.events.length;
    // Views can only add events, so a step back in a replay draws them again from the start.
    const hasSteppedBack = eventCount < this.#state.events.length;
    if (hasSteppedBack || this.#views.isReplay !== this.#replay.isActive) this.#resetViews();

    const { chat, trace } = this.#views;
    const newEvents = this.events.slice(this.#state.events.length, eventCount);
    const hasRunEnded = this.#state.now > 0 && !this.isRunning;
    this.#setClock(eventCount);
    for (const event of newEvents) {
      this.#state.add(event);
      trace.add(event, { openCalls: event.seq > eventCount - RECENT_EVENT_COUNT });
      chat.add(event);
    }
    trace.showDrafts(this.#drafts);
    this.#replay.draw(this.events.length, this.isRunning);
    // A run that crashes ends with no new event.
    if (newEvents.length > 0 || eventCount === 0 || hasRunEnded) {
      const hasCutOffWork = this.#state.runs.some((run) => this.#state.hasCutOffWork(run));
      setChildren(this.#totals, totalsView(this.#state.totals, hasCutOffWork), contextMeterView(this.#state));
      this.#drawTracePane();
    }
    this.#tick();
  }

  /** Updates what changes with time alone, such as a countdown or a growing bar. */
  #tick() {
    this.#setClock(this.#state.events.length);
    this.#views.chat.showProgress(this.#drafts.get(null));
    this.#views.trace.tick();
    this.#waterfall?.tick();
    this.#filter.showCount();
  }

  #setClock(shownEventCount) {
    const isMidReplay = shownEventCount < this.events.length;
    if (this.isRunning) this.#state.now = Date.now() / 1000 - this.#clockOffsetSeconds;
    else if (isMidReplay) this.#state.now = this.events[shownEventCount - 1].at;
    else this.#state.now = 0;
  }

  /** Puts the steps, the waterfall or a hint for an empty conversation in the trace's pane. */
  #drawTracePane() {
    const mode = this.#state.events.length > 0 ? this.#traceModeToggle.selected : "Empty";
    this.panel.dataset.mode = mode;
    this.#waterfall = mode === "Waterfall" ? new Waterfall(this.#views.context) : null;

    let view = this.#views.trace.element;
    if (mode === "Empty") view = el("p.gl-empty", EMPTY_TRACE_TEXT);
    else if (this.#waterfall) view = this.#waterfall.element;
    // Putting the same element back would lose its focus and the scroll positions inside it.
    if (view !== this.#tracePane.content.firstChild) setChildren(this.#tracePane.content, view);
  }
}
