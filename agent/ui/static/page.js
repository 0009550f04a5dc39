// The live page: it follows one conversation, and turns what the user does into calls to the server.
import { showComparison } from "../../view/static/compare.js";
import { button, el, fill, set } from "../../view/static/dom.js";
import { modelName } from "../../view/static/format.js";
import { Viewer } from "../../view/static/viewer.js";
import { editText, pickModel, shareDialog } from "./editing.js";
import { Refusal, allEvents, call, explain, save, updates } from "./server.js";
import { Settings } from "./settings.js";
import { Sidebar } from "./sidebar.js";

const RECONNECT_MS = 1000;

class Page {
  conversation = {}; // {id, shared, header, link}
  #following = new AbortController();
  #starting = null;
  #parts;
  #viewer = new Viewer();
  #banner = el("div");
  #message = set(el("div"), { role: "alert" });
  #model = button("", () => this.openSettings(), ".gl-model");
  #welcome = el(".gl-welcome");

  constructor(site) {
    this.site = site;
    this.settings = new Settings(site);
    this.sidebar = new Sidebar(this);
    const history = button("History", null, ".gl-history");
    history.popoverTargetElement = this.sidebar.element;
    // page.py has an empty place for each of these.
    this.#parts = {
      bar: el("header.gl-bar", el("h1", "glassloop"), this.#model, this.#viewer.panes, history),
      sidebar: this.sidebar.element,
      chat: el(".gl-chat-side", this.#banner, this.#welcome, this.#viewer.chatPane, this.#message),
      trace: this.#viewer.panel,
    };
    this.#showModel();
    this.#openFromAddress();
    addEventListener("popstate", () => this.#openFromAddress());
    addEventListener("focus", () => this.conversation.header && !this.#viewer.running && this.#follow());
  }

  #openFromAddress() {
    const query = new URLSearchParams(location.search);
    this.#show({ id: query.get("c"), shared: query.get("shared") });
  }

  open(id) {
    const address = new URL(location);
    address.searchParams.delete("shared");
    id ? address.searchParams.set("c", id) : address.searchParams.delete("c");
    if (address.href !== location.href) history.pushState(null, "", address);
    this.#show({ id });
  }

  #show(conversation) {
    this.conversation = conversation;
    this.#following.abort();
    this.#viewer.open(conversation.shared ? null : this.#actions());
    this.#viewer.panes.choose("Chat");
    if (this.sidebar.element.matches(":popover-open")) this.sidebar.element.hidePopover();
    this.say(null);
    this.#showState();
    conversation.id || conversation.shared ? this.#follow() : this.sidebar.refresh();
  }

  /** Take updates until the run ends. A dropped connection is picked up where it left off. */
  async #follow() {
    this.#following.abort();
    const { signal } = (this.#following = new AbortController());
    const { id, shared } = this.conversation;
    const path = shared ? `links/${encodeURIComponent(shared)}` : `conversations/${encodeURIComponent(id)}`;
    for (let lost = false; !signal.aborted; await new Promise((wake) => setTimeout(wake, RECONNECT_MS))) {
      try {
        for await (const update of updates(`${path}/events?start=${this.#viewer.events.length}`, signal)) {
          if (signal.aborted) return;
          if (lost) (this.say(null), (lost = false));
          this.#take(update);
          if (!update.running) return;
        }
      } catch (error) {
        if (signal.aborted) return;
        if (error instanceof Refusal) return (this.open(null), this.report(error));
        lost = true;
        this.say("The connection to the server is lost. Trying again…", "warn");
      }
    }
  }

  #take(update) {
    const changed = update.running !== this.#viewer.running || !this.conversation.header;
    if (update.header) Object.assign(this.conversation, { header: update.header, link: update.link });
    this.#viewer.take(update);
    if (changed) this.#showState();
    if (changed || (update.header && update.events.length)) this.sidebar.refresh();
  }

  #showState() {
    const { id, shared, header } = this.conversation;
    const own = header ? (this.#viewer.running ? "running" : "idle") : "opening";
    document.body.dataset.state = shared ? "shared" : id ? own : "empty";
    const exporter = (label, kind, name) =>
      button(label, () => this.attempt(() => save(`conversations/${id}/${kind}`, name)));
    fill(
      this.#viewer.menu,
      id &&
        !shared && [
          exporter("Export log", "log", `glassloop-${id}.jsonl`),
          exporter("Export page", "page", `glassloop-${id}.html`),
          this.site.public && button("Share", () => shareDialog(this.conversation)),
        ],
    );
    const sharedNote =
      shared && el(".gl-banner", el("span", "Someone shared this conversation. It is read-only."));
    fill(this.#banner, sharedNote || (header?.parent && this.#forkBanner(header.parent)));
  }

  #forkBanner(parent) {
    const compare = async () => showComparison(await allEvents(parent.id), this.#viewer.events, parent.seq);
    return el(
      ".gl-banner",
      el("span", "This is a fork. The original is unchanged, and what its tools did is not undone."),
      button("Compare", () => this.attempt(compare)),
      button("Open original", () => this.open(parent.id)),
    );
  }

  #showModel() {
    fill(this.#model, modelName(this.settings.model));
    const size = this.settings.model === this.site.embedded ? " On first use it downloads 3.4 GB." : "";
    const keyNote =
      this.settings.isSmall &&
      el(
        ".gl-notice.plain",
        el("p", `You are on a small local model: no key needed, but it is slow and makes mistakes.${size}`),
        el(
          ".gl-actions",
          button("Add a Gemini key", () => this.openSettings()),
        ),
      );
    const pitch =
      "Ask anything. It can do maths, search the web and read your files, and you can check every step.";
    fill(this.#welcome, el("h2", "The agent that shows its work"), el("p", pitch), keyNote);
  }

  #actions() {
    const here = (route, body) => this.#run(`conversations/${this.conversation.id}/${route}`, body);
    const fork = (change, place) => (text) => here("fork", { change, ...place, text });
    const retry = (seq) => (model) => here("fork", { change: "model", seq, model });
    return {
      resume: () => this.attempt(() => here("resume", {})),
      decide: (call_id, granted, note) => this.attempt(() => here("decide", { call_id, granted, note })),
      editCall: (part, { id, name }, text) =>
        editText(`Edit the ${part} of ${name}`, text, fork(part, { call_id: id })),
      editQuestion: ({ seq, text }) => editText("Edit the question", text, fork("question", { seq })),
      retryStep: ({ seq }) => pickModel(this.site.models, this.settings.model, retry(seq)),
      openSettings: () => this.openSettings(),
    };
  }

  async #run(path, body) {
    if (this.#starting) throw new Refusal("One moment: the last request is still starting.");
    if (!body.model) this.settings.checkKeyFor(this.#viewer.story.lastRequest(null)?.event.model);
    this.#starting = call("POST", path, { ...this.settings.forRun(), ...body });
    const { id } = await this.#starting.finally(() => (this.#starting = null));
    this.#viewer.chatPane.following = true;
    id === this.conversation.id ? this.#follow() : this.open(id);
  }

  // page.py's components call the rest.

  /** The part lays out as if Gradio's wrappers around it were not there. */
  mount(name, place) {
    place.replaceChildren(this.#parts[name]);
    for (let wrapper = place; wrapper.closest(".gl-place"); wrapper = wrapper.parentElement) {
      wrapper.style.display = "contents";
    }
  }

  /** Returns what the question box should hold next: a question that was refused is not lost. */
  async ask(question) {
    if (!question.trim()) return question;
    return (await this.attempt(() => this.#run("ask", { question, conversation: this.conversation.id })))
      ? ""
      : question;
  }

  stop() {
    this.attempt(() => call("POST", `conversations/${this.conversation.id}/stop`));
  }

  choose(name, value) {
    const tools = this.settings.choose(name, value);
    this.#showModel();
    return tools;
  }

  openSettings() {
    const drawer = Object.assign(document.getElementById("gl-settings"), { popover: "auto" });
    drawer.showPopover();
    drawer.querySelector("input[type=password]").focus();
  }

  async attempt(action) {
    this.say(null);
    return action().then(
      () => true,
      (error) => this.report(error),
    );
  }

  report(...errors) {
    this.say(errors.map(explain).join(" "), "bad");
  }

  say(text, tone) {
    const dismiss = set(
      button("×", () => this.say(null), ".quiet"),
      { "aria-label": "Dismiss" },
    );
    fill(this.#message, text && el(`.gl-notice.gl-message.${tone}`, el("p", text), dismiss));
    if (text) this.#viewer.panes.choose("Chat");
  }
}

export function startPage(site) {
  document.body.classList.add("gl-live");
  window.glassloop = new Page(site);
}
