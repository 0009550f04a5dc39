// Shows what a call would change if it were approved.
import { el, pre } from "./dom.js";

// A unified diff begins with the lines "--- old" and "+++ new", or with a hunk's line, "@@ -1 +1 @@".
const DIFF_START_PATTERN = /^(--- .*\n\+\+\+ |@@ )/m;
const FILE_NAMES_PATTERN = /^--- .*\n\+\+\+ .*\n/;
const CLASS_BY_FIRST_CHAR = { "+": ".added", "-": ".removed", "@": ".hunk", "\\": ".hunk" };

/** @param {string} preview A description, a unified diff, or a description followed by a diff. */
export function previewView(preview) {
  const diffStart = preview.search(DIFF_START_PATTERN);
  if (diffStart < 0) return el("p.gl-text", preview.trim());
  const description = preview.slice(0, diffStart);
  return [description && el("p.gl-text", description.trim()), diffView(preview.slice(diffStart))];
}

function diffView(diff) {
  const hunks = diff.replace(FILE_NAMES_PATTERN, "").replace(/\n$/, "");
  const lines = hunks.split("\n").map((line) => {
    const lineClass = CLASS_BY_FIRST_CHAR[line[0]] ?? "";
    return el(`span.gl-diff${lineClass}`, line, "\n");
  });
  return pre(lines);
}
