// Makes Enter in the Model field choose the model whose whole name was typed. Gradio alone would choose the
// first one in its list that contains the text, such as a "-flash-lite" for its "-flash".

const LIST_KEYS = ["ArrowUp", "ArrowDown"];
const VENDOR_AND_MODEL_PATTERN = /^\w+:\S+$/;

/** @param {() => string[]} listModels */
export function preferWholeModelName(listModels) {
  let isTyping = false; // It is false once the user moves through the list, where Enter takes their pick.
  addEventListener("input", ({ target }) => {
    isTyping = isModelField(target);
  });

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    const field = event.target;
    if (!isModelField(field) || event.isComposing) return;
    if (LIST_KEYS.includes(event.key)) isTyping = false;
    if (event.key !== "Enter" || !isTyping) return;
    const model = findByWholeName(field.value.trim(), listModels());
    if (!model) return;
    event.stopPropagation();
    field.value = model;
    field.dispatchEvent(new Event("input", { bubbles: true }));
    field.blur(); // Gradio takes the text as it stands when the field loses the focus.
  }
  addEventListener("keydown", onKey, { capture: true });
}

/** @returns {target is HTMLInputElement} */
function isModelField(target) {
  return target instanceof HTMLInputElement && target.closest("#gl-model-field") !== null;
}

/**
 * A listed model may be named without its vendor. Any other needs its vendor, and is taken as typed.
 * @param {string} text
 * @param {string[]} models
 */
function findByWholeName(text, models) {
  const wanted = text.toLowerCase();
  const listed =
    models.find((model) => model.toLowerCase() === wanted) ??
    models.find((model) => model.toLowerCase().endsWith(`:${wanted}`));
  if (listed) return listed;
  return VENDOR_AND_MODEL_PATTERN.test(text) ? text : null;
}
