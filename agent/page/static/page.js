// The live page: it follows one conversation, and turns what the user does into calls to the server.
/** @import { Actions } from "../render/static/types.js" */
import { showComparison } from "../render/static/compare.js";
import { button, el, fill } from "../render/static/dom.js";
import { clip, modelName } from "../render/static/format.js";
import { Viewer } from "../render/static/viewer.js";
import { Attachments } from "./attachments.js";
import { closeDialogs, editText, pickModel, shareDialog, verifyDialog } from "./dialogs.js";
import { Form } from "./form.js";
import { forkBanner, Messages, sharedBanner, welcome } from "./notices.js";
import { Question } from "./question.js";
import { allEvents, call, Disconnected, query, save, send, updates } from "./server.js";
import { Settings } from "./settings.js";
import { Sidebar } from "./sidebar.js";
import { inBrowser, inTab } from "./storage.js";

const RECONNECT_MS = 1000;
const IS_FRAMED = window !== top;

/**
 * @typedef {object} Conversation What the address says, and then what the first update adds.
 * @property {string | null} [id]
 * @property {string | null} [shared]
 * @property {{parent: {id: string, seq: number} | null}} [header]
 * @property {string | null} [model] the one that it last ran with
 * @property {boolean} [parent_exists]
 */

export class Page {
  /** @type {Conversation} */
  conversation = {};
  #viewer = new Viewer();
  #following = new AbortController();
  /** @type {ReturnType<typeof showComparison> | null} */
  #comparison = null;
  #isStarting = false;
  #banner = el("div");
  #welcome = el(".gl-welcome");
  #model = button("", () => this.form.open(), ".gl-model");
  #parts;

  constructor(site) {
    this.site = site;
    this.settings = new Settings(site);
    this.question = new Question();
    this.messages = new Messages(this);
    this.form = new Form(this);
    this.attachments = new Attachments(this);
    this.sidebar = new Sidebar(this);
    const { panes, chatPane, panel } = this.#viewer;
    const skip = button("Skip to the question", () => this.question.focus(), ".gl-skip");
    // page.py has an empty place for each of these.
    this.#parts = {
      bar: el("header.gl-bar", skip, el("h1", "glassloop"), this.#model, panes, this.sidebar.opener),
      sidebar: this.sidebar.element,
      chat: el(".gl-chat-side", this.#banner, this.#welcome, chatPane, this.messages.element),
      attachments: this.attachments.element,
      trace: panel,
      "settings-head": this.form.head,
      keys: this.form.keyNotes,
      "sampling-note": this.form.samplingNote,
    };
    // A Space shows the page in a frame, whose address does not survive a reload.
    if (IS_FRAMED && !addressed().id && !addressed().shared) go(inBrowser("conversation"), "replaceState");
    this.#show();
    addEventListener("popstate", () => this.#show());
    // Another tab or the terminal may have added to the conversation meanwhile.
    addEventListener("focus", () => this.#catchUp());
    addEventListener("click", dropSecondClick, { capture: true });
  }

  /** The part lays out as if Gradio's wrappers around it were not there. */
  mount(name, place, redraw) {
    place.replaceChildren(this.#parts[name]);
    for (let wrapper = place; wrapper.closest(".gl-place"); wrapper = wrapper.parentElement) {
      wrapper.style.display = "contents";
    }
    if (name === "settings-head") this.form.redraw = redraw;
  }

  // Where the user is.

  open(id) {
    go(id, "pushState");
    this.#show();
    this.showChat();
    this.focus();
  }

  /** The conversation is gone. Its address leaves the history, or Back would return to it for ever. */
  leave() {
    go(null, "replaceState");
    this.#show();
  }

  showChat() {
    this.#viewer.panes.choose("Chat");
    this.sidebar.element.isConnected && this.sidebar.element.togglePopover(false);
  }

  /** On a touch screen, focus in the box would raise the keyboard over what was opened. */
  focus() {
    if (matchMedia("(pointer: fine)").matches && !this.conversation.shared) this.question.focus();
    else this.#viewer.chatPane.focus();
  }

  focusIfLost() {
    const { activeElement } = document;
    if (activeElement === document.body || !activeElement?.checkVisibility()) this.focus();
  }

  // Which model answers. A conversation keeps its own, until the user picks another while it is open.

  get model() {
    return this.modelField || this.settings.automatic;
  }

  /** "" is Automatic. @returns {string} */
  get modelField() {
    const { id, model } = this.conversation;
    const { chosen, automatic } = this.settings;
    const kept = model === automatic && !chosen.model ? "" : model;
    return (id && inTab(`model.${id}`)) ?? kept ?? chosen.model;
  }

  choose(name, value) {
    const { id } = this.conversation;
    // A key that changes what Automatic means changes it for the open conversation too.
    if (id && name in this.site.vendors && !this.modelField && value.trim()) inTab(`model.${id}`, "");
    if (id && name === "model") inTab(`model.${id}`, value);
    this.settings.choose(name, value, this.model);
    this.messages.clear("run");
    this.showModel();
    this.focusIfLost();
  }

  showModel() {
    fill(this.#model, modelName(this.model));
    fill(this.#welcome, welcome(this));
    this.form.show();
  }

  // Following a conversation.

  #show() {
    this.conversation = addressed();
    const { id, shared } = this.conversation;
    if (IS_FRAMED && !shared) inBrowser("conversation", id);
    this.#following.abort();
    this.#comparison = null;
    closeDialogs();
    this.#viewer.open(shared ? null : this.#actions(this.conversation));
    this.messages.clear();
    this.#showState();
    if (id || shared) this.#follow();
  }

  #catchUp() {
    if (this.conversation.header && !this.#viewer.running) this.#follow();
  }

  /** Take updates until the run ends. A dropped connection is picked up where it left off. */
  async #follow() {
    this.#following.abort();
    const { signal } = (this.#following = new AbortController());
    while (!signal.aborted) {
      const path = query(`${pathOf(this.conversation)}/events`, { start: this.#viewer.events.length });
      try {
        for await (const update of updates(path, signal)) {
          signal.throwIfAborted();
          this.#take(update);
          if (!update.running) return;
        }
      } catch (error) {
        if (signal.aborted) return;
        if (!(error instanceof Disconnected)) {
          this.leave();
          return this.messages.report(error);
        }
        if (this.messages.cause !== "connection")
          this.messages.say("The connection to the server is lost. Trying again…", "warn", "connection");
      }
      await new Promise((wake) => setTimeout(wake, RECONNECT_MS));
    }
  }

  #take(update) {
    const { header, model, parent_exists, events, running } = update;
    const [isFirst, wasRunning] = [!this.conversation.header, this.#viewer.running];
    if (header) Object.assign(this.conversation, { header, model, parent_exists });
    this.#viewer.take(update);
    this.#comparison?.update(this.#viewer.events, running);
    this.messages.clear("connection");
    if (wasRunning && !running) this.messages.clear("busy");
    if (isFirst || running !== wasRunning || (!running && events.length)) this.#showState();
  }

  #showState() {
    const { id, shared, header } = this.conversation;
    let state = this.#viewer.running ? "running" : "idle";
    if (!header) state = id ? "opening" : "empty";
    document.body.dataset.state = shared ? "shared" : state;
    const question = this.#viewer.events.find((event) => event.type === "user_message")?.text;
    document.title = question ? `${clip(question, 60)} · glassloop` : "glassloop";
    if (!header) fill(this.#viewer.menu, id && this.#menu());
    const parent = header?.parent;
    const banner = shared ? sharedBanner(() => this.open(null)) : parent && this.#forkBanner(parent);
    if (banner?.textContent !== this.#banner.textContent) fill(this.#banner, banner);
    this.showModel();
    if (state !== "opening") this.sidebar.refresh();
    if (state === "idle" && !document.querySelector("dialog[open], :popover-open")) this.focusIfLost();
  }

  // Acting on it.

  ask() {
    const question = this.question.text;
    if (!question.trim()) return this.question.focus();
    return this.#ask(async () => {
      const attachments = await this.attachments.names();
      const onTaken = () => {
        this.question.remove(question);
        this.attachments.remove(attachments);
      };
      return { question, attachments, onTaken };
    });
  }

  askExample(question, sample) {
    return this.#ask(async () => {
      if (!sample) return { question };
      const data = await (await send("GET", query("samples", { name: sample }))).blob();
      return { question, attachments: [(await this.attachments.upload(new File([data], sample))).name] };
    });
  }

  stop() {
    this.messages.attempt(() => call("POST", `${pathOf(this.conversation)}/stop`));
  }

  downloadFile(name) {
    this.messages.attempt(() => save(query("files", { name }), name.split("/").at(-1)));
  }

  /** While one question is on its way, a second press of Enter is the same question. */
  async #ask(prepare) {
    if (this.#isStarting) return;
    const { conversation } = this;
    const start = async () => {
      const { onTaken, ...asked } = await prepare();
      if (conversation !== this.conversation) return; // the user left during the uploads, and keeps the draft
      await this.#run("ask", { ...asked, conversation: conversation.id }, conversation);
      onTaken?.();
    };
    document.body.classList.toggle("gl-starting", (this.#isStarting = true));
    await this.messages.attempt(start, "run");
    document.body.classList.toggle("gl-starting", (this.#isStarting = false));
  }

  #menu() {
    const path = pathOf(this.conversation);
    const exporter = (kind, ending) => () =>
      this.messages.attempt(() => save(`${path}/${kind}`, `glassloop-${this.conversation.id}.${ending}`));
    return [
      button("Verify", () => verifyDialog(`${path}/verify`, (call_id) => this.#viewer.reveal({ call_id }))),
      button("Export log", exporter("log", "jsonl")),
      button("Export page", exporter("page", "html")),
      this.site.public && button("Share", () => shareDialog(`${path}/link`)),
    ];
  }

  #forkBanner({ id, seq }) {
    const { conversation } = this;
    const compare = async () => {
      const original = await allEvents(id);
      if (conversation !== this.conversation) return;
      this.#comparison = showComparison(original, this.#viewer.events, seq, this.#viewer.running);
    };
    const original = { compare: () => this.messages.attempt(compare), open: () => this.open(id) };
    return forkBanner(conversation.parent_exists ? original : null);
  }

  /** They stay bound to their conversation, wherever the user has gone since. @returns {Actions} */
  #actions(conversation) {
    const path = pathOf(conversation);
    const run = (route, body) => this.#run(`${path}/${route}`, body, conversation);
    const attempt = (route, body) => this.messages.attempt(() => run(route, body), "run");
    const fork = (body) => run("fork", body);
    return {
      resume: () => attempt("resume", {}),
      decide: (call_id, granted, note) => attempt("decide", { call_id, granted, note }),
      editCall: (change, { id, name }, old) =>
        editText(`Edit the ${change} of ${name}`, old, (text) => fork({ change, call_id: id, text })),
      editQuestion: ({ seq, text: old }) =>
        editText("Edit the question", old, (text) => fork({ change: "question", seq, text })),
      retryStep: ({ seq }) =>
        pickModel(this.form.models, this.model, (model) => fork({ change: "model", seq, model })),
      stop: () => this.stop(),
      openSettings: () => this.form.open(),
      download: (callId, format, name) =>
        this.messages.attempt(() =>
          save(query(`${path}/calls/${encodeURIComponent(callId)}/file`, { format }), name),
        ),
      downloadFile: (name) => this.downloadFile(name.replace(/^@\d+\//, "")),
    };
  }

  /** Start a run, and follow the conversation that it is in. @param {Conversation} conversation */
  async #run(path, body, conversation) {
    const [here, picked] = [this.conversation, inTab(`model.${conversation.id}`)];
    // With no model named, the server keeps a conversation's own.
    const unpicked = conversation.model ? "" : this.settings.chosen.model;
    const model = body.model ?? (picked === null ? unpicked : picked || this.settings.automatic);
    const settings = this.settings.forRun(model || conversation.model || this.settings.automatic);
    const { id } = await call("POST", path, { ...settings, ...body, model }).catch((error) => {
      this.#catchUp(); // often the page was behind: another tab has asked, or decided
      throw error;
    });
    if (id === conversation.id) inTab(`model.${id}`, null);
    this.#viewer.chatPane.following = true;
    if (id === this.conversation.id) this.#follow();
    else if (here === this.conversation) this.open(id);
    else this.sidebar.refresh();
  }
}

/** @returns {Conversation} */
function addressed() {
  const parameters = new URLSearchParams(location.search);
  const shared = parameters.get("shared");
  return { shared, id: shared ? null : parameters.get("c") || null };
}

/** @param {"pushState" | "replaceState"} how */
function go(id, how) {
  const address = new URL(location.href);
  address.searchParams.delete("shared");
  if (id) address.searchParams.set("c", id);
  else address.searchParams.delete("c");
  if (address.href !== location.href) history[how](null, "", address);
}

/** @param {Conversation} conversation */
function pathOf({ id, shared }) {
  return `${shared ? "links" : "conversations"}/${encodeURIComponent(shared ?? id ?? "")}`;
}

/** The second half of a double click does a thing twice, or lands on whatever the first half put there. */
function dropSecondClick(event) {
  if (event.detail < 2 || !event.target.closest("button")) return;
  event.stopPropagation();
  event.preventDefault();
}

export function startPage(site) {
  document.body.classList.add("gl-live");
  document.body.classList.toggle("gl-framed", IS_FRAMED);
  return new Page(site);
}
