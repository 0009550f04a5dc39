// The three ways in which a user gives the page a file: picking, dropping and pasting.
import { field } from "../render/static/dom.js";

/**
 * Returns a hidden file input. Its `click` method opens the browser's file chooser.
 * @param {(files: File[]) => void} onPick
 */
export function filePicker(label, onPick, { multiple = false } = {}) {
  const input = field("input", label, { type: "file", multiple, hidden: true });
  input.onchange = () => {
    if (input.files?.length) onPick([...input.files]);
    input.value = ""; // Otherwise picking the same file again would not count as a change.
  };
  return input;
}

/**
 * @param {(files: File[]) => void} onDrop
 * @param {() => boolean} canAccept
 */
export function listenForDrops(onDrop, canAccept) {
  const showDropZone = (isShown) => document.body.classList.toggle("gl-dropping", isShown);
  addEventListener("dragover", (event) => {
    if (!event.dataTransfer?.types.includes("Files")) return;
    event.preventDefault(); // Otherwise the browser would leave the page to open the file.
    showDropZone(canAccept());
  });
  addEventListener("dragleave", (event) => {
    const hasLeftWindow = !event.relatedTarget;
    if (hasLeftWindow) showDropZone(false);
  });
  addEventListener("drop", (event) => {
    showDropZone(false);
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    if (canAccept()) onDrop([...event.dataTransfer.files]);
  });
}

/**
 * @param {(files: File[]) => void} onPaste
 * @param {() => boolean} canAccept
 */
export function listenForPastes(onPaste, canAccept) {
  addEventListener("paste", (event) => {
    if (!event.clipboardData?.files.length || !canAccept()) return;
    const { files, types } = event.clipboardData;
    // Cells or words copied from an office program come with a picture of themselves. They paste as text.
    if (types.includes("text/plain") && types.includes("text/html")) return;
    event.preventDefault();
    onPaste([...files].map(renamePastedImage));
  });
}

/**
 * A browser calls every pasted picture image.png, so the time is put in its name.
 * @param {File} file
 */
function renamePastedImage(file) {
  if (file.name !== "image.png") return file;
  // The Swedish format is "2026-01-31 14:05:09". A file name cannot have colons on Windows.
  const time = new Date().toLocaleString("sv").replaceAll(":", ".");
  return new File([file], `Pasted ${time}.png`);
}
