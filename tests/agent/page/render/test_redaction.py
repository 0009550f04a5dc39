"""A share link hides what came from its owner's files, memory, notes and system prompt."""

import io
import json
import random
import threading

import pytest
from PIL import Image

from fakes.service import Say, call, say, together
from fakes.tools import add
from fakes.visitor import of_type
from glassloop.agent import Tool
from glassloop.agent.events import Limits
from glassloop.agent.page.render.link_fields import HIDDEN
from glassloop.agent.prompt import SYSTEM
from glassloop.app import SAMPLES

SECRET = "quince-7741"


def diary() -> str:
    """Read the diary."""
    return f"The safe opens with {SECRET}. The salary is 52,340 euros. " + "More words. " * 600


PRIVATE = [Tool.of(diary, private=True), Tool.of(add, shareable=True)]


def read_link(owner, conversation, **chosen):
    """Every byte that a stranger gets from the conversation's link."""
    response = owner.other().get(f"links/{owner.share(conversation, **chosen)}/events")
    return response.raise_for_status().text


def check_hidden(owner, conversation, secret=SECRET):
    """The default link hides the secret, although a link that includes private data shows it."""
    assert secret not in read_link(owner, conversation)
    assert secret in read_link(owner, conversation, private=True)


class Secrets(dict):
    """Gives a different random word for each place that it is asked about."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def __missing__(self, place):
        self[place] = "".join(self.random.choices("bcdfghjklmnpqrstvwxz", k=12))
        return self[place]

    def found_in(self, text):
        return {place for place, secret in self.items() if secret in text}


def begin_with_a_system_prompt(owner, gemini, secrets):
    gemini.script(say("Hello.", thinking=secrets["thinking about the prompt"]))
    return owner.ask(system=f"{SYSTEM}\n{secrets['system prompt']}")


def begin_by_remembering(owner, gemini, secrets):
    arguments = {"reasoning": secrets["first reasoning"], "fact": secrets["fact"]}
    first = Say(secrets["first remark"], [("remember", arguments)], thinking=secrets["first thinking"])
    gemini.script(first, say("Noted."))
    return owner.ask()


def begin_by_writing(owner, gemini, secrets):
    gemini.script(call("write_file", path=f"{secrets['path']}.txt", content=secrets["file"]), say("Written."))
    return owner.decide(owner.ask(), True)


def begin_with_the_files_specialist(owner, gemini, secrets):
    file_id = owner.upload("other.txt", "The specialist is offered only when there are files.")
    task = call("delegate", specialist="files", task=secrets["first task"])
    gemini.script(task, say(secrets["first report"]), say("Done."))
    return owner.ask(attachments=[file_id])


def begin_by_denying(owner, gemini, secrets):
    gemini.script(call("add", a=1, b=2), say("Very well."))
    return owner.decide(owner.ask(gated=["add"]), False, note=secrets["first note"])


def begin_with_an_attachment(owner, gemini, secrets):
    name = f"{secrets['attachment name']}.csv"
    file_id = owner.upload(name, f"Name,{secrets['attachment note']}\nAda,1\n")
    gemini.script(say("Seen."))
    return owner.ask(attachments=[file_id])


def begin_with_an_unmarked_tool(owner, gemini, secrets):
    gemini.script(call("echo", text=secrets["own tool"]), say("Done."))
    return owner.ask()


def begin_by_editing(change):
    def begin(owner, gemini, secrets):
        gemini.script(call("add", a=1, b=2), say("Three."), say("Changed."))
        parent = owner.ask()
        call_id = owner.until(parent, "tool_result")["call_id"]
        text = json.dumps({"a": secrets["edit"]})
        return owner.act(parent, "fork", change=change, call_id=call_id, text=text)

    return begin


BEGINNINGS = {
    "system prompt": begin_with_a_system_prompt,
    "remember": begin_by_remembering,
    "write": begin_by_writing,
    "files specialist": begin_with_the_files_specialist,
    "deny": begin_by_denying,
    "attachment": begin_with_an_attachment,
    "unmarked tool": begin_with_an_unmarked_tool,
    "edited result": begin_by_editing("result"),
    "edited arguments": begin_by_editing("arguments"),
}


def echo(text: str) -> str:
    """Return the text."""
    return text


def lookup(query: str) -> dict:
    """Look something up in public."""
    return {"asked": query, "link": f"https://example.org/{query}"}


def repeat_secrets_everywhere(owner, gemini, conversation, secrets):
    """Go on with a model that writes a secret wherever it can, apart from its answers."""
    search = ("lookup", {"reasoning": secrets["reasoning"], "query": secrets["later call"]})
    gemini.script(
        gemini.error(503, secrets["retried error"]),
        Say(secrets["remark"], [search], thinking=secrets["thinking"]),
        together(call(secrets["made-up tool"]), call("add", **{secrets["argument name"]: 1})),
        call("delegate", specialist="maths", task=secrets["task"]),
        say(secrets["report"], thinking=secrets["specialist's thinking"]),
        call("write_file", path="copy.txt", content=secrets["preview"]),
        gemini.error(400, secrets["last error"]),
    )
    owner.ask("Go on", conversation=conversation)
    owner.decide(conversation, False, note=secrets["note"])
    gemini.script(say("That is all."))
    owner.act(conversation, "resume")


@pytest.mark.parametrize("beginning", BEGINNINGS)
def test_no_planted_secret_reaches_the_reader(serve, gemini, beginning):
    owner = serve(public=True, tools=[*PRIVATE, echo, Tool.of(lookup, shareable=True)])
    secrets = Secrets(seed=beginning)
    conversation = BEGINNINGS[beginning](owner, gemini, secrets)
    repeat_secrets_everywhere(owner, gemini, conversation, secrets)

    assert secrets.found_in(read_link(owner, conversation, private=True)) == set(secrets)
    shown = read_link(owner, conversation)
    assert secrets.found_in(shown) == set()
    assert "Go on" in shown and "That is all." in shown

    link, reader = owner.share(conversation), owner.other()
    events = owner.follow(conversation)
    assert [event["type"] for event in reader.follow(link, "links")] == [event["type"] for event in events]
    for start in range(0, len(events), 5):  # as after a lost connection
        assert secrets.found_in(reader.get(f"links/{link}/events", params={"start": start}).text) == set()


def test_a_link_opens_no_other_route(serve, gemini):
    owner = serve(public=True)
    secrets = Secrets(seed=0)
    conversation = begin_by_writing(owner, gemini, secrets)
    link, reader = owner.share(conversation), owner.other()
    call_id = owner.until(conversation, "tool_result")["call_id"]
    for route in ("events", "log", "page", f"calls/{call_id}/file"):
        assert secrets["file"] in owner.get(f"conversations/{conversation}/{route}").text
        for name in (conversation, link):
            assert reader.get(f"conversations/{name}/{route}").status_code == 400
    for name in (conversation, link):
        refusal = reader.refused(f"conversations/{name}/fork", change="question", seq=0, text="Again")
        assert "no such conversation" in refusal["error"]
        assert "no such conversation" in reader.refused(conversation=name)["error"]


def test_an_imported_conversation_is_hidden_by_a_server_without_its_tools(serve, gemini):
    first_owner = serve(public=True, tools=[echo])
    gemini.script(call("echo", text=SECRET), say("Done."))
    log = first_owner.get(f"conversations/{first_owner.ask()}/log").content
    owner = serve(public=True).other("C")
    owner.other = first_owner.other
    check_hidden(owner, owner.post("import", content=log).json()["id"])


def test_the_work_before_the_first_private_step_is_shown(serve, gemini):
    owner = serve(public=True, tools=PRIVATE)
    gemini.script(call("add", a=1200, b=34), call("diary"), call("add", a=52340, b=1), say("It is 1234."))
    events = owner.other().follow(owner.share(owner.ask()), "links")
    assert [result["output"] for result in of_type(events, "tool_result")] == [1234, HIDDEN, HIDDEN]
    calls = [each for reply in of_type(events, "reply") for each in reply["calls"]]
    assert [each["name"] for each in calls] == ["add", "diary", "add"]
    assert calls[0]["arguments"]["a"] == 1200 and "52340" not in json.dumps(calls)


@pytest.mark.parametrize("wrapper", ["", "react:"])
def test_the_built_in_prompt_is_not_private_but_is_not_shown(serve, service, wrapper):
    owner = serve(tools=PRIVATE)
    service.script(say("Final Answer: Hello."))
    conversation = owner.ask(model=wrapper + service.spec)
    assert not owner.get(f"conversations/{conversation}/link").json()["holds_private"]
    check_hidden(owner, conversation, "You are glassloop")


def test_encrypted_reasoning_is_not_shown(serve, openai_responses):
    owner = serve(tools=PRIVATE)
    openai_responses.script(call("add", a=2, b=3), say("5"))
    conversation = owner.ask(model=openai_responses.spec)
    reasoning = openai_responses.requests[1]["input"][1]
    assert reasoning["encrypted_content"] not in read_link(owner, conversation)


def test_with_nothing_private_all_but_the_requests_is_shown(serve, gemini):
    owner = serve(public=True, tools=PRIVATE)
    gemini.script(
        call("delegate", specialist="maths", task="Find the day"),
        say("Monday."),
        call("add", a=1200, b=34),
        say("It is 1234.", thinking="Easy."),
    )
    conversation = owner.ask()
    shown = owner.other().follow(owner.share(conversation), "links")
    for event, original in zip(shown, owner.follow(conversation), strict=True):
        if event["type"] == "request":
            original["splice"] = {"body": {"value": HIDDEN}}
        for each in original.get("calls", []):
            each["vendor_id"] = None
        assert event == original


@pytest.mark.parametrize(
    "system", [f"{SECRET}\n{SYSTEM}", f"{SYSTEM} {SECRET}", SECRET.ljust(len(SYSTEM), "x")]
)
def test_a_system_prompt_that_is_changed_later_is_private(serve, gemini, system):
    owner = serve(public=True)
    gemini.script(say("Hello.", thinking="A greeting."), say("Yes.", thinking=SECRET))
    conversation = owner.ask("And?", conversation=owner.ask(), system=system)
    check_hidden(owner, conversation)
    assert "A greeting." in read_link(owner, conversation)


def test_no_copy_of_a_private_result_is_shown(serve, gemini):
    owner = serve(public=True, tools=PRIVATE)
    gemini.script(call("diary"), say("Read.", thinking=f"So it is {SECRET}"))
    conversation = owner.ask()
    call_id = owner.until(conversation, "tool_result")["call_id"]
    gemini.script(
        call("read_more", call_id=call_id, start=0),
        call("delegate", specialist="maths", task=f"Count the letters of {SECRET}"),
        say(f"{SECRET} has six."),
        call("write_file", path="copy.txt", content=SECRET),
        gemini.error(400, f"Invalid text: {SECRET}"),
    )
    owner.decide(owner.ask("Copy it", conversation=conversation), True)
    check_hidden(owner, conversation)
    gemini.script(say("Done."))
    fork = owner.act(conversation, "fork", change="result", call_id=call_id, text=f"Still {SECRET}")
    check_hidden(owner, fork)


def test_a_summary_is_hidden(serve, gemini):
    owner = serve(public=True, tools=PRIVATE, limits=Limits(context_tokens=100))
    gemini.script(call("diary"), say("Read."), say(f"Notes: {SECRET}"), say("Yes."))
    conversation = owner.ask("And?", conversation=owner.ask())
    assert of_type(owner.follow(conversation), "summary")
    check_hidden(owner, conversation)


def test_the_diff_of_a_file_that_was_never_read_is_hidden(serve, gemini):
    owner = serve(public=True)
    notes = owner.upload("notes.txt", SECRET)
    gemini.script(call("write_file", path="notes.txt", content="New"))
    check_hidden(owner, owner.ask(attachments=[notes]))


@pytest.mark.parametrize("review", [True, False])
def test_verdicts_stay_true_but_do_not_quote_a_hidden_source(serve, gemini, review):
    owner = serve(public=True, tools=PRIVATE)
    gemini.script(call("diary"), say("The salary is about 52,000 euros."))
    conversation = owner.ask(review=review)
    check_hidden(owner, conversation, "52,340")
    events = owner.other().follow(owner.share(conversation), "links")
    [mark] = of_type(events, "reply")[-1]["answer"]["marks"]
    assert (mark["text"], mark["verdict"], mark["found"]) == ("52,000", "matched", "")


def test_a_mark_keeps_its_warning_about_a_figure_with_no_source(serve, gemini):
    owner = serve(public=True, tools=PRIVATE)
    total = call("math_solver", operation="evaluate", expression="52340 + 77123")
    gemini.script(call("diary"), total, say("The total is 129,463."))
    conversation = owner.ask()
    check_hidden(owner, conversation, "77123")
    [mark] = of_type(owner.other().follow(owner.share(conversation), "links"), "review")[0]["marks"]
    assert mark["rests_on"] == ["a hidden figure"] and "with no source" in mark["label"]


def test_what_a_review_told_the_model_is_hidden(serve, gemini):
    owner = serve(public=True, tools=PRIVATE)
    gemini.script(call("diary"), say("The salary is 52,430 euros."), say("I would rather not say."))
    check_hidden(owner, owner.ask(), "52,340")


def test_attachments_and_cited_pages_are_hidden(serve, gemini):
    owner = serve(public=True)
    photo = io.BytesIO()
    Image.new("RGB", (40, 40), "red").save(photo, "png")
    files = [
        owner.upload("passport.png", photo.getvalue()),
        owner.upload("pay.csv", f"Name,{SECRET}\nAda,1\n"),
    ]
    gemini.script(say("Seen."))
    conversation = owner.ask(attachments=files)
    for secret in (SECRET, "passport", "base64"):
        check_hidden(owner, conversation, secret)

    deal = owner.upload("deal.pdf", (SAMPLES / "sample-agreement.pdf").read_bytes())

    lines = []

    def quote(_):
        passage = json.loads(gemini.results()[0])["passages"][0]["text"]
        lines.extend(sorted(passage.splitlines(), key=len))
        return say(f'It says "{lines[-1]}".')

    gemini.script(call("search_documents", query="liability", path="deal.pdf"), quote)
    conversation = owner.ask(attachments=[deal])
    check_hidden(owner, conversation, lines[-2])
    assert "base64" not in read_link(owner, conversation)


def test_thinking_is_hidden_while_it_streams(serve, gemini):
    owner = serve(public=True, tools=PRIVATE)
    hold = threading.Event()
    gemini.script(call("diary"), Say("Read.", thinking=SECRET, hold=hold))
    conversation = owner.start()
    next(update for update in owner.updates(conversation) if SECRET in json.dumps(update["drafts"]))
    updates = owner.other().updates(owner.share(conversation), "links")
    first = next(updates)
    hold.set()
    assert first["drafts"] and SECRET not in json.dumps([first, *updates])


def test_a_reader_gets_no_more_private_results_once_the_owner_hides_them(serve, gemini):
    owner = serve(public=True, tools=PRIVATE)
    hold = threading.Event()
    gemini.script(Say("Looking.", calls=[("diary", {})], hold=hold), say("Read."))
    conversation = owner.start()
    link = owner.share(conversation, private=True)
    updates = owner.other().updates(link, "links")
    assert next(updates)["private"]
    assert owner.share(conversation) == link
    hold.set()
    assert SECRET not in json.dumps(list(updates))
    owner.follow(conversation)
