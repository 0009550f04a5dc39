// What the buttons in the chat, the trace and the trace's menu do on the live page.
/** @import { Actions } from "../render/static/types.js" */
/** @import { Page } from "./page.js" */
/** @import { Conversation } from "./types.js" */
import { button } from "../render/static/dom.js";
import { openArgumentsDialog, openEditDialog, openModelDialog } from "./fork-dialogs.js";
import { conversationPath, downloadFromServer, fetchJson, withQuery } from "./server.js";
import { openShareDialog } from "./share-dialog.js";
import { openVerifyDialog } from "./verify-dialog.js";

// A file's name may take 255 bytes, and a character takes up to four.
const MAX_EXPORT_NAME_CHARS = 55;

/**
 * Returns the viewer's actions. They keep acting on this conversation, even from a dialog that is still
 * open after the user has gone to another one.
 * @param {Page} page
 * @param {Conversation} conversation
 * @returns {Actions}
 */
export function conversationActions(page, conversation) {
  const { messages, runStarter, form, modelChoice } = page;
  const path = conversationPath(conversation);
  const fork = (body) => runStarter.start(`${path}/fork`, body, conversation);
  const startRun = (route, body) =>
    messages.reportErrors(() => runStarter.start(`${path}/${route}`, body, conversation), "run");

  return {
    stop: () => page.stop(),
    resume: () => startRun("resume", {}),
    decide: (callId, granted, note) => startRun("decide", { call_id: callId, granted, note }),
    editArguments(call) {
      openArgumentsDialog(call, (text) => fork({ change: "arguments", call_id: call.id, text }));
    },
    editResult(call, oldText) {
      const title = `Edit the result of ${call.name}`;
      openEditDialog(title, oldText, (text) => fork({ change: "result", call_id: call.id, text }));
    },
    editQuestion({ seq, text: oldText }) {
      openEditDialog("Edit the question", oldText, (text) => fork({ change: "question", seq, text }));
    },
    retryStep({ seq }) {
      openModelDialog(form.keyChecks.allModels(), modelChoice.current, (model) =>
        fork({ change: "model", seq, model }),
      );
    },
    openSettings: () => form.open(),
    download(callId, format, fileName) {
      const filePath = withQuery(`${path}/calls/${encodeURIComponent(callId)}/file`, { format });
      messages.reportErrors(() => downloadFromServer(filePath, fileName));
    },
    openFile: (file, attachedAt) => page.openFile(file, attachedAt),
    loadSource: (callId, place, part, pixels) =>
      fetchJson("POST", `${path}/source`, { call_id: callId, place, part, pixels }),
  };
}

/**
 * @param {Page} page
 * @param {Conversation} conversation
 */
export function menuButtons(page, conversation) {
  const path = conversationPath(conversation);
  const revealCall = (callId) => page.viewer.reveal({ call_id: callId });
  const download = (route, extension) => {
    const fileName = `${exportName(conversation)}.${extension}`;
    page.messages.reportErrors(() => downloadFromServer(`${path}/${route}`, fileName));
  };
  return [
    button("Verify", () => openVerifyDialog(`${path}/verify`, revealCall)),
    button("Export to Word", () => download("docx", "docx")),
    button("Export log", () => download("log", "jsonl")),
    button("Export page", () => download("page", "html")),
    page.config.public && button("Share", () => openShareDialog(`${path}/link`)),
  ];
}

/**
 * The browser replaces any character that a file's name cannot have.
 * @param {Conversation} conversation
 */
function exportName({ id, name }) {
  if (!name) return `glassloop-${id}`;
  return [...name].slice(0, MAX_EXPORT_NAME_CHARS).join("").trim();
}
