// Draws a part of a document for the source pane: a picture of a page, text and tables, or an excerpt.
/** @import { Box, DocumentView, Place, Spot, ViewBlock } from "./types.js" */
import { el, image, setAttributes } from "./dom.js";

// A cell such as "1,577", "$ (3.2)" or "12%".
const FIGURE_PATTERN = /^[^\p{L}]*\d[^\p{L}]*$/u;
const MAX_HEADING_LEVEL = 6;
const LETTER_COUNT = 26;

/**
 * Resolves once the picture has its size, so that a highlight on it can be scrolled to.
 * @param {DocumentView} view
 */
export async function pictureView(view, name) {
  const picture = /** @type {HTMLImageElement} */ (image(view.image, `${view.unit} ${view.part} of ${name}`));
  await picture.decode();
  return el(".gl-source-picture", picture, view.boxes.flat().map(boxView));
}

/** @param {Box} box */
function boxView([left, top, right, bottom]) {
  const insets = [top, 1 - right, 1 - bottom, left].map((fraction) => `${100 * fraction}%`);
  return setAttributes(el("mark"), { style: `inset: ${insets.join(" ")}` });
}

/** @param {DocumentView} view */
export function blocksView({ blocks, spots, title }) {
  const views = blocks.map((block, index) => {
    const ownSpots = spots.flat().filter((spot) => spot.block === index);
    if (block.type === "table") return gridView(block, ownSpots);
    // The pane's own title is of level 2.
    const tag = block.type === "heading" ? `h${Math.min(block.level + 2, MAX_HEADING_LEVEL)}` : "p";
    return setAttributes(el(tag, withHighlight(block.text, ownSpots[0])), { dir: "auto" });
  });
  const emptyNote = blocks.length === 0 && el("p.gl-faint", "There is no text here.");
  return el(".gl-source-text", title && el("p.gl-faint", title), views, emptyNote);
}

/**
 * Shows why the document cannot be drawn, and the text around the cited place, which the log holds.
 * @param {Place | null} [place]
 */
export function excerptView(reason, place) {
  const hasText = place && (place.text || place.after);
  const note = el("p.gl-faint", reason, hasText && " This is the text that was read.");
  if (!hasText) return el(".gl-source-text", note);
  const excerpt = el("p", place.before, place.text && el("mark", place.text), place.after);
  return el(".gl-source-text", note, setAttributes(excerpt, { dir: "auto" }));
}

/** @param {Spot | undefined} spot */
function withHighlight(text, spot) {
  if (!spot) return text;
  const characters = [...text]; // The server counts code points, and a string's own indexes do not.
  const slice = (start, end) => characters.slice(start, end).join("");
  return [slice(0, spot.start), el("mark", slice(spot.start, spot.end)), slice(spot.end, undefined)];
}

/**
 * A spreadsheet has its row numbers and column letters, as in the program that made it.
 * @param {ViewBlock} table
 * @param {Spot[]} spots
 */
function gridView({ rows, heading_rows, row_numbers }, spots) {
  const width = Math.max(...rows.map((cells) => cells.length));
  const columns = Array.from({ length: width }, (_, column) => column);
  const isSheet = row_numbers.length > 0;

  const rowViews = rows.map((cells, row) => {
    const cellViews = columns.map((column) => {
      const text = cells[column] ?? "";
      const spot = spots.find((each) => each.row === row && each.column === column);
      const cell = el(row < heading_rows && text ? "th" : "td", withHighlight(text, spot));
      cell.classList.toggle("number", FIGURE_PATTERN.test(text));
      cell.classList.toggle("cited", Boolean(spot));
      return cell;
    });
    return el("tr", isSheet && el("td.index", row_numbers[row]), cellViews);
  });
  const letters = columns.map((column) => el("td.index", columnLetters(column)));
  const head = el("thead", isSheet && el("tr", el("td.index"), letters), rowViews.slice(0, heading_rows));
  return el("table", head, el("tbody", rowViews.slice(heading_rows)));
}

/** Returns "A" for 0, "Z" for 25 and "AA" for 26. */
function columnLetters(column) {
  const last = String.fromCharCode("A".charCodeAt(0) + (column % LETTER_COUNT));
  return column < LETTER_COUNT ? last : columnLetters(Math.floor(column / LETTER_COUNT) - 1) + last;
}
