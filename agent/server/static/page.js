// The live page: it follows one conversation, and turns what the user does into calls to the server.
import { showComparison } from "../../render/static/compare.js";
import { button, el, fill } from "../../render/static/dom.js";
import { modelName } from "../../render/static/format.js";
import { Viewer } from "../../render/static/viewer.js";
import { editText, pickModel, shareDialog } from "./editing.js";
import { Messages, forkBanner, sharedBanner, welcome } from "./notices.js";
import { Disconnected, Refusal, allEvents, call, save, stored, updates } from "./server.js";
import { Settings } from "./settings.js";
import { Sidebar } from "./sidebar.js";

const RECONNECT_MS = 1000;

class Page {
  conversation = {}; // {id} or {shared}, and then its header and link from the server
  #viewer = new Viewer();
  messages = new Messages(() => this.#viewer.panes.choose("Chat"));
  #following = new AbortController();
  #starting = false;
  #banner = el("div");
  #welcome = el(".gl-welcome");
  #model = button("", () => this.openSettings(), ".gl-model");
  #parts;

  constructor(site) {
    this.site = site;
    this.settings = new Settings(site);
    this.sidebar = new Sidebar(this);
    // page.py has an empty place for each of these.
    this.#parts = {
      bar: el("header.gl-bar", el("h1", "glassloop"), this.#model, this.#viewer.panes, this.sidebar.opener),
      sidebar: this.sidebar.element,
      chat: el(".gl-chat-side", this.#banner, this.#welcome, this.#viewer.chatPane, this.messages.element),
      trace: this.#viewer.panel,
    };
    this.#openFromAddress();
    addEventListener("popstate", () => this.#openFromAddress());
    // Another tab or the terminal may have added to the conversation meanwhile.
    addEventListener("focus", () => this.conversation.header && !this.#viewer.running && this.#follow());
  }

  // What page.py's components call.

  /** The part lays out as if Gradio's wrappers around it were not there. */
  mount(name, place) {
    place.replaceChildren(this.#parts[name]);
    for (let wrapper = place; wrapper.closest(".gl-place"); wrapper = wrapper.parentElement) {
      wrapper.style.display = "contents";
    }
  }

  /** A question that is refused goes back into the box. */
  async ask(question) {
    const send = () => this.#run("ask", { question, conversation: this.conversation.id });
    if (!question.trim() || (await this.messages.attempt(send))) return;
    await new Promise(requestAnimationFrame); // Gradio empties the box first
    const box = document.querySelector("#gl-composer textarea");
    if (!box.value.includes(question)) box.value = `${question} ${box.value}`.trim();
    box.dispatchEvent(new Event("input", { bubbles: true }));
  }

  stop() {
    this.messages.attempt(() => call("POST", `${this.#path}/stop`));
  }

  /** `model` overrides the settings, in a fork that was made to try it. */
  open(id, model) {
    const address = new URL(location);
    address.searchParams.delete("shared");
    if (id) address.searchParams.set("c", id);
    else address.searchParams.delete("c");
    if (address.href !== location.href) history.pushState(null, "", address);
    stored("conversation", id);
    this.#show({ id, model });
  }

  openSettings() {
    const drawer = Object.assign(document.getElementById("gl-settings"), { popover: "auto" });
    drawer.showPopover();
    drawer.querySelector("input[type=password]").focus();
  }

  choose(name, value) {
    const tools = this.settings.choose(name, value);
    if (name === "model") delete this.conversation.model;
    this.#showModel();
    return tools;
  }

  // Following a conversation.

  get #path() {
    const { id, shared } = this.conversation;
    return shared ? `links/${encodeURIComponent(shared)}` : `conversations/${encodeURIComponent(id)}`;
  }

  #openFromAddress() {
    const query = new URLSearchParams(location.search);
    // A Space shows the page in a frame, whose address does not survive a reload.
    const id = query.get("c") ?? (window === top ? null : stored("conversation"));
    this.#show(query.get("shared") ? { shared: query.get("shared") } : { id });
  }

  #show(conversation) {
    this.conversation = conversation;
    this.#following.abort();
    this.#viewer.open(conversation.shared ? null : this.#actions());
    this.sidebar.close();
    this.messages.clear();
    this.#showState();
    this.#showModel();
    if (conversation.id || conversation.shared) this.#follow();
    else this.sidebar.refresh();
  }

  /** Take updates until the run ends. A dropped connection is picked up where it left off. */
  async #follow() {
    this.#following.abort();
    const { signal } = (this.#following = new AbortController());
    let lost = false;
    while (!signal.aborted) {
      try {
        for await (const update of updates(
          `${this.#path}/events?start=${this.#viewer.events.length}`,
          signal,
        )) {
          signal.throwIfAborted();
          if (lost && update.header) this.messages.clear();
          this.#take(update);
          if (!update.running) return;
        }
      } catch (error) {
        if (signal.aborted) return;
        if (!(error instanceof Disconnected)) {
          this.open(null);
          return this.messages.report(error);
        }
        lost = true;
        this.messages.say("The connection to the server is lost. Trying again…", "warn");
      }
      await new Promise((wake) => setTimeout(wake, RECONNECT_MS));
    }
  }

  #take(update) {
    const startedOrEnded = update.header || !update.running;
    const hasNews = update.events.length > 0 || update.running !== this.#viewer.running;
    const isFirst = !this.conversation.header;
    if (update.header) Object.assign(this.conversation, { header: update.header, link: update.link });
    this.#viewer.take(update);
    if (isFirst || (startedOrEnded && hasNews)) {
      this.#showState();
      this.sidebar.refresh();
    }
  }

  #showState() {
    const { id, shared, header } = this.conversation;
    let state = this.#viewer.running ? "running" : "idle";
    if (!header) state = id ? "opening" : "empty";
    document.body.dataset.state = shared ? "shared" : state;
    fill(this.#viewer.menu, id && this.#menu());
    fill(this.#banner, shared ? sharedBanner() : header?.parent && this.#forkBanner(header.parent));
  }

  #showModel() {
    fill(this.#model, modelName(this.conversation.model ?? this.settings.model));
    fill(this.#welcome, welcome(this.settings, this.#model.onclick));
  }

  // Acting on it.

  #menu() {
    const exporter = (kind, ending) => () =>
      this.messages.attempt(() =>
        save(`${this.#path}/${kind}`, `glassloop-${this.conversation.id}.${ending}`),
      );
    return [
      button("Export log", exporter("log", "jsonl")),
      button("Export page", exporter("page", "html")),
      this.site.public && button("Share", () => shareDialog(this.conversation)),
    ];
  }

  #forkBanner(parent) {
    const compare = async () => showComparison(await allEvents(parent.id), this.#viewer.events, parent.seq);
    const openParent = () => this.open(parent.id);
    return forkBanner(() => this.messages.attempt(compare), openParent);
  }

  #actions() {
    const run = (route, body) => this.messages.attempt(() => this.#run(`${this.#path}/${route}`, body));
    const fork = (body) => this.#run(`${this.#path}/fork`, body);
    return {
      resume: () => run("resume", {}),
      decide: (call_id, granted, note) => run("decide", { call_id, granted, note }),
      editCall: (change, { id, name }, old) =>
        editText(`Edit the ${change} of ${name}`, old, (text) => fork({ change, call_id: id, text })),
      editQuestion: ({ seq, text: old }) =>
        editText("Edit the question", old, (text) => fork({ change: "question", seq, text })),
      retryStep: ({ seq }) =>
        pickModel(this.site.models, this.settings.model, (model) => fork({ change: "model", seq, model })),
      openSettings: () => this.openSettings(),
    };
  }

  /** Start a run, and follow the conversation that it is in. */
  async #run(path, body) {
    if (this.#starting) throw new Refusal("One moment: the last request is still starting.");
    const model = body.model ?? this.conversation.model;
    if (!model) this.settings.checkKeyFor(this.#viewer.story.lastRequest(null)?.event.model);
    this.#starting = true;
    const starting = call("POST", path, { ...this.settings.forRun(), ...body, ...(model && { model }) });
    const { id } = await starting.finally(() => (this.#starting = false));
    this.#viewer.chatPane.following = true;
    if (id === this.conversation.id) this.#follow();
    else this.open(id, model);
  }
}

export function startPage(site) {
  document.body.classList.add("gl-live");
  return new Page(site);
}
