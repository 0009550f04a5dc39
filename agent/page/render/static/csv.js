// Writes a result's table as a CSV file that a spreadsheet opens safely.
import { asText } from "./json.js";

// Such as 12, -0.5 or 1e-9. Exact decimals arrive as text. A code such as 007 does not match.
const NUMBER_PATTERN = /^-?(0|[1-9]\d*)(\.\d+)?(e[-+]?\d+)?$/i;
// The start of text that a spreadsheet would run as a formula, such as "=A1" or " +1+1".
// It may pass over control characters too, and in East Asia it takes the full-width signs.
const FORMULA_START_PATTERN = /^[\s\p{Cc}]*[-=+@＝＋－＠]|^[\t\r\n]/u;
// Without it, Excel does not read the file as UTF-8.
const BYTE_ORDER_MARK = "\ufeff";

/** @param {{columns: string[], rows: unknown[][]}} table */
export function toCsv({ columns, rows }) {
  const lines = [columns, ...rows].map((row) => `${row.map(csvField).join(",")}\r\n`);
  return new Blob([BYTE_ORDER_MARK, ...lines], { type: "text/csv" });
}

function csvField(value) {
  const text = cellText(value);
  if (!text || isNumber(text)) return text;
  const safeText = FORMULA_START_PATTERN.test(text) ? `'${text}` : text;
  return `"${safeText.replaceAll('"', '""')}"`;
}

/** Returns a cell's value as text. Null gives "". */
export function cellText(value) {
  return asText(value ?? "");
}

export function isNumber(text) {
  return NUMBER_PATTERN.test(text);
}
