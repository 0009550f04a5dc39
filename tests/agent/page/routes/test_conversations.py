"""Exporting, importing and deleting conversations."""

import io
import os
import threading

import docx
import pytest

from fakes.service import call, say, together
from fakes.tools import add
from glassloop.agent.events import Header, UserMessage
from glassloop.agent.log import jsonl


def test_a_copy_made_during_a_run_says_so(serve, gemini):
    begun = threading.Event()
    done = threading.Event()

    def wait() -> str:
        """Wait."""
        begun.set()
        return str(done.wait(30))

    visitor = serve(tools=[wait, add])
    gemini.script(together(call("add", a=1, b=2), call("wait")), say("Forked."), say("Original."))
    conversation = visitor.start()
    call_id = visitor.until(conversation, "tool_result")["call_id"]
    assert begun.wait(30)
    exports = [visitor.get(f"conversations/{conversation}/{kind}").text for kind in ("log", "page")]
    visitor.act(conversation, "fork", change="result", call_id=call_id, text="4")
    told = gemini.results()[1]
    done.set()
    for copy in (*exports, told):
        assert "copied while this call was running" in copy and "The program ended while" not in copy
    assert "still going" in jsonl.parse(exports[0].encode())[1][-1].detail
    assert visitor.follow(conversation)[-1]["reason"] == "answered"


def test_a_word_document_is_its_owners_alone_and_holds_no_key(serve, gemini):
    owner = serve(public=True)
    key = os.environ["GEMINI_API_KEY"]
    gemini.script(say(f"Your key is {key}."))
    conversation = owner.ask(f"Is {key} my key?")
    document = docx.Document(io.BytesIO(owner.get(f"conversations/{conversation}/docx").content))
    assert [each.text for each in document.paragraphs] == [
        "Is [key hidden] my key?",
        "Your key is [key hidden].",
    ]
    stranger = owner.other()
    assert stranger.get(f"conversations/{conversation}/docx").json()["kind"] == "gone"
    assert stranger.get(f"links/{owner.share(conversation)}/docx").status_code == 404


@pytest.mark.parametrize("public", [True, False])
def test_a_24_megabyte_export_can_be_imported(serve, public):
    visitor = serve(public=public)
    exported = jsonl.dump([Header(), *(UserMessage(seq=n, text="x" * 1_000_000) for n in range(24))]).encode()
    imported = visitor.post("import", content=exported).json()["id"]
    assert visitor.get(f"conversations/{imported}/log").content == exported
    assert visitor.post("ask", content=exported).status_code == 413


def test_what_is_gone_is_said_to_be_gone(serve, gemini):
    visitor = serve()
    gemini.always = say("Hello.")
    original = visitor.ask()
    fork = visitor.act(original, "fork", change="question", seq=0, text="Again")
    assert next(visitor.updates(fork))["parent_exists"]
    visitor.delete(f"conversations/{original}")
    assert not next(visitor.updates(fork))["parent_exists"]
    for conversation in (original, "not an id"):
        assert visitor.get(f"conversations/{conversation}/events").json()["kind"] == "gone"
        assert visitor.refused(conversation=conversation)["kind"] == "gone"
