// An exported page: the live page's viewer, on events that are stored in the page itself.
import { el } from "./dom.js";
import { readJson } from "./format.js";
import { Viewer } from "./viewer.js";

const { header, events } = readJson(document.getElementById("conversation")?.textContent);
const viewer = new Viewer();
const about = `A conversation of ${new Date(header.created).toLocaleDateString()}${header.parent ? ", forked from another" : ""}`;
document.body.append(
  el("header.gl-bar", el("h1", "glassloop"), el("span.gl-faint", about), viewer.panes),
  el("main.gl-columns", el(".gl-left", viewer.chatPane), el(".gl-right", viewer.panel)),
);
viewer.open(null);
viewer.take({ events });
