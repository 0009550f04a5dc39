"""A reply that streams is sent a piece at a time."""

import json

import pytest

from glassloop.agent.log import Draft
from glassloop.agent.page.render import drafts
from glassloop.agent.page.render.drafts import DraftFeed

SHAPES = {
    "table": lambda n: (
        "| Item | Price |\n|---|--:|\n" + "".join(f"| item {i} | {i}.50 |\n" for i in range(n))
    ),
    "list": lambda n: "".join(f"- point **{i}** of many\n" for i in range(n)),
    "paragraphs": lambda n: "".join(f"Step {i} gives $x^{i}$.\n\n" for i in range(n)),
    "one paragraph": lambda n: "".join(f"and then word {i} came " for i in range(n)),
    "code": lambda n: "```\n" + "".join(f"value_{i} = {i} + 1\n\n" for i in range(n)),
}


def streamed(text):
    feed = DraftFeed()
    return [feed.news({None: Draft(text=text[:end])})[0] for end in range(20, len(text) + 20, 20)]


@pytest.mark.parametrize("shape", SHAPES)
def test_what_is_parsed_and_sent_grows_in_step_with_the_answer(shape, monkeypatch):
    parsed, render = [], drafts.render
    monkeypatch.setattr(drafts, "render", lambda text: parsed.append(len(text)) or render(text))

    def costs(text):
        parsed.clear()
        news = streamed(text)
        assert "".join(each["text"] for each in news) == text
        return len(json.dumps(news)) / len(text), sum(parsed) / len(text)

    for short, long in zip(costs(SHAPES[shape](100)), costs(SHAPES[shape](800)), strict=True):
        assert long < 1.5 * short


def test_a_reply_that_starts_again_replaces_what_was_sent():
    feed = DraftFeed()
    feed.news({None: Draft(text="A first try")})
    [news] = feed.news({None: Draft(text="A second")})
    assert (news["fresh"], news["text"]) == (True, "A second")
