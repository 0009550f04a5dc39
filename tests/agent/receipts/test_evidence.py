"""What counts as evidence for an answer, through the real loop."""

import pytest
from PIL import Image

from fakes.service import call, say, together
from glassloop.agent import Agent, Tool, history
from glassloop.agent.delegate import Specialist
from glassloop.agent.events import Call, Reply, ToolResult, UserMessage
from glassloop.agent.receipts import evidence
from glassloop.agent.rerun import fork
from glassloop.tools.files.tools import Files
from glassloop.tools.maths import description as maths
from glassloop.tools.traits import traits

HITS = [
    {
        "title": "Census",
        "link": "https://stats.example.org/city/census-report",
        "snippet": "2,847,316 people",
    },
    {"title": "Wiki", "link": "https://wiki.example.org/Averly_(city)", "snippet": "A port."},
    {"title": "Shop", "link": "https://shop.example.org/", "snippet": "Hats."},
]


@traits(describe=maths.describe)
def multiply(a: int, b: int):
    return {"result": str(a * b), "read_as": f"{a}*{b}", "check": "checked", "note": "To 15 digits."}


@traits(describe=maths.describe)
def divide(expression: str):
    return {"result": expression, "decimal": "3.14159292", "read_as": expression}


def describe_hits(found):
    return {
        "sources": [
            hit | {"name": "a hit", "text": hit["snippet"], "snippet": True} for hit in found["results"]
        ]
    }


@traits(describe=describe_hits)
def search(query: str):
    return {"engine": "fake", "results": HITS}


@traits(describe=lambda page: {"sources": [page | {"name": "example.org"}]})
def fetch(url: str):
    return {"link": "https://example.org/long", "title": "Long", "text": "word " * 190_000 + "Total: 88,412."}


def echo(text: str):
    return {"said": text, "line": f"You sent {text}, which is 4471 long."}


def refuse(text: str):
    raise ValueError("The limit is 55,123.")


TOOLS = [multiply, divide, search, fetch, echo, refuse]


@pytest.fixture
def ask(gemini):
    async def ask(*turns, question="Go on.", log=None, **options):
        gemini.script(*turns)
        return (await Agent(gemini.spec, TOOLS, **options).ask(question, log)).log

    return ask


def receipts(log):
    return evidence(log.events, history.best_answer(log.scoped(None)))


def verdicts(log):
    return {mark.text: mark.verdict for mark in receipts(log).marks}


def first_result(log):
    return history.of_type(ToolResult, log.events)[0]


async def test_a_miscopy_points_to_the_call_and_its_value(ask):
    log = await ask(call("multiply", a=12345, b=45678), say("12,345 gives 563,793,510."), question="12345?")
    given, miscopy = receipts(log).marks
    assert (given.verdict, given.call_id, given.label) == ("matched", None, "From your message")
    assert (miscopy.call_id, miscopy.found) == (first_result(log).call_id, "563894910")
    assert miscopy.label == "Differs from the maths result, which has 563894910"
    (maths,) = receipts(log).maths
    assert (maths.read_as, maths.result, maths.check) == (
        "12345*45678",
        "563894910",
        "differs from the answer",
    )


async def test_the_models_own_arguments_are_not_evidence_even_when_a_tool_repeats_them(ask):
    calls = together(call("multiply", a=7319, b=62), call("echo", text="90,817"), call("refuse", text="x"))
    log = await ask(calls, say("7319, 15, 90,817, 55,123 and 4471"))
    assert [text for text, verdict in verdicts(log).items() if verdict != "unsourced"] == ["4471"]


async def test_a_maths_result_that_repeats_its_input_still_vouches_for_its_decimal(ask):
    log = await ask(call("divide", expression="355/113"), say("355 gives 3.1416"))
    assert verdicts(log) == {"355": "unsourced", "3.1416": "matched"}


async def test_an_earlier_answer_is_not_evidence_but_an_earlier_result_is(ask):
    log = await ask(call("multiply", a=123, b=456), say("56,088, or maybe 91,234."))
    await ask(call("search", query="x"), say("56,088 and 91,234"), log=log)
    assert verdicts(log) == {"56,088": "matched", "91,234": "unsourced"}
    assert receipts(log).maths == ()


async def test_a_later_result_is_not_evidence_for_an_earlier_answer(ask):
    log = await ask(call("search", query="x"), say("56,088"))
    first = history.best_answer(log.events)
    await ask(call("multiply", a=123, b=456), say("56,088"), log=log)
    assert verdicts(log) == {"56,088": "matched"}
    assert [mark.verdict for mark in evidence(log.events, first).marks] == ["unsourced"]


async def test_a_turn_without_tools_flags_nothing(ask):
    log = await ask(say("Of 4,500, about 1,234. See https://example.org/a"), question="I have 4500.")
    assert verdicts(log) == {"4,500": "matched"}


async def test_a_specialists_results_are_evidence_but_its_task_and_report_are_not(ask):
    team = [Specialist("sums", "Does sums.", "Do sums.", [multiply])]
    log = await ask(
        call("delegate", specialist="sums", task="Start from 77,001."),
        call("multiply", a=123, b=456),
        say("It is 56,088, or 31,415."),
        say("56,088 and 31,415 and 77,001"),
        specialists=team,
    )
    assert verdicts(log) == {"56,088": "matched", "31,415": "unsourced", "77,001": "unsourced"}
    assert first_result(log).scope
    assert receipts(log).marks[0].call_id == first_result(log).call_id


async def test_links_match_despite_their_dress_and_a_mangled_one_is_a_near_miss(ask):
    answer = (
        "See [it](http://www.wiki.example.org/Averly_%28city%29#top), "
        "https://stats.example.org/city/census-reports and <https://other.example.org/12345>."
    )
    marks = receipts(await ask(call("search", query="x"), say(answer))).marks
    assert [(mark.kind, mark.verdict, mark.found) for mark in marks] == [
        ("link", "matched", HITS[1]["link"]),
        ("link", "near_miss", HITS[0]["link"]),
        ("link", "unsourced", ""),
    ]


async def test_the_pages_used_are_those_opened_or_drawn_on(ask):
    log = await ask(call("search", query="x"), call("fetch", url="example.org"), say("2.8 million"))
    assert [page.title for page in receipts(log).pages] == ["Long", "Census"]
    await ask(call("search", query="x"), say("It is a port."), log=log)
    assert [page.title for page in receipts(log).pages] == ["Census", "Wiki", "Shop"]


async def test_what_was_cut_off_before_the_model_saw_it_is_not_evidence(ask):
    log = await ask(call("fetch", url="example.org"), say("88,412"))
    assert verdicts(log) == {"88,412": "unsourced"}


async def test_what_the_model_read_further_on_is_credited_to_the_first_call(ask):
    log = await ask(call("fetch", url="example.org"), say("Shall I read on?"))
    page = first_result(log).call_id
    await ask(call("read_more", call_id=page, start=949_000), say("About 88,400."), log=log)
    (mark,) = receipts(log).marks
    assert mark.call_id == page and mark.label.startswith("Rounded from 88,412 in example.org")


async def test_a_figure_from_an_edited_result_says_so_and_leaves_the_parent_alone(ask, gemini):
    log = await ask(call("multiply", a=123, b=456), say("56,088"))
    before = receipts(log)
    forked = fork.with_result(log, first_result(log).call_id, "70,707")
    gemini.script(say("70,707, not 56,088"))
    await Agent(gemini.spec, TOOLS).resume(forked)
    edited, old = receipts(forked).marks
    assert (edited.verdict, edited.edited, old.verdict) == ("matched", True, "unsourced")
    assert "(edited)" in edited.label
    assert receipts(log) == before


async def test_two_lists_that_begin_alike_keep_their_own_evidence(ask):
    log = await ask(call("multiply", a=123, b=456), say("56,088"))
    result, answer = first_result(log), history.best_answer(log.events)
    changed = [
        e.model_copy(update={"output": "none", "description": {}}) if e is result else e for e in log.events
    ]
    found = [evidence(events, answer).marks[0].verdict for events in (log.events, changed, log.events)]
    assert found == ["matched", "unsourced", "matched"]


def test_an_answer_with_nothing_before_it_has_no_receipts():
    assert evidence([], Reply(text="42,000")).marks == ()


async def test_a_follow_up_with_no_call_is_checked_as_a_first_answer_is(ask):
    log = await ask(call("multiply", a=12345, b=45678), say("563,894,910"))
    await ask(say("It was 563,849,910, and 71,226 besides."), log=log)
    assert verdicts(log) == {"563,849,910": "near_miss", "71,226": "unsourced"}


async def test_a_file_that_the_model_wrote_is_not_evidence(gemini, tmp_path):
    files = Files(tmp_path)
    tools = [Tool.of(files.write_file, gated=False), files.read_file]
    gemini.script(
        call("write_file", path="notes.txt", content="The rent is $1,275.50 a month."),
        call("read_file", path="notes.txt"),
        say("The rent is $1,275.50 a month."),
    )
    log = (await Agent(gemini.spec, tools).ask("What is the rent?")).log
    assert "1,275.50" in gemini.results()[-1]
    assert verdicts(log) == {"1,275.50": "unsourced"}


async def test_a_photo_does_not_switch_off_the_other_checks(gemini, tmp_path):
    Image.new("RGB", (40, 40), "teal").save(photo := tmp_path / "bill.png")
    gemini.script(call("multiply", a=12345, b=45678), say("It is 563,849,910. The bill says $84.20."))
    log = (await Agent(gemini.spec, TOOLS).ask("Go on.", attachments=[photo])).log
    marks = receipts(log).marks
    assert [(mark.verdict, mark.from_picture) for mark in marks] == [
        ("near_miss", False),
        ("unsourced", True),
    ]


def test_a_result_far_back_in_a_long_conversation_counts_only_if_it_is_cited():
    events = []
    for output in [563894910, "word " * 130_000]:
        look = Call(name="look")
        result = ToolResult(call_id=look.id, status="ok", output=output)
        events += [UserMessage(text="?"), Reply(calls=(look,)), result]
    events.append(UserMessage(text="?"))
    for text, verdict in [("563,894,910[^1]", "matched"), ("563,894,910", "unsourced")]:
        assert [mark.verdict for mark in evidence(events, Reply(seq=7, text=text)).marks] == [verdict]


@pytest.mark.parametrize("power", ["250^2", "250<sup>2</sup>", "250²", "2^250", "2<sup>250</sup>"])
def test_a_source_does_not_confirm_the_base_or_the_exponent_of_a_power(power):
    look = Call(name="look")
    result = ToolResult(call_id=look.id, status="ok", output="The shop sold 250 units.")
    events = [UserMessage(text="?"), Reply(calls=(look,)), result]

    def verdicts(text):
        return [mark.verdict for mark in evidence(events, Reply(seq=3, text=text)).marks]

    assert verdicts("The shop sold 250 units.") == ["matched"]
    assert "matched" not in verdicts(f"The shop sold {power} units.")
