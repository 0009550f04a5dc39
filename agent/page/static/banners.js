// What shows above the chat: the welcome of a new chat, and the banner of a fork or a shared conversation.
/** @import { Page } from "./page.js" */
import { button, el } from "../render/static/dom.js";
import { modelSize } from "./settings.js";

const INTRODUCTION =
  "Ask anything. It can do maths, search the web and read your files, and you can check every step.";
const SMALL_MODEL_NOTE = "You are on a small local model: no key needed, but it is slow and makes mistakes.";
const DOWNLOAD_NOTE = " The first question downloads that model, 3.4 GB, unless this machine has it already.";
const PAID_KEY_NOTE = "Your key is not used until you pick its model. Its vendor charges for each question.";
const SHARED_NOTE = "Someone shared this conversation. It is read-only.";
const HIDDEN_NOTE = " Parts that could hold their private data are hidden.";
const FORK_NOTE = "This is a fork. The original is unchanged, and what its tools did is not undone.";

/** @param {Page} page */
export function welcomeView(page) {
  const isSmallModel = modelSize(page.modelChoice.current) === "small";
  return [
    el("h2", "The agent that shows its work"),
    el("p", INTRODUCTION),
    isSmallModel && smallModelNotice(page),
  ];
}

/** @param {Page} page */
function smallModelNotice({ modelChoice, config, form }) {
  const switchButtons = form.switchModelButtons();
  const addKeyButton = button("Add a Gemini key", () => form.open());
  return el(
    ".gl-notice.plain",
    el("p", SMALL_MODEL_NOTE, modelChoice.current === config.embedded && DOWNLOAD_NOTE),
    switchButtons.length > 0 && el("p", PAID_KEY_NOTE),
    el(".gl-actions", switchButtons, addKeyButton),
  );
}

export function sharedBanner(hidesPrivateData, openNewChat) {
  const text = el("span", SHARED_NOTE, hidesPrivateData && HIDDEN_NOTE);
  return el(".gl-banner", text, button("Start your own", openNewChat));
}

/** @param {{compare(): unknown, open(): unknown} | null} original Null if the original no longer exists. */
export function forkBanner(original) {
  if (!original) return el(".gl-banner", el("span", "This is a fork. Its original is not here."));
  const buttons = [button("Compare", original.compare), button("Open original", original.open)];
  return el(".gl-banner", el("span", FORK_NOTE), buttons);
}
