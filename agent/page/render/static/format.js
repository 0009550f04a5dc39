// Formats numbers, times and names for display.

/** 1234 gives "1,234". */
export function formatNumber(number) {
  return number.toLocaleString("en-US");
}

/** 2 and "row" give "2 rows". */
export function formatCount(number, noun) {
  return number === 1 ? `1 ${noun}` : `${formatNumber(number)} ${noun}s`;
}

export function formatDuration(seconds) {
  const milliseconds = Math.max(0, Math.round(seconds * 1000));
  if (milliseconds < 1000) return `${milliseconds} ms`;
  if (seconds < 60) return `${seconds.toFixed(1)} s`;
  return `${Math.floor(seconds / 60)} min ${Math.floor(seconds % 60)} s`;
}

/** The duration of work that may have been cut off, in which case its real end is not known. */
export function formatTimeSpent(seconds, wasCutOff) {
  return wasCutOff ? `at least ${formatDuration(seconds)}` : formatDuration(seconds);
}

/** NaN stands for a price that is not known. */
export function formatDollars(amount) {
  if (Number.isNaN(amount)) return "unknown";
  if (amount < 1) return `$${amount.toLocaleString("en-US", { maximumSignificantDigits: 2 })}`;
  return `$${amount.toFixed(2)}`;
}

export function formatFileSize(bytes) {
  if (bytes < 1000) return formatCount(bytes, "byte");
  const kilobytes = Math.round(bytes / 1e3);
  if (kilobytes < 1000) return `${kilobytes} kB`;
  return `${(bytes / 1e6).toFixed(1)} MB`;
}

/** "gemini:gemini-x" gives "gemini-x", and "local:folder/name" gives "name (small local model)". */
export function formatModelName(spec) {
  if (spec.startsWith("local:")) {
    const pathParts = spec.slice("local:".length).split(/[\\/]/);
    return `${pathParts.findLast(Boolean)} (small local model)`;
  }
  if (spec.startsWith("gemini:gemini")) return spec.slice("gemini:".length);
  return spec;
}

export function truncate(text, maxLength) {
  return text.length > maxLength ? `${text.slice(0, maxLength)}…` : text;
}

/** Joins the parts that are not empty, as in "PDF · 12 kB". */
export function joinWithDots(parts) {
  return parts.filter(Boolean).join(" · ");
}
