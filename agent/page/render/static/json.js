// Reads and writes JSON without changing how its numbers are written.

/** A number that JavaScript would write differently from its source, such as 1.0 or a 20-digit integer. */
class VerbatimNumber extends Number {
  /** @param {string} source */
  constructor(source) {
    super(source);
    this.toJSON = () => /** @type {any} */ (JSON).rawJSON(source);
  }
}

/** Like JSON.parse, except that JSON.stringify later writes every number exactly as it was in the text. */
export function parseJson(text) {
  return JSON.parse(text, keepNumberSource);
}

/** A browser that does not pass a value's source gets ordinary numbers. */
function keepNumberSource(_key, value, { source = "" } = {}) {
  if (typeof value === "number" && source && source !== String(value)) return new VerbatimNumber(source);
  return value;
}

/** Whether a parsed value is an array or an object. `typeof` alone would count a VerbatimNumber too. */
export function isContainer(value) {
  return value !== null && typeof value === "object" && !(value instanceof Number);
}

/**
 * Returns a string as it is, and anything else as JSON on one line.
 * @returns {string}
 */
export function asText(value) {
  if (typeof value === "string") return value;
  return JSON.stringify(value) ?? "";
}

/** Returns a string as it is, and anything else as indented JSON. */
export function asIndentedText(value) {
  if (typeof value === "string") return value;
  return JSON.stringify(value, null, 2);
}
