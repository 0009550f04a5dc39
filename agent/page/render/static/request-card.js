// The card for a request to the model: its time and tokens, and the exact body that was sent.
/** @import { RequestRecord, ViewContext } from "./types.js" */
import { Card } from "./card.js";
import { ToggleGroup } from "./controls.js";
import { button, el, image, pill, setChildren, spinner, updateChildren } from "./dom.js";
import { formatModelName, formatNumber, formatTimeSpent } from "./format.js";
import { asIndentedText, asText } from "./json.js";
import { newInBody, wholeBody } from "./request-body.js";
import { jsonView, ValuePanel } from "./values.js";

const PURPOSE_LABELS = { summary: "for a summary", wrap_up: "for a last answer" };
// In a stored body, a placeholder such as "[picture 3fa9c1]" stands for the base64 of a picture.
const PICTURE_PLACEHOLDER_PATTERN = /\[picture \w+\]/g;
const OPEN_JSON_LEVELS = 4;

export class RequestCard extends Card {
  #request;
  #context;
  #usage = el("span");

  /**
   * @param {RequestRecord} request
   * @param {ViewContext} context
   */
  constructor(request, context) {
    const { model, purpose } = request.event;
    const preview = [formatModelName(model), PURPOSE_LABELS[purpose]].filter(Boolean).join(" ");
    super("request", `Request ${request.number}`, preview);
    this.#request = request;
    this.#context = context;
    this.status.append(this.#usage);
  }

  body() {
    const request = this.#request;
    const content = el("div");
    const toggle = new ToggleGroup(["What is new", "Whole body"], (selected) => {
      if (selected === "Whole body") setChildren(content, this.#bodyView("As sent", wholeBody(request)));
      else setChildren(content, this.#bodyView("Since the last request", newInBody(request)));
    });
    toggle.select(request.previous ? "What is new" : "Whole body");
    const { retryStep } = this.#context.actions;
    const retryButton = retryStep && button("Retry with another model", () => retryStep(request.event));
    return [el(".gl-actions", request.previous && toggle.element, retryButton), content];
  }

  searchableData() {
    return newInBody(this.#request);
  }

  update() {
    const wasCutOff = this.#context.state.hasCutOffWork(this.#request);
    this.element.classList.toggle("error", wasCutOff);
    if (this.isInProgress) updateChildren(this.#usage, spinner());
    else updateChildren(this.#usage, this.#describeUsage(), wasCutOff && [" ", pill("interrupted", "bad")]);
  }

  get isInProgress() {
    return this.#context.state.isInProgress(this.#request.spans[0]);
  }

  #describeUsage() {
    const { reply, spans } = this.#request;
    let tokens = "no reply";
    if (reply) tokens = `${formatNumber(reply.usage.input)} in, ${formatNumber(reply.usage.output)} out`;
    if (spans.length === 0) return tokens;
    const { state } = this.#context;
    const time = formatTimeSpent(state.secondsSpentOn(this.#request), state.hasCutOffWork(this.#request));
    return `${time} · ${tokens}`;
  }

  /** Shows the body's pictures as thumbnails. Copy puts their base64 back, so it gives what was sent. */
  #bodyView(title, body) {
    const { sentPictures } = this.#context.state;
    const panel = new ValuePanel(title, body, {
      buildView: () => [thumbnailsView(body, sentPictures), jsonView(body, OPEN_JSON_LEVELS)],
      textToCopy: () => restorePictures(asIndentedText(body), sentPictures),
    });
    return panel.element;
  }
}

/** @param {Map<string, string>} pictures Data URIs, by placeholder. */
function thumbnailsView(body, pictures) {
  const chips = [];
  for (const placeholder of new Set(asText(body).match(PICTURE_PLACEHOLDER_PATTERN))) {
    const dataUri = pictures.get(placeholder);
    if (dataUri) chips.push(el("span.gl-chip", image(dataUri, "", ".gl-thumbnail"), el("code", placeholder)));
  }
  return el(".gl-actions", chips);
}

/** @param {Map<string, string>} pictures Data URIs, by placeholder. */
function restorePictures(text, pictures) {
  return text.replace(PICTURE_PLACEHOLDER_PATTERN, (placeholder) => {
    const base64 = pictures.get(placeholder)?.split(",")[1];
    return base64 ?? placeholder;
  });
}
