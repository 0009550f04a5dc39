// Numbers, times and JSON as people read them.

export function count(number) {
  return number.toLocaleString("en-US");
}

export function plural(number, noun) {
  return `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
}

export function duration(seconds) {
  if (seconds < 0.9995) return `${Math.max(0, Math.round(seconds * 1000))} ms`;
  if (seconds < 60) return `${seconds.toFixed(1)} s`;
  return `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`;
}

export function dollars(amount) {
  if (Number.isNaN(amount)) return "unknown";
  return `$${amount < 1 ? amount.toLocaleString("en-US", { maximumSignificantDigits: 2 }) : amount.toFixed(2)}`;
}

export function clip(text, longest) {
  return text.length > longest ? `${text.slice(0, longest)}…` : text;
}

export function modelName(spec) {
  if (spec.startsWith("local:"))
    return `${spec.slice(6).split(/[\\/]/).findLast(Boolean)} (small local model)`;
  return spec.replace(/^gemini:(?=gemini)/, "");
}

export function pretty(value) {
  return typeof value === "string" ? value : JSON.stringify(value, null, 2);
}

export function fileSize(bytes) {
  if (bytes < 1000) return plural(bytes, "byte");
  return bytes < 999_500 ? `${Math.round(bytes / 1e3)} kB` : `${(bytes / 1e6).toFixed(1)} MB`;
}

/** A number that JavaScript would write otherwise, such as 1.0, or an integer of twenty digits. */
class AsWritten extends Number {
  constructor(source) {
    super(source);
    this.toJSON = () => /** @type {any} */ (JSON).rawJSON(source);
  }
}

/** JSON.parse, except that every number is written out again just as it came. */
export function readJson(text) {
  const keep = (_, value, { source = "" } = {}) =>
    typeof value === "number" && source && source !== String(value) ? new AsWritten(source) : value;
  return JSON.parse(text, keep);
}
