// Hides citation labels such as [^3], which mean something only to the model.
//
// An answer is stored without them. A specialist's report, a summary and thinking keep theirs, because a model
// reads those again. agent/results/citations.py has the same rules.

const CODE = /(`{3,}|~{3,})[\s\S]*?(?:\1|$)|`[^`\n]+`/.source;
const LABEL = /\[\^[1-9]\d*(?: ?[,;–-] ?\^?\d+)*\]/.source;
// The space before labels goes too, unless a word follows them.
const CODE_OR_LABEL_PATTERN = new RegExp(`${CODE}|(?: (?=(?:${LABEL})+(?!\\w)))?(${LABEL})`, "g");

/** @param {string} text */
export function withoutLabels(text) {
  return text.replace(CODE_OR_LABEL_PATTERN, (match, _fence, label) => (label ? "" : match));
}
