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
  if (amount === null) return "unknown";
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

/** JSON.parse, except that an integer too long for a JavaScript number keeps all its digits. */
export function readJson(text) {
  if (!JSON.rawJSON || !/[:,[] ?-?\d{16}/.test(text)) return JSON.parse(text);
  const keep = (_, value, { source }) => (/^-?\d{16,}$/.test(source ?? "") ? JSON.rawJSON(source) : value);
  return JSON.parse(text, keep);
}
