// The files that go with the next question. Each is uploaded as it is given, and its chip says how that went.
import { button, el, field, fill, set } from "../render/static/dom.js";
import { fileSize } from "../render/static/format.js";
import { call, explain, query, Refusal, sendFile } from "./server.js";
import { inTab } from "./storage.js";

const CUT_OFF = "The reload cut its upload short. Attach it again.";

/**
 * @typedef {object} Chip
 * @property {string} name
 * @property {"uploading" | "reading" | "ready" | "refused"} state
 * @property {string} [note]
 * @property {string | null} [beside] the older file whose name it wanted
 */

export class Attachments {
  element = set(el("ul.gl-chips"), { "aria-label": "Attachments", "aria-live": "polite" });
  picker = filePicker("Files to upload", true, (files) => this.add(files));
  /** @type {Chip[]} */
  #chips = inTab("attachments") ?? [];
  /** @type {Map<Chip, {done: Promise<void>, stop: AbortController}>} */
  #work = new Map();

  /** @param {import("./page.js").Page} page */
  constructor(page) {
    this.page = page;
    for (const chip of this.#chips) {
      if (chip.state === "uploading") Object.assign(chip, { state: "refused", note: CUT_OFF });
      if (chip.state === "reading") this.#prepare(chip);
    }
    this.#show();
    this.#takeDropsAndPastes();
  }

  /** @param {File[]} files */
  add(files) {
    for (const file of files) {
      /** @type {Chip} */
      const chip = { name: file.name, state: "uploading" };
      this.#chips = [...this.#chips.filter((old) => old.state !== "refused" || old.name !== chip.name), chip];
      this.#prepare(chip, file);
    }
    this.page.showChat();
  }

  /** A file that was uploaded earlier. */
  addStored(name) {
    /** @type {Chip} */
    const chip = { name, state: "reading" };
    this.#chips.push(chip);
    this.#prepare(chip);
    this.page.showChat();
  }

  /** Wait for the uploads. A question must not go without a file that was meant for it. */
  async names() {
    while (this.#work.size) await Promise.all([...this.#work.values()].map(({ done }) => done));
    const refused = this.#chips.find((chip) => chip.state === "refused");
    if (refused) throw new Refusal(`${refused.name} is not attached. Remove it to ask without it.`);
    return this.#chips.map((chip) => chip.name);
  }

  /** @param {string[]} names */
  remove(names) {
    this.#chips = this.#chips.filter((chip) => !names.includes(chip.name));
    for (const chip of this.#chips) if (names.includes(chip.beside ?? "")) chip.beside = null;
    this.#show();
  }

  /** @param {File} file @param {AbortSignal} [signal] */
  upload(file, signal) {
    const { largest, tableEndings } = this.page.site;
    const isTable = tableEndings.some((ending) => file.name.toLowerCase().endsWith(ending));
    return sendFile(query("files", { name: file.name }), file, largest[isTable ? "table" : "other"], signal);
  }

  /** @param {Chip} chip @param {File} [file] */
  #prepare(chip, file) {
    const stop = new AbortController();
    const steps = async () => {
      if (file) {
        Object.assign(chip, await this.upload(file, stop.signal), { state: "reading" });
        this.page.sidebar.refresh();
      }
      this.#dropTwinsOf(chip);
      const path = query("files/about", { name: chip.name });
      const { kind, size, note } = await call("GET", path, undefined, stop.signal);
      Object.assign(chip, { state: "ready", note: [kind, fileSize(size), note].filter(Boolean).join(" · ") });
    };
    const done = steps()
      .catch((error) => Object.assign(chip, { state: "refused", note: explain(error), beside: null }))
      .then(() => {
        this.#work.delete(chip);
        this.#show();
      });
    this.#work.set(chip, { done, stop });
    this.#show();
  }

  /** @param {Chip} chip */
  #dropTwinsOf(chip) {
    const isTwin = (other) => other !== chip && other.name === chip.name && other.state !== "uploading";
    if (this.#chips.includes(chip)) this.#chips = this.#chips.filter((other) => !isTwin(other));
    this.#show();
  }

  #show() {
    inTab("attachments", this.#chips);
    const hadFocus = this.element.contains(document.activeElement);
    fill(
      this.element,
      this.#chips.map((chip) => this.#view(chip)),
    );
    if (hadFocus) this.page.focus();
  }

  /** @param {Chip} chip */
  #view(chip) {
    const remove = () => {
      this.#work.get(chip)?.stop.abort();
      this.#chips = this.#chips.filter((other) => other !== chip);
      this.page.messages.clear("run");
      this.#show();
    };
    const note = { uploading: "Uploading…", reading: "Reading…" }[chip.state] ?? chip.note;
    return el(
      `li.gl-chip.${chip.state}`,
      this.#work.has(chip) && el("i.gl-busy"),
      el("span", el("b", chip.name), set(el("span.gl-faint", note), { title: note })),
      set(button("×", remove, ".quiet"), { "aria-label": `Remove ${chip.name}` }),
      chip.state === "ready" && chip.beside && this.#offerToReplace(chip, chip.beside),
    );
  }

  /** @param {Chip} chip */
  #offerToReplace(chip, old) {
    const settle = (name) => this.#dropTwinsOf(Object.assign(chip, { name, beside: null }));
    const replace = async () => {
      await call("POST", query("files/replace", { name: old, by: chip.name }));
      settle(old);
      this.page.sidebar.refresh();
    };
    return el(
      ".gl-actions",
      el("span", `You have another ${old}.`),
      button("Replace it", () => this.page.messages.attempt(replace)),
      button("Keep both", () => settle(chip.name)),
    );
  }

  #takeDropsAndPastes() {
    const isWelcome = () => !this.page.conversation.shared && !document.querySelector("dialog[open]");
    const glow = (isOn) => document.body.classList.toggle("gl-dropping", isOn);
    addEventListener("dragover", (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault(); // or the browser would leave the page for the file
      glow(isWelcome());
    });
    addEventListener("dragleave", ({ relatedTarget }) => relatedTarget || glow(false));
    addEventListener("drop", (event) => {
      glow(false);
      if (!event.dataTransfer?.files.length) return;
      event.preventDefault();
      if (isWelcome()) this.add([...event.dataTransfer.files]);
    });
    addEventListener("paste", (event) => {
      const { files = [], types = [] } = event.clipboardData ?? {};
      // Cells or words copied from an office program come with a picture of themselves.
      const isText = types.includes("text/plain") && types.includes("text/html");
      if (!files.length || isText || !isWelcome()) return;
      event.preventDefault();
      this.add([...files].map(named));
    });
  }
}

/** A browser calls every pasted picture image.png. @param {File} file */
function named(file) {
  const time = new Date().toLocaleString("sv").replaceAll(":", ".");
  return file.name === "image.png" ? new File([file], `Pasted ${time}.png`) : file;
}

export function filePicker(label, multiple, take) {
  const input = field("input", label, { type: "file", multiple, hidden: true });
  input.onchange = () => {
    if (input.files?.length) take([...input.files]);
    input.value = ""; // so that picking the same file again is a change too
  };
  return input;
}
