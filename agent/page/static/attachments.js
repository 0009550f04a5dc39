// The files that will go with the next question. Each is uploaded at once, and a chip shows its state.
/** @import { Page } from "./page.js" */
import { button, el, setAttributes, setChildren } from "../render/static/dom.js";
import { formatFileSize, joinWithDots } from "../render/static/format.js";
import { tabStore } from "../render/static/storage.js";
import { describeError, UserError } from "./errors.js";
import { filePicker, listenForDrops, listenForPastes } from "./file-input.js";
import { fetchJson, uploadFile, withQuery } from "./server.js";

const INTERRUPTED_NOTE = "The reload cut its upload short. Attach it again.";
const STOPPED_NOTE = "You stopped it. Attach it again, or remove it.";
const PROGRESS_NOTES = { uploading: "Uploading…", reading: "Reading…" };

/**
 * @typedef {object} Chip
 * @property {string} name
 * @property {string} [id] The stored file's id, once it is uploaded.
 * @property {"uploading" | "reading" | "ready" | "refused"} state
 * @property {string} [note] What the file is, or why it was refused.
 * @property {string | null} [sameNameId] The id of an older file that has the same name.
 */

export class Attachments {
  element = setAttributes(el("ul.gl-chips"), { "aria-label": "Attachments", "aria-live": "polite" });
  picker = filePicker("Files to upload", (files) => this.add(files), { multiple: true });
  #page;
  /** @type {Chip[]} They are stored, so that they last through a reload. */
  #chips = tabStore.get("attachments") ?? [];
  /** @type {Map<Chip, {done: Promise<void>, controller: AbortController}>} Those being uploaded or read. */
  #tasks = new Map();

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
    for (const chip of this.#chips) {
      if (chip.state === "uploading") markRefused(chip, INTERRUPTED_NOTE);
      if (chip.state === "reading") this.#startTask(chip);
    }
    this.#saveAndDraw();
    const canAccept = () => !page.conversation.shared && !document.querySelector("dialog[open]");
    listenForDrops((files) => this.add(files), canAccept);
    listenForPastes((files) => this.add(files), canAccept);
  }

  /** @param {File[]} files */
  add(files) {
    for (const file of files) {
      // A second try takes the place of one that failed.
      this.#removeChips((chip) => chip.state === "refused" && chip.name === file.name);
      /** @type {Chip} */
      const chip = { name: file.name, state: "uploading" };
      this.#chips.push(chip);
      this.#startTask(chip, file);
    }
    this.#page.showChat();
  }

  /** Attaches a file that was uploaded earlier. */
  addStored({ id, name }) {
    /** @type {Chip} */
    const chip = { id, name, state: "reading" };
    this.#chips.push(chip);
    this.#startTask(chip);
    this.#page.showChat();
  }

  /**
   * Returns the files' ids once all are ready.
   * It throws if one failed, so that no question goes without it.
   */
  async waitForUploads() {
    // More files may be added during the wait.
    while (this.#tasks.size > 0) await Promise.all([...this.#tasks.values()].map((task) => task.done));
    const refused = this.#chips.find((chip) => chip.state === "refused");
    if (refused) throw new UserError(`${refused.name} is not attached. Remove it to ask without it.`);
    return this.#chips.map((chip) => chip.id);
  }

  /** Gives up every upload and reading. The server ends its work when a request is given up. */
  stopReading() {
    for (const { controller } of this.#tasks.values()) controller.abort();
  }

  /** @param {(string | undefined)[]} ids */
  remove(ids) {
    this.#removeChips((chip) => ids.includes(chip.id));
    for (const chip of this.#chips) {
      if (chip.sameNameId && ids.includes(chip.sameNameId)) chip.sameNameId = null;
    }
    this.#saveAndDraw();
  }

  /**
   * Stores a file on the server, without making a chip for it.
   * @param {File} file
   * @param {AbortSignal} [signal]
   * @returns {Promise<{id: string, name: string, same_name_id: string | null}>}
   */
  upload(file, signal) {
    const { maxUploadBytes, tableEndings } = this.#page.config;
    const isTable = tableEndings.some((ending) => file.name.toLowerCase().endsWith(ending));
    const maxBytes = isTable ? maxUploadBytes.table : maxUploadBytes.other;
    return uploadFile(withQuery("files", { name: file.name }), file, maxBytes, signal);
  }

  /**
   * @param {Chip} chip
   * @param {File} [file] Left out if the server has the file already.
   */
  #startTask(chip, file) {
    const controller = new AbortController();
    const done = this.#uploadAndRead(chip, file, controller.signal)
      .catch((error) => markRefused(chip, controller.signal.aborted ? STOPPED_NOTE : describeError(error)))
      .finally(() => {
        this.#tasks.delete(chip);
        this.#saveAndDraw();
      });
    this.#tasks.set(chip, { done, controller });
    this.#saveAndDraw();
  }

  /**
   * @param {Chip} chip
   * @param {File | undefined} file
   * @param {AbortSignal} signal
   */
  async #uploadAndRead(chip, file, signal) {
    if (file) {
      const stored = await this.upload(file, signal);
      chip.id = stored.id;
      chip.name = stored.name;
      chip.sameNameId = stored.same_name_id;
      chip.state = "reading";
      this.#page.sidebar.refresh();
    }
    this.#removeDuplicatesOf(chip);
    const path = withQuery("files/about", { id: chip.id });
    const { kind, size, note } = await fetchJson("GET", path, undefined, signal);
    chip.state = "ready";
    chip.note = joinWithDots([kind, formatFileSize(size), note]);
  }

  /** @param {Chip} chip */
  #removeDuplicatesOf(chip) {
    if (this.#chips.includes(chip)) {
      this.#removeChips((other) => other !== chip && other.id === chip.id);
    }
    this.#saveAndDraw();
  }

  /** @param {(chip: Chip) => boolean} shouldRemove */
  #removeChips(shouldRemove) {
    this.#chips = this.#chips.filter((chip) => !shouldRemove(chip));
  }

  #saveAndDraw() {
    tabStore.set("attachments", this.#chips);
    document.body.classList.toggle("gl-reading", this.#tasks.size > 0);
    const hadFocus = this.element.contains(document.activeElement);
    const views = this.#chips.map((chip) => this.#chipView(chip));
    setChildren(this.element, views);
    if (hadFocus) this.#page.focusChat();
  }

  /** @param {Chip} chip */
  #chipView(chip) {
    const remove = () => {
      this.#tasks.get(chip)?.controller.abort();
      this.#removeChips((other) => other === chip);
      this.#page.messages.clear("run");
      this.#saveAndDraw();
    };
    const note = PROGRESS_NOTES[chip.state] ?? chip.note;
    const label = el("span", el("b", chip.name), setAttributes(el("span.gl-faint", note), { title: note }));
    return el(
      `li.gl-chip.${chip.state}`,
      this.#tasks.has(chip) && el("i.gl-spinner"),
      chip.state === "ready" ? button(label, () => this.#page.openFile(chip), ".open") : label,
      setAttributes(button("×", remove, ".quiet"), { "aria-label": `Remove ${chip.name}` }),
      chip.state === "ready" && chip.sameNameId && this.#nameConflictView(chip, chip.sameNameId),
    );
  }

  /**
   * Asks whether the new file should replace the older one of the same name.
   * @param {Chip} chip
   * @param {string} oldId
   */
  #nameConflictView(chip, oldId) {
    const replace = async () => {
      await fetchJson("DELETE", withQuery("files", { id: oldId }));
      this.remove([oldId]);
      this.#page.sidebar.refresh();
    };
    const keepBoth = () => {
      chip.sameNameId = null;
      this.#saveAndDraw();
    };
    return el(
      ".gl-actions",
      el("span", `You have another ${chip.name}. Replacing it takes it out of its conversations.`),
      button("Replace it", () => this.#page.messages.reportErrors(replace)),
      button("Keep both", keepBoth),
    );
  }
}

/** @param {Chip} chip */
function markRefused(chip, reason) {
  chip.state = "refused";
  chip.note = reason;
  chip.sameNameId = null;
}
