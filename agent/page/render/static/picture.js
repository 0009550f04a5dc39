// A tool's picture, such as a chart. A click enlarges it, and a button saves it.
/** @import { BlockOf } from "./types.js" */
import { button, el, image, setAttributes } from "./dom.js";
import { downloadBlob, fileStem } from "./download.js";
import { openDialog } from "./overlays.js";

/** @param {BlockOf<"image">} block */
export function pictureView(block) {
  const enlargeButton = setAttributes(el("button.gl-enlarge", themedImages(block)), {
    type: "button",
    title: "Enlarge",
  });
  enlargeButton.onclick = () => openEnlarged(block);
  return el(".gl-picture", enlargeButton, saveButton(block, ".quiet"));
}

/**
 * A chart may come in a light and a dark version. The stylesheet shows the one that suits the theme.
 * @param {BlockOf<"image">} block
 */
function themedImages({ image: light, dark, alt }) {
  if (!dark) return image(light, alt, ".gl-plot");
  return [image(light, alt, ".gl-plot.light-only"), image(dark, alt, ".gl-plot.dark-only")];
}

/** @param {BlockOf<"image">} block */
function openEnlarged(block) {
  const pane = setAttributes(el(".gl-enlarged", themedImages(block)), { tabindex: 0 });
  openDialog(block.name || block.alt, [el(".gl-actions", saveButton(block)), pane], ".picture");
}

/**
 * The light version is saved in either theme, since documents and messages are mostly white.
 * @param {BlockOf<"image">} block
 */
function saveButton(block, classes = "") {
  const [, format, base64] = block.image.match(/^data:image\/(\w+);base64,(.*)/s) ?? [];
  const save = () => {
    const bytes = Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
    const blob = new Blob([bytes], { type: `image/${format}` });
    downloadBlob(blob, `${fileStem(block.name || block.alt)}.${format}`);
  };
  return button(`Download ${format.toUpperCase()}`, save, classes);
}
