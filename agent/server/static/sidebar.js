// What the visitor has stored: conversations, files and memory.
import { button, el, field, fill, set } from "../../render/static/dom.js";
import { count } from "../../render/static/format.js";
import { confirmDeletion } from "./editing.js";
import { Refusal, call, save } from "./server.js";

export class Sidebar {
  #search = field("input", "Search conversations", { type: "search", placeholder: "Search" });
  #conversations = el("ul");
  #files = el("ul");
  #facts = el("ul");
  #asked = 0; // a slow answer to an earlier search must not replace a later one
  /** On a narrow screen the sidebar is a drawer, which this opens. */
  opener = button("History", null, ".gl-history");

  constructor(page) {
    this.page = page;
    this.#search.oninput = () => this.refresh();
    this.uploader = filePicker("Files to upload", true, (files) => this.upload(files));
    const importer = filePicker("Log to import", false, ([file]) =>
      page.messages.attempt(() => this.#import(file)),
    );
    const head = (title, ...controls) => el("header", el("h2", title), controls);
    this.element = el(
      "nav.gl-sidebar",
      head(
        "Conversations",
        button("Import", () => importer.click(), ".quiet"),
      ),
      this.#search,
      this.#conversations,
      head(
        "Files",
        button("Upload", () => this.uploader.click(), ".quiet"),
      ),
      this.#files,
      head("Memory"),
      this.#facts,
      page.site.keepDays &&
        el("p.gl-faint", `This server deletes what has not changed for ${page.site.keepDays} days.`),
      this.uploader,
      importer,
    );
    set(this.element, { popover: "auto", "aria-label": "Conversations, files and memory" });
    this.opener.popoverTargetElement = this.element;
  }

  close() {
    if (this.element.matches(":popover-open")) this.element.hidePopover();
  }

  async refresh() {
    const [ticket, query] = [++this.#asked, this.#search.value];
    const list = (element, items, view, whenEmpty) =>
      ticket === this.#asked && fill(element, items.length ? items.map(view) : el("li.gl-faint", whenEmpty));
    const conversations = async () => {
      const found = await call("GET", `conversations?query=${encodeURIComponent(query)}`);
      list(
        this.#conversations,
        found,
        (each) => this.#conversation(each),
        query ? "Nothing matches." : "None yet.",
      );
      if (ticket === this.#asked && found.length === this.page.site.mostListed) {
        this.#conversations.append(el("li.gl-faint", "Search to find older ones."));
      }
    };
    const belongings = async () => {
      const { files, facts } = await call("GET", "belongings");
      list(this.#files, files, (file) => this.#file(file), "Upload one to ask about it.");
      list(
        this.#facts,
        facts,
        (fact) => this.#fact(fact),
        "With the memory tools on, say “remember that…” to keep a fact.",
      );
    };
    await Promise.all([conversations(), belongings()]).catch((error) => this.page.messages.report(error));
  }

  async upload(files) {
    const [added, refused] = [[], []];
    for (const file of files) {
      await this.#sendFile(`files?name=${encodeURIComponent(file.name)}`, file).then(
        ({ name }) => added.push(name),
        (error) => refused.push(error),
      );
    }
    if (refused.length) this.page.messages.report(...refused);
    else
      this.page.messages.say(
        `Uploaded ${added.join(", ")}. Ask about ${added.length > 1 ? "them" : "it"}.`,
        "good",
      );
    await this.refresh();
  }

  async #import(file) {
    this.page.open((await this.#sendFile("import", file)).id);
  }

  async #sendFile(path, file) {
    const most = this.page.site.largestUpload;
    if (file.size > most) throw new Refusal(`${file.name} is over the limit of ${most / 1e6} MB.`);
    return call("POST", path, file);
  }

  #conversation({ id, title, fork }) {
    const open = button([fork && el("span.gl-faint", "Fork: "), title], () => this.page.open(id), ".item");
    set(open, { title, "aria-current": id === this.page.conversation.id });
    const leave = () => id === this.page.conversation.id && this.page.open(null);
    return el("li", open, this.#deleter(title, `conversations/${id}`, leave));
  }

  #file({ name, bytes }) {
    const path = `files?name=${encodeURIComponent(name)}`;
    const download = button(
      name,
      () => this.page.messages.attempt(() => save(path, name.split("/").at(-1))),
      ".item",
    );
    return el(
      "li",
      set(download, { title: `Download ${name} (${count(bytes)} bytes)` }),
      this.#deleter(name, path),
    );
  }

  #fact({ id, fact }) {
    return el("li", el("span.gl-fact", fact), this.#deleter(fact, `facts/${id}`));
  }

  #deleter(what, path, after = () => {}) {
    const remove = async () => {
      await call("DELETE", path);
      after();
      await this.refresh();
    };
    const ask = () => confirmDeletion(what, () => this.page.messages.attempt(remove));
    return set(button("×", ask, ".quiet"), { "aria-label": `Delete ${what}` });
  }
}

function filePicker(label, multiple, take) {
  const input = field("input", label, { type: "file", multiple, hidden: true });
  input.onchange = () => {
    if (input.files.length) take([...input.files]);
    input.value = ""; // so that picking the same file again is a change too
  };
  return input;
}
