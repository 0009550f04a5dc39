// The sidebar, which lists what the visitor has stored: conversations, files and remembered facts.
/** @import { Page } from "./page.js" */
import { button, el, field, setAttributes } from "../render/static/dom.js";
import { formatFileSize, joinWithDots, truncate } from "../render/static/format.js";
import { openDialog } from "../render/static/overlays.js";
import { dateHeading, formatDateTime } from "./dates.js";
import { filePicker } from "./file-input.js";
import { askForName } from "./rename-dialog.js";
import { fetchJson, uploadFile, withQuery } from "./server.js";
import { SidebarList } from "./sidebar-list.js";

const NO_FILES_NOTE = "Upload one to ask about it.";
const NO_FACTS_NOTE = "With the memory tools on, say “remember that…” to keep a fact.";
const CHAT_DELETION_NOTE = "Its files stay under Files until you delete them.";
const FILE_DELETION_NOTE = "What a conversation has quoted from it stays in that conversation.";
const MAX_NAME_CHARS = 200;

export class Sidebar {
  /** On a narrow screen the sidebar is a drawer, which this button opens. */
  openButton = button("History", null, ".gl-history");
  #page;
  #searchInput = field("input", "Search conversations", { type: "search", placeholder: "Search" });
  #conversations = new SidebarList(".gl-conversations");
  #files = new SidebarList(".gl-files");
  #facts = new SidebarList();

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
    this.#searchInput.oninput = () => this.#refreshConversations();
    const logPicker = filePicker("Log to import", ([file]) => this.#importLog(file));
    const uploadPicker = page.attachments.picker;
    const importButton = button("Import", () => logPicker.click(), ".quiet");
    const uploadButton = button("Upload", () => uploadPicker.click(), ".quiet");
    const { keepDays, onSpace } = page.config;
    this.element = el(
      "nav.gl-sidebar",
      el("header", el("h2", "Conversations"), importButton),
      this.#searchInput,
      this.#conversations.element,
      el("header", el("h2", "Files"), uploadButton),
      this.#files.element,
      el("header", el("h2", "Memory")),
      this.#facts.element,
      keepDays && el("p.gl-faint", `This server deletes what has not changed for ${keepDays} days.`),
      onSpace && el("p.gl-faint", "A restart of this Space may delete it sooner, so export what you need."),
      uploadPicker,
      logPicker,
    );
    setAttributes(this.element, { popover: "auto", "aria-label": "Conversations, files and memory" });
    this.openButton.popoverTargetElement = this.element;
  }

  async refresh() {
    await Promise.all([this.#refreshConversations(), this.#refreshFilesAndFacts()]);
  }

  closeDrawer() {
    if (this.element.isConnected) this.element.togglePopover(false);
  }

  async #refreshConversations() {
    const query = this.#searchInput.value;
    const conversations = await this.#conversations.load(withQuery("conversations", { query }));
    if (!conversations) return;
    let note = "";
    if (conversations.length === 0) note = query ? "Nothing matches." : "None yet.";
    else if (conversations.length === this.#page.config.maxListedConversations)
      note = "Search to find older ones.";
    const groups = [];
    for (const [heading, members] of Map.groupBy(conversations, ({ changed }) => dateHeading(changed))) {
      const rows = members.map((conversation) => this.#conversationRow(conversation));
      groups.push(el("h3", heading), el("ul", rows));
    }
    this.#conversations.draw(groups, note);
  }

  async #refreshFilesAndFacts() {
    const stored = await this.#files.load("files-and-facts");
    if (!stored) return;
    const fileRows = stored.files.map((file) => this.#fileRow(file));
    this.#files.draw([el("ul", fileRows)], fileRows.length === 0 ? NO_FILES_NOTE : "");
    const factRows = stored.facts.map((fact) => this.#factRow(fact));
    const factsNote = factRows.length === 0 ? NO_FACTS_NOTE : "";
    this.#facts.draw([el("ul", factRows)], stored.facts_problem ?? factsNote);
  }

  /** @param {File} file */
  #importLog(file) {
    const page = this.#page;
    page.messages.reportErrors(async () => {
      const { id } = await uploadFile("import", file, page.config.maxUploadBytes.log);
      page.open(id);
    });
  }

  /** `changed` is when the conversation last changed. `change` says how a fork differs from its original. */
  #conversationRow({ id, title, changed, fork, change }) {
    const page = this.#page;
    const openButton = button(el("span.title", title), () => page.open(id), ".item");
    setAttributes(openButton, { title, "aria-current": id === page.conversation.id });
    const deleteButton = this.#deleteButton(this.#conversations, title, CHAT_DELETION_NOTE, async () => {
      await fetchJson("DELETE", `conversations/${id}`);
      if (id === page.conversation.id) page.leaveMissingConversation();
    });
    const forkLabel = fork ? "Fork" : "";
    const details = el("span.gl-faint", joinWithDots([formatDateTime(changed), change || forkLabel]));
    const row = el("li", openButton, this.#renameButton(id, title), deleteButton, details);
    return setAttributes(row, { "data-id": id });
  }

  #renameButton(id, title) {
    const rename = async () => {
      const position = this.#conversations.positionOf(renameButton);
      const name = await this.#keepDrawerOpen(() => askForName(id, title));
      if (name !== null) {
        this.#page.onRenamed(id, name);
        await this.#refreshConversations();
      }
      const focusTarget = this.#conversations.buttonAt(position) ?? this.#searchInput;
      focusTarget.focus();
    };
    const renameButton = button("✎", rename, ".quiet");
    return setAttributes(renameButton, { title: "Rename", "aria-label": `Rename ${title}` });
  }

  /**
   * Opening a dialog closes every popover, so the drawer is opened again afterwards.
   * @template Answer
   * @param {() => Promise<Answer>} showDialog
   */
  async #keepDrawerOpen(showDialog) {
    const wasDrawerOpen = this.element.matches(":popover-open");
    const answer = await showDialog();
    if (wasDrawerOpen) this.element.showPopover();
    return answer;
  }

  #fileRow(file) {
    const page = this.#page;
    const { id, name } = file;
    const downloadButton = button(name, () => page.downloadFile(name, { id }), ".item");
    downloadButton.title = `Download ${name}`;
    const attachButton = button("Attach", () => page.attachments.addStored(file), ".quiet");
    attachButton.ariaLabel = `Attach ${name}`;
    const deleteButton = this.#deleteButton(this.#files, name, FILE_DELETION_NOTE, async () => {
      await fetchJson("DELETE", withQuery("files", { id }));
      page.attachments.remove([id]);
    });
    // Several files may have one name, and these details tell them apart.
    const details = joinWithDots([formatDateTime(file.stored_at), formatFileSize(file.size)]);
    const row = el("li", downloadButton, attachButton, deleteButton, el("span.gl-faint", details));
    return setAttributes(row, { "data-id": id });
  }

  #factRow({ id, fact }) {
    const deleteButton = this.#deleteButton(this.#facts, fact, "", () => fetchJson("DELETE", `facts/${id}`));
    return el("li", el("span.gl-fact", fact), deleteButton);
  }

  /**
   * Returns a button that asks for confirmation, and then calls `deleteItem`.
   * @param {SidebarList} list The list that the button is in.
   * @param {string} note What else the user should know before deleting, or "".
   * @param {() => Promise<unknown>} deleteItem
   */
  #deleteButton(list, name, note, deleteItem) {
    const confirmAndDelete = async () => {
      const position = list.positionOf(deleteButton);
      const isConfirmed = await this.#keepDrawerOpen(() => confirmDeletion(name, note));
      if (isConfirmed) {
        await this.#page.messages.reportErrors(deleteItem);
        await this.refresh();
      }
      const focusTarget = list.buttonAt(position) ?? this.#searchInput;
      focusTarget.focus();
    };
    const deleteButton = button("×", confirmAndDelete, ".quiet");
    deleteButton.ariaLabel = `Delete ${name}`;
    return deleteButton;
  }
}

/** @returns {Promise<boolean>} */
function confirmDeletion(name, note) {
  const cancelButton = button("Cancel", () => dialog.close());
  const deleteButton = button("Delete", () => dialog.close("yes"), ".danger");
  const warning = el("p", `“${truncate(name, MAX_NAME_CHARS)}” cannot be brought back. ${note}`);
  const dialog = openDialog("Delete?", [warning, el(".gl-actions", cancelButton, deleteButton)]);
  cancelButton.focus();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => resolve(dialog.returnValue === "yes"));
  });
}
