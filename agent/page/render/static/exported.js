// Starts an exported page. It runs the viewer on the events that export.py stored in the page itself.
import { el } from "./dom.js";
import { parseJson } from "./json.js";
import { Viewer } from "./viewer.js";

const { header, events, cited_views } = parseJson(document.getElementById("conversation")?.textContent);

let subtitle = `A conversation of ${new Date(header.created).toLocaleDateString()}`;
if (header.parent) subtitle += ", forked from another";

const viewer = new Viewer();
const barControls = [viewer.paneToggle.element, viewer.sidePane.foldButton];
document.body.append(
  el("header.gl-bar", el("h1", "glassloop"), el("span.gl-faint", subtitle), barControls),
  el("main.gl-columns", el(".gl-left", viewer.chatPane.element), el(".gl-right", viewer.sidePane.element)),
);
viewer.open({ citedViews: cited_views });
viewer.update({ events });
