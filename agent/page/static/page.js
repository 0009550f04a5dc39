// The live page. It holds the page's parts, and shows the conversation that the address names.
//
// This is the place to start reading in this folder. Gradio draws the question box, the buttons around it and
// the fields of Settings, and calls the methods here when they are used. The scripts draw everything else.
/** @import { ComparisonSide } from "../render/static/compare.js" */
/** @import { Conversation, ServerConfig } from "./types.js" */
import { openComparison } from "../render/static/compare.js";
import { button, el, setChildren } from "../render/static/dom.js";
import { formatModelName, truncate } from "../render/static/format.js";
import { browserStore } from "../render/static/storage.js";
import { Viewer } from "../render/static/viewer.js";
import { conversationActions, menuButtons } from "./actions.js";
import { conversationInAddress, pushAddress, replaceAddress } from "./address.js";
import { Attachments } from "./attachments.js";
import { forkBanner, sharedBanner, welcomeView } from "./banners.js";
import { Follower, readUpdates } from "./follower.js";
import { closeUneditedDialogs } from "./fork-dialogs.js";
import { Messages } from "./messages.js";
import { ModelChoice } from "./model-choice.js";
import { QuestionBox } from "./question-box.js";
import { RunStarter } from "./run-starter.js";
import { conversationPath, downloadFromServer, fetchJson, withQuery } from "./server.js";
import { Settings } from "./settings.js";
import { SettingsForm } from "./settings-form.js";
import { Sidebar } from "./sidebar.js";

const IS_IN_FRAME = window !== top;
const MAX_TITLE_CHARS = 60;

/** @param {ServerConfig} config */
export function startPage(config) {
  document.body.classList.add("gl-live");
  document.body.classList.toggle("gl-framed", IS_IN_FRAME);
  addEventListener("click", ignoreSecondClick, { capture: true });
  return new Page(config);
}

export class Page {
  /** @type {Conversation} Each opening makes a new object, so `!==` tells that the user has moved on. */
  conversation = { id: null, shared: null };
  viewer = new Viewer();
  /** @type {ComparisonSide | null} */
  #comparison = null;
  #banner = el("div");
  #welcome = el(".gl-welcome");
  #modelButton = button("", () => this.form.open(), ".gl-model");
  #slotContents;

  /** @param {ServerConfig} config */
  constructor(config) {
    this.config = config;
    this.settings = new Settings(config);
    this.question = new QuestionBox();
    this.modelChoice = new ModelChoice(this);
    this.messages = new Messages(this);
    this.form = new SettingsForm(this);
    this.attachments = new Attachments(this);
    this.sidebar = new Sidebar(this);
    this.follower = new Follower(this);
    this.runStarter = new RunStarter(this);
    this.#slotContents = this.#buildSlotContents();

    // A Space shows the page in a frame, and a reload forgets the frame's address.
    const { id, shared } = conversationInAddress();
    if (IS_IN_FRAME && !id && !shared) replaceAddress(browserStore.get("conversation"));
    this.#showAddressedConversation();
    addEventListener("popstate", () => this.#showAddressedConversation());
    // Another tab or the terminal may have added to the conversation in the meantime.
    addEventListener("focus", () => this.follower.catchUp());
  }

  /**
   * Fills one of the empty components in Gradio's layout. Gradio calls this when that component has loaded.
   * @param {HTMLElement} slot
   * @param {() => void} triggerChange Fires the component's change event in Gradio.
   */
  mount(name, slot, triggerChange) {
    slot.replaceChildren(this.#slotContents[name]);
    // The content is laid out as if Gradio's wrappers around it were not there.
    /** @type {HTMLElement | null} */
    let wrapper = slot;
    while (wrapper?.closest(".gl-place")) {
      wrapper.style.display = "contents";
      wrapper = wrapper.parentElement;
    }
    if (name === "settings-head") this.form.requestFieldUpdates = triggerChange;
  }

  /** @param {string | null} id Null opens a new chat. */
  open(id) {
    pushAddress(id);
    this.#showAddressedConversation();
    this.showChat();
    this.focusChat();
  }

  /** Leaves a conversation that no longer exists. Back must not return to it, so its address is replaced. */
  leaveMissingConversation() {
    replaceAddress(null);
    this.#showAddressedConversation();
  }

  /** Takes note that a conversation, which may be the open one, has a new name. */
  onRenamed(id, name) {
    if (id !== this.conversation.id) return;
    this.conversation.name = name;
    this.#drawTitle();
  }

  ask() {
    return this.runStarter.askTypedQuestion();
  }

  /** @param {string | null} sampleName A sample file to attach. */
  askExample(question, sampleName) {
    return this.runStarter.askExample(question, sampleName);
  }

  /** Stops the open conversation's run or, if it has none, the reading of attachments. */
  stop() {
    if (document.body.dataset.state !== "running") {
      this.runStarter.stopSending();
      this.attachments.stopReading();
      return;
    }
    this.messages.reportErrors(() => fetchJson("POST", `${conversationPath(this.conversation)}/stop`));
  }

  /**
   * Opens one version of one of the visitor's files in the source pane.
   * @param {{id?: string, name: string, size?: number | null}} file
   * @param {number} [attachedAt] For a chip in a conversation, the time of its question.
   */
  openFile({ id, name, size }, attachedAt) {
    const version = attachedAt ? { id, size, attached_at: attachedAt } : { id };
    this.viewer.showSource({
      name,
      canLoadMore: true,
      load: (part, pixels) => fetchJson("POST", "files/view", { ...version, part, pixels }),
      buttons: [button("Download", () => this.downloadFile(name, version), ".quiet")],
    });
  }

  /** @param {object} version The file's id and, for a chip in a conversation, its size and time. */
  downloadFile(name, version) {
    const path = withQuery("files", version);
    this.messages.reportErrors(() => downloadFromServer(path, name.split("/").at(-1)));
  }

  changeSetting(name, value) {
    this.modelChoice.beforeSettingChanges(name, value);
    this.settings.change(name, value, this.modelChoice.current);
    this.messages.clear("run");
    this.drawModelChoice();
    this.restoreLostFocus();
  }

  /** Redraws everything that depends on which model is chosen. */
  drawModelChoice() {
    setChildren(this.#modelButton, formatModelName(this.modelChoice.current));
    setChildren(this.#welcome, welcomeView(this));
    this.form.draw();
  }

  /** Shows one update from the conversation's stream of events. */
  showUpdate(update) {
    const { header, model, name, parent_exists, events, running } = update;
    const isFirstUpdate = !this.conversation.header;
    const wasRunning = this.viewer.isRunning;
    if (header) Object.assign(this.conversation, { header, model, name, parentExists: parent_exists });
    if ("private" in update) this.conversation.hidesPrivateData = !update.private;
    this.viewer.update(update);
    this.#comparison?.update(this.viewer.events, running);
    if (wasRunning && !running) this.messages.clear("busy");
    const hasCaughtUp = !running && events.length > 0;
    if (isFirstUpdate || running !== wasRunning || hasCaughtUp) this.#drawState();
  }

  /** On a narrow screen, brings the chat in front of the trace and the sidebar. */
  showChat() {
    this.viewer.paneToggle.select("Chat");
    this.sidebar.closeDrawer();
  }

  focusChat() {
    // On a touch screen, focus in the question box would raise the keyboard over what was just opened.
    const hasMouse = matchMedia("(pointer: fine)").matches;
    if (hasMouse && !this.conversation.shared) this.question.focus();
    else this.viewer.chatPane.element.focus();
  }

  /** Focus is lost when the control that had it is removed or hidden. */
  restoreLostFocus() {
    const { activeElement } = document;
    if (activeElement === document.body || !activeElement?.checkVisibility()) this.focusChat();
  }

  /** Returns what goes into each of the empty components in Gradio's layout, by that component's name. */
  #buildSlotContents() {
    const { paneToggle, chatPane, sidePane } = this.viewer;
    const skipButton = button("Skip to the question", () => this.question.focus(), ".gl-skip");
    const barControls = [this.#modelButton, paneToggle.element, sidePane.foldButton, this.sidebar.openButton];
    return {
      bar: el("header.gl-bar", skipButton, el("h1", "glassloop"), barControls),
      sidebar: this.sidebar.element,
      chat: el(".gl-chat-side", this.#banner, this.#welcome, chatPane.element, this.messages.element),
      attachments: this.attachments.element,
      trace: sidePane.element,
      "settings-head": this.form.header,
      keys: this.form.keyNotes,
      "sampling-note": this.form.samplingNote,
    };
  }

  #showAddressedConversation() {
    this.conversation = conversationInAddress();
    const { id, shared } = this.conversation;
    if (IS_IN_FRAME && !shared) browserStore.set("conversation", id);
    this.follower.stop();
    this.#comparison = null;
    closeUneditedDialogs();
    this.viewer.open(shared ? null : conversationActions(this, this.conversation));
    this.messages.clear();
    this.#drawState();
    if (id || shared) this.follower.follow();
  }

  /**
   * Redraws what surrounds the viewer.
   * It is called when a conversation opens, and when a run starts or ends.
   */
  #drawState() {
    const { id, shared, header } = this.conversation;
    const state = this.#state();
    document.body.dataset.state = shared ? "shared" : state; // The stylesheets show and hide parts by this.

    this.#drawTitle();

    // The menu is drawn only on opening, and the banner only if it changed, so their buttons keep the focus.
    if (!header) setChildren(this.viewer.menu, id && menuButtons(this, this.conversation));
    const banner = this.#bannerView();
    if (banner?.textContent !== this.#banner.textContent) setChildren(this.#banner, banner);

    this.drawModelChoice();
    if (state !== "opening") this.sidebar.refresh();
    const isOverlayOpen = document.querySelector("dialog[open], :popover-open") !== null;
    if (state === "idle" && !isOverlayOpen) this.restoreLostFocus();
  }

  #drawTitle() {
    const firstQuestion = this.viewer.events.find((event) => event.type === "user_message")?.text;
    const title = this.conversation.name || firstQuestion;
    document.title = title ? `${truncate(title, MAX_TITLE_CHARS)} · glassloop` : "glassloop";
  }

  #state() {
    const { id, header } = this.conversation;
    if (!header) return id ? "opening" : "empty";
    return this.viewer.isRunning ? "running" : "idle";
  }

  #bannerView() {
    const { shared, header, parentExists, hidesPrivateData } = this.conversation;
    if (shared) return sharedBanner(hidesPrivateData, () => this.open(null));
    const parent = header?.parent;
    if (!parent) return null;
    if (!parentExists) return forkBanner(null);
    return forkBanner({
      compare: () => this.messages.reportErrors(() => this.#compareWith(parent)),
      open: () => this.open(parent.id),
    });
  }

  async #compareWith(parent) {
    const fork = this.conversation;
    const controller = new AbortController();
    /** @type {ReturnType<typeof openComparison> | undefined} */
    let comparison;
    let parentEvents = [];
    // The original may still be running, so it is followed until the dialog closes.
    for await (const { events, running } of readUpdates(parent, 0, controller.signal, this.messages)) {
      if (fork !== this.conversation) return;
      parentEvents = parentEvents.concat(events);
      if (!comparison) {
        comparison = openComparison(parentEvents, parent.seq);
        comparison.dialog.addEventListener("close", () => controller.abort());
        comparison.fork.update(this.viewer.events, this.viewer.isRunning);
        this.#comparison = comparison.fork;
      }
      comparison.original.update(parentEvents, running);
    }
  }
}

/** The second click of a double click would repeat an action, or hit whatever the first click put there. */
function ignoreSecondClick(event) {
  if (event.detail < 2 || !event.target.closest("button")) return;
  event.stopPropagation();
  event.preventDefault();
}
