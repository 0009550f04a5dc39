"""Fixtures that test the viewer with no server, by opening the HTML export of a real run."""

import json

import pytest

from fakes.tab import Tab
from glassloop.agent import Agent
from glassloop.agent.page.render.export import export_page
from glassloop.agent.page.render.present import present
from glassloop.agent.rerun.scripted import ScriptedModel

GO_LIVE = """async (names) => {
  const [{ Viewer }, { parseJson }] = await Promise.all([import("viewer.js"), import("json.js")]);
  const viewer = new Viewer();
  document.querySelector(".gl-left").replaceChildren(viewer.chatPane.element);
  document.querySelector(".gl-right").replaceChildren(viewer.sidePane.element);
  document.querySelector(".gl-fold").replaceWith(viewer.sidePane.foldButton);
  document.querySelector(".gl-panes").replaceWith(viewer.paneToggle.element);
  const acted = [];
  const action = (name) => async (...given) => acted.push([name, ...given]);
  viewer.open(Object.fromEntries(names.map((name) => [name, action(name)])));
  Object.assign(window, { viewer, parseJson, acted });
}"""
ACTIONS = [
    "stop",
    "resume",
    "decide",
    "editArguments",
    "editResult",
    "editQuestion",
    "retryStep",
    "download",
    "openFile",
]


class ViewerTab(Tab):
    def go_live(self):
        """Swap in an empty viewer that has the live page's buttons. `acted` lists what they were asked."""
        self.page.evaluate(GO_LIVE, ACTIONS)
        self.sent = 0
        return self

    def update(self, events, running=False, drafts=(), later=0):
        """Send the viewer the events that it lacks, as a server would `later` seconds after the last."""
        update = {
            "events": present(events, self.sent, running),
            "drafts": drafts,
            "running": running,
            "now": events[-1].at.timestamp() + later,
        }
        self.sent = len(events)
        self.page.evaluate("line => viewer.update(parseJson(line))", json.dumps(update))

    @property
    def acted(self):
        return self.page.evaluate("acted")


@pytest.fixture
def show(browser, tmp_path):
    """Export a log and open the file. No script may fail, and nothing may load from the network."""
    tabs = []

    def open_export(log, **options):
        file = tmp_path / f"{len(tabs)}.html"
        file.write_text(export_page(log), "utf-8")
        tabs.append(ViewerTab(browser, file.as_uri(), **options))
        return tabs[-1]

    yield open_export
    for tab in tabs:
        tab.page.context.close()
    assert [problem for tab in tabs for problem in tab.problems] == []


@pytest.fixture
def run():
    """The log of a reviewed run in which the model takes these steps."""

    def scripted(*steps, tools=(), attachments=(), question="What is it?", **options):
        with ScriptedModel(*steps) as model:
            agent = Agent(model, tools, **{"review": True} | options)
            return agent.ask_sync(question, attachments=attachments).log

    return scripted
