"""The viewer alone, with no server: an export of a real run, or one fed as a live page feeds it."""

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
  document.querySelector(".gl-right").replaceChildren(viewer.panel);
  document.querySelector(".gl-panes").replaceWith(viewer.paneToggle.element);
  const acted = [];
  const action = (name) => async (...given) => acted.push([name, ...given]);
  viewer.open(Object.fromEntries(names.map((name) => [name, action(name)])));
  Object.assign(window, { viewer, parseJson, acted });
}"""
ACTIONS = ["stop", "resume", "decide", "editCall", "editQuestion", "retryStep", "download", "downloadFile"]


class Screen(Tab):
    def go_live(self):
        self.page.evaluate(GO_LIVE, ACTIONS)
        self.sent = 0
        return self

    def take(self, events, running=False, drafts=(), later=0):
        """Follow a log as far as `events`, `later` seconds after the last of them."""
        news = {"events": present(events, self.sent, running), "drafts": drafts, "running": running}
        news["now"], self.sent = events[-1].at.timestamp() + later, len(events)
        self.page.evaluate("line => viewer.update(parseJson(line))", json.dumps(news))

    @property
    def acted(self):
        return self.page.evaluate("acted")


@pytest.fixture
def show(chromium, tmp_path):
    screens = []

    def open_export(log, **options):
        file = tmp_path / f"{len(screens)}.html"
        file.write_text(export_page(log), "utf-8")
        screens.append(Screen(chromium, file.as_uri(), **options))
        return screens[-1]

    yield open_export
    for screen in screens:
        screen.page.context.close()
    assert [problem for screen in screens for problem in screen.problems] == []


@pytest.fixture
def run():
    """The log of a reviewed run in which the model takes these steps."""

    def scripted(*steps, tools=(), attachments=(), question="What is it?", **options):
        with ScriptedModel(*steps) as model:
            agent = Agent(model, tools, **{"review": True} | options)
            return agent.ask_sync(question, attachments=attachments).log

    return scripted
