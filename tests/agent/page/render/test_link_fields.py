"""Every field of every record in a log has a rule for share links, and one without a rule is hidden."""

from typing import Literal, get_args

import pytest
from pydantic import BaseModel

from glassloop.agent.events import BaseEvent, Event, Header, Reply, Started, UserMessage
from glassloop.agent.page.render.link_fields import RULES
from glassloop.agent.page.render.present import present
from glassloop.agent.page.render.redaction import LinkRedactor
from glassloop.agent.results.verdicts import Evidence


def records_in(annotation):
    """The record classes that a type annotation names."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return [annotation]
    return [record for argument in get_args(annotation) for record in records_in(argument)]


def records_that_a_link_may_show():
    records = [Header, Evidence, *records_in(Event)]
    for record in records:  # the list grows as records are found inside others
        for name, field in record.model_fields.items():
            if record in RULES and name not in RULES[record].never:
                records += [inner for inner in records_in(field.annotation) if inner not in records]
    return records


@pytest.mark.parametrize("record", records_that_a_link_may_show(), ids=lambda record: record.__name__)
def test_each_field_has_exactly_one_rule(record):
    advice = "Decide in agent/page/render/link_fields.py whether a share link may show it."
    assert record in RULES, advice
    rules = RULES[record]
    assert sorted([*rules.always, *rules.until_private, *rules.never]) == sorted(record.model_fields), advice


def test_a_field_with_no_rule_is_hidden(monkeypatch):
    class StartedWithFolder(Started):
        folder: str = ""

    monkeypatch.setitem(RULES, StartedWithFolder, RULES[Started])
    [shown] = LinkRedactor({}, {}).redact_events([StartedWithFolder(model="gemini:x", folder="divorce")])
    assert (shown.model, shown.folder) == ("gemini:x", "")


def test_an_event_with_no_rule_is_hidden_and_so_is_the_thinking_after_it():
    class Note(BaseEvent):
        type: Literal["note"] = "note"
        text: str

    events = [UserMessage(text="Hi"), Note(seq=1, text="divorce"), Reply(seq=2, thinking="divorce")]
    shown = present(LinkRedactor({}, {}).redact_events(events), running=True)
    assert [event["type"] for event in shown] == ["user_message", "hidden", "reply"]
    assert "divorce" not in str(shown)
