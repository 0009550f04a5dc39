"""The log's formats. Each stored log was written by a release, with a scripted model. Never change them."""

import json
import shutil
from typing import get_args

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from fakes.paths import STORED_LOGS
from fakes.service import say
from fakes.tools import add, types
from glassloop.agent import Agent, Log, splice
from glassloop.agent.events import Call, Event, Header, Reply, UserMessage
from glassloop.agent.history import find_call
from glassloop.agent.log import jsonl
from glassloop.agent.page.render.present import present
from glassloop.agent.results.reading import description_of

STORED = STORED_LOGS / "format-1.jsonl"
LINES = STORED.read_text("utf-8").splitlines()


def test_a_format_1_log_opens_whole():
    log = Log.load(STORED)
    assert {*types(log), "review"} == {
        kind.model_fields["type"].default for kind in get_args(get_args(Event)[0])
    }
    for event, line in zip(log.events, LINES[1:], strict=True):
        stored = json.loads(line)
        read = event.model_dump(mode="json", exclude_unset=True)
        assert {field: read[field] for field in stored} == stored
    assert "twice that is 10" in json.dumps(list(log.bodies())[-1])


def test_a_format_2_log_opens_unchanged():
    file = STORED_LOGS / "format-2.jsonl"
    log = Log.load(file)
    added_fields = {"files": True, "attachments": {"__all__": {"file"}}}
    records = (log.header, *log.events)
    read = [record.model_dump(mode="json", exclude_unset=True, exclude=added_fields) for record in records]
    assert read == [json.loads(line) for line in file.read_text("utf-8").splitlines()]
    badges = [event["badge"] for event in present(log.events) if event.get("badge")]
    assert [badge["text"] for badge in badges] == ["verified"]
    assert "data:image" not in json.dumps(log.last_body(None)) and len(log.pictures) == 1


async def test_a_format_2_log_continues_with_any_vendor(service, home):
    path = shutil.copy(STORED_LOGS / "format-2.jsonl", home / "stored.jsonl")
    service.accept_any_signature = True  # another instance of the fake signed the stored replies
    service.script(say("Welcome."))
    run = await Agent(service.spec, [add]).ask("Thanks.", Log.load(path))
    assert run.text == "Welcome." and len(service.results()) == 5
    assert len(service.pictures(service.requests[0])) == 1


def test_a_format_1_log_is_migrated_in_memory_and_its_file_is_left_alone(home):
    old_maths = {"result": "4", "read_as": "2+2", "latex": "4", "check": "verified"}
    lines = [json.loads(line) for line in LINES]
    first_result = next(line for line in lines if line["type"] == "tool_result" and line["status"] == "ok")
    first_result.update(output=old_maths, display={"latex": "2+2"})
    stored = "".join(json.dumps(line) + "\n" for line in lines)
    (home / "old.jsonl").write_text(stored, "utf-8")

    log = Log.load(home / "old.jsonl")
    result = log.events[first_result["seq"]]
    description = description_of(find_call(log.events, result.call_id)[1], result)
    assert [block.latex for block in description.blocks[:2]] == ["2+2", "4"]
    assert (description.badge.tone, log.header.format) == ("good", 2)
    assert [event for event in log.events if event.type == "request"][-1].sizes["turns"] > 0
    assert (home / "old.jsonl").read_text("utf-8") == stored


def test_a_format_1_log_whose_last_request_got_no_reply_has_the_sizes_of_the_step_before(home):
    last_request = max(index for index, line in enumerate(LINES) if json.loads(line)["type"] == "request")
    lines = [json.dumps(json.loads(line)) + "\n" for line in LINES[: last_request + 1]]
    (home / "old.jsonl").write_text("".join(lines), "utf-8")

    requests = [event for event in Log.load(home / "old.jsonl").events if event.type == "request"]
    *_, answered, unanswered = [request for request in requests if request.scope is None]
    assert answered.sizes["turns"] > 0 and unanswered.sizes["turns"] > 0


async def test_a_format_1_log_continues_with_any_vendor(service, home):
    path = shutil.copy(STORED, home / "stored.jsonl")
    service.script(say("Welcome."))
    run = await Agent(service.spec, [add]).ask("Thanks.", Log.load(path))
    assert (run.text, service.results()) == ("Welcome.", ["Saved."])
    assert path.read_text("utf-8").startswith(STORED.read_text("utf-8"))
    added = len(LINES) - 1
    assert Log.load(path).events[added:] == run.log.events[added:]


def test_a_log_that_was_saved_again_as_utf_16_is_refused_by_name():
    with pytest.raises(jsonl.BadLog, match="not UTF-8"):
        jsonl.parse("\n".join(LINES).encode("utf-16"))


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8-sig", "\r\n"), ("utf-8", "\n\n")])
def test_a_log_opens_however_an_editor_saved_it(encoding, newline):
    assert jsonl.parse(newline.join(LINES).encode(encoding))[1] == Log.load(STORED).events


@pytest.mark.parametrize(
    ("lines", "words"),
    [
        ([], "no header"),
        ([LINES[0].replace('"format":1', '"format":3')], "format 1 or 2"),
        ([*LINES[:3], "{", *LINES[3:]], "Line 4"),
        ([*LINES[:3], *LINES[4:]], "missing or repeated"),
        ([line.replace('"call_id":"', '"call_id":"x') for line in LINES], "no earlier reply"),
        ([line.replace('"scope":"', '"scope":"x') for line in LINES], "did not make"),
    ],
)
def test_a_damaged_log_is_refused_with_its_flaw(lines, words):
    with pytest.raises(jsonl.BadLog, match=words):
        jsonl.parse("".join(f"{line}\n" for line in lines).encode())


BODIES = st.dictionaries(st.sampled_from("abc"), st.none() | st.integers(0, 2) | st.lists(st.integers(0, 2)))


@settings(derandomize=True, deadline=None, database=None)
@given(BODIES, BODIES)
def test_a_splice_turns_any_body_into_any_other(old, new):
    assert splice.apply(old, splice.difference(old, new)) == new


def test_a_log_that_moves_on_from_an_unanswered_call_is_refused():
    events = [UserMessage(text="a"), Reply(seq=1, calls=(Call(name="add"),)), UserMessage(seq=2, text="b")]
    with pytest.raises(jsonl.BadLog, match="no result"):
        jsonl.parse(jsonl.dump([Header(), *events]).encode())
