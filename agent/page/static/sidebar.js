// What the visitor has stored: conversations, files and memory.
import { button, el, field, fill, set } from "../render/static/dom.js";
import { fileSize } from "../render/static/format.js";
import { filePicker } from "./attachments.js";
import { confirmDeletion } from "./dialogs.js";
import { call, explain, query, sendFile } from "./server.js";

const NO_FACTS = "With the memory tools on, say “remember that…” to keep a fact.";

export class Sidebar {
  #search = field("input", "Search conversations", { type: "search", placeholder: "Search" });
  #conversations = el("ul.gl-conversations");
  #files = el("ul");
  #facts = el("ul");
  #listing = new AbortController(); // a slow answer to an earlier search must not replace a later one
  #surveying = new AbortController();
  /** On a narrow screen the sidebar is a drawer, which this opens. */
  opener = button("History", null, ".gl-history");

  /** @param {import("./page.js").Page} page */
  constructor(page) {
    this.page = page;
    this.#search.oninput = () => this.#listConversations();
    const importer = filePicker("Log to import", false, ([file]) => this.#import(file));
    const head = (title, action = "", picker = importer) =>
      el("header", el("h2", title), action && button(action, () => picker.click(), ".quiet"));
    const { keepDays } = page.site;
    this.element = el(
      "nav.gl-sidebar",
      [head("Conversations", "Import"), this.#search, this.#conversations],
      [head("Files", "Upload", page.attachments.picker), this.#files],
      [head("Memory"), this.#facts],
      keepDays && el("p.gl-faint", `This server deletes what has not changed for ${keepDays} days.`),
      [page.attachments.picker, importer],
    );
    set(this.element, { popover: "auto", "aria-label": "Conversations, files and memory" });
    this.opener.popoverTargetElement = this.element;
  }

  refresh() {
    return Promise.all([this.#listConversations(), this.#listBelongings()]);
  }

  async #listConversations() {
    this.#listing.abort();
    const [{ signal }, words] = [(this.#listing = new AbortController()), this.#search.value];
    const found = await load(query("conversations", { query: words }), signal, this.#conversations);
    if (!found) return;
    const note = found.length === this.page.site.mostListed && "Search to find older ones.";
    const items = found.map((each) => this.#conversation(each));
    show(this.#conversations, items, found.length ? note : words ? "Nothing matches." : "None yet.");
  }

  async #listBelongings() {
    this.#surveying.abort();
    const { signal } = (this.#surveying = new AbortController());
    const found = await load("belongings", signal, this.#files);
    if (!found) return;
    const files = found.files.map((file) => this.#file(file));
    const facts = found.facts.map(({ id, fact }) =>
      el("li", el("span.gl-fact", fact), this.#deleter(fact, `facts/${id}`)),
    );
    show(this.#files, files, !files.length && "Upload one to ask about it.");
    show(this.#facts, facts, found.facts_problem ?? (!facts.length && NO_FACTS));
  }

  #import(file) {
    const { page } = this;
    page.messages.attempt(async () => page.open((await sendFile("import", file, page.site.largest.log)).id));
  }

  #conversation({ id, title, changed, fork, change }) {
    const about = el(
      "span.gl-faint",
      [when(changed), change || (fork && "Fork")].filter(Boolean).join(" · "),
    );
    const open = button(el("span.title", title), () => this.page.open(id), ".item");
    const isOpen = () => id === this.page.conversation.id;
    set(open, { title, "aria-current": isOpen() });
    const leave = () => isOpen() && this.page.leave();
    return set(el("li", open, this.#deleter(title, `conversations/${id}`, leave), about), { "data-id": id });
  }

  #file({ name, bytes }) {
    const { page } = this;
    const download = button(name, () => page.downloadFile(name), ".item");
    const attach = button("Attach", () => page.attachments.addStored(name), ".quiet");
    return el(
      "li",
      set(download, { title: `Download ${name} (${fileSize(bytes)})` }),
      set(attach, { "aria-label": `Attach ${name}` }),
      this.#deleter(name, query("files", { name }), () => page.attachments.remove([name])),
    );
  }

  /** @param {() => unknown} after */
  #deleter(what, path, after = () => {}) {
    const remove = async () => {
      await call("DELETE", path);
      after();
    };
    const ask = async () => {
      const wasDrawer = this.element.matches(":popover-open");
      const [list, place] = [deleter.closest("ul"), placeOf(deleter)];
      const isSure = await confirmDeletion(what);
      if (wasDrawer) this.element.showPopover(); // a dialog closes every popover
      if (isSure) await this.page.messages.attempt(remove).then(() => this.refresh());
      (buttonAt(list, place) ?? this.#search).focus();
    };
    const deleter = set(button("×", ask, ".quiet"), { "aria-label": `Delete ${what}` });
    return deleter;
  }
}

/** A list says its own failure, in its own place, until its next load. */
async function load(path, signal, list) {
  try {
    return await call("GET", path, undefined, signal);
  } catch (error) {
    if (!signal.aborted) show(list, [], explain(error));
  }
}

/** The keyboard keeps its place. */
function show(list, items, note) {
  const place = list.contains(document.activeElement) && placeOf(document.activeElement);
  fill(list, items, note && el("li.gl-faint", note));
  if (place) buttonAt(list, place)?.focus();
}

function placeOf(control) {
  const row = control.parentElement;
  const column = [...row.children].indexOf(control);
  return { id: row.dataset.id, row: [...row.parentElement.children].indexOf(row), column };
}

function buttonAt(list, { id, row, column }) {
  const rows = [...list.children];
  const found = (id && rows.find((each) => each.dataset.id === id)) || rows[row] || rows.at(-1);
  return found?.children[column];
}

function when(seconds) {
  const [date, today] = [new Date(seconds * 1000), new Date()];
  const year = date.getFullYear() === today.getFullYear() ? undefined : "numeric";
  const day = date.toLocaleDateString([], { day: "numeric", month: "short", year });
  return `${day}, ${date.toLocaleTimeString([], { timeStyle: "short" })}`;
}
