"""A share link hides what came from its owner's files and memory."""

import io
import json
import threading

import pytest
from PIL import Image

from fakes.service import Say, call, say
from fakes.tools import add
from fakes.visitor import of_type
from glassloop.agent import Tool
from glassloop.agent.events import Limits
from glassloop.agent.page.render.redaction import HIDDEN
from glassloop.app import SAMPLES

SECRET = "quince-7741"


def diary() -> str:
    """Read the diary."""
    return f"The safe opens with {SECRET}. The salary is 52,340 euros. " + "More words. " * 600


PRIVATE = [Tool.of(diary, private=True), add]


def read_link(owner, conversation, **chosen):
    """Every byte that a stranger gets from the conversation's link."""
    response = owner.other().get(f"links/{owner.share(conversation, **chosen)}/events")
    return response.raise_for_status().text


def check_hidden(owner, conversation, secret=SECRET):
    """The default link hides the secret, although a link that includes private data shows it."""
    assert secret not in read_link(owner, conversation)
    assert secret in read_link(owner, conversation, private=True)


def test_a_recall_that_matched_nothing_shows_no_fact(serve, gemini):
    owner = serve(public=True, tools=[add])
    gemini.script(call("remember", fact=f"The code is {SECRET}"), say("Noted."))
    owner.ask()
    gemini.script(call("recall", query="bicycle"), call("add", a=1200, b=34), say("It is 1234."))
    conversation = owner.ask("Which bicycle?")
    check_hidden(owner, conversation)
    events = owner.other().follow(owner.share(conversation), "links")
    assert [event["seq"] for event in events] == [event["seq"] for event in owner.follow(conversation)]
    assert [result["output"] for result in of_type(events, "tool_result")] == [HIDDEN, 1234]
    first, *later = [json.dumps(request["splice"]) for request in of_type(events, "request")]
    assert "Which bicycle?" in first and all(HIDDEN in body for body in later)
    assert of_type(events, "review")[0]["marks"][0]["label"] == "From the add result"


def test_a_conversation_with_nothing_private_is_shown_whole(serve, gemini):
    owner = serve(public=True, tools=PRIVATE)
    gemini.script(call("add", a=1, b=2), say("3", thinking="Easy."))
    conversation = owner.ask()
    assert not owner.get(f"conversations/{conversation}/link").json()["holds_private"]
    assert owner.other().follow(owner.share(conversation), "links") == owner.follow(conversation)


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
    owner.upload("notes.txt", SECRET)
    gemini.script(call("write_file", path="notes.txt", content="New"))
    check_hidden(owner, owner.ask())


@pytest.mark.parametrize("review", [True, False])
def test_verdicts_stay_true_but_do_not_quote_a_hidden_source(serve, gemini, review):
    owner = serve(public=True, tools=PRIVATE)
    gemini.script(call("diary"), say("The salary is about 52,000 euros."))
    conversation = owner.ask(review=review)
    check_hidden(owner, conversation, "52,340")
    events = owner.other().follow(owner.share(conversation), "links")
    [mark] = of_type(events, "reply")[-1]["answer"]["marks"]
    assert (mark["text"], mark["verdict"], mark["found"]) == ("52,000", "matched", "")


def test_what_a_review_told_the_model_is_hidden(serve, gemini):
    owner = serve(public=True, tools=PRIVATE)
    gemini.script(call("diary"), say("The salary is 52,430 euros."), say("I would rather not say."))
    check_hidden(owner, owner.ask(), "52,340")


def test_attachments_and_cited_pages_are_hidden(serve, gemini):
    owner = serve(public=True)
    photo = io.BytesIO()
    Image.new("RGB", (40, 40), "red").save(photo, "png")
    owner.upload("passport.png", photo.getvalue())
    owner.upload("pay.csv", f"Name,{SECRET}\nAda,1\n")
    gemini.script(say("Seen."))
    conversation = owner.ask(attachments=["passport.png", "pay.csv"])
    for secret in (SECRET, "passport", "base64"):
        check_hidden(owner, conversation, secret)

    owner.upload("deal.pdf", (SAMPLES / "sample-agreement.pdf").read_bytes())

    lines = []

    def quote(_):
        passage = json.loads(gemini.results()[0])["passages"][0]["text"]
        lines.extend(sorted(passage.splitlines(), key=len))
        return say(f'It says "{lines[-1]}".')

    gemini.script(call("search_documents", query="liability", path="deal.pdf"), quote)
    conversation = owner.ask()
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
