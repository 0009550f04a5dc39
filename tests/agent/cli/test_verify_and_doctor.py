"""`verify` and `doctor`."""

import json
import zipfile

import docx
import pytest

from fakes.paths import STORED_LOGS
from fakes.service import Say, call, say, together
from glassloop.agent.providers import local
from glassloop.agent.providers.vendors import EMBEDDED_SPEC

MINE = ("--tools", "mine.py")


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def sent(glassloop, gemini, folder, home):
    """A conversation's file, with a sum, a reading and a call of unknown effect."""
    (folder / "my notes" / "rent.txt").write_text("Rent: 950")
    sum_ = call("math_solver", operation="evaluate", expression="17*23")
    gemini.script(together(sum_, call("read_file", path="rent.txt"), call("add", a=1, b=1)), say("Done."))
    asked = glassloop("ask", "Go.", *MINE, "--files", "my notes")
    return home / "conversations" / f"{asked.id}.jsonl"


def test_verify_runs_what_it_can_with_no_key_and_writes_nothing(glassloop, sent, home, monkeypatch):
    monkeypatch.delenv("GEMINI_API_KEY")
    before = contents(home)
    ran = glassloop("verify", sent, *MINE, "--files", "my notes")
    assert (ran.code, ran.out.splitlines()[-1]) == (0, "2 hold, 0 differ, 1 skipped.")
    assert contents(home) == before and "printed by the tool" not in ran.err


def test_verify_finds_a_forged_result_and_a_changed_file(glassloop, sent, folder):
    sent.write_text(sent.read_text("utf-8").replace('"result":"391"', '"result":"392"'), "utf-8")
    (folder / "my notes" / "rent.txt").write_text("Rent: 590")
    ran = glassloop("verify", sent, "--files", "my notes")
    assert ran.code == 1 and "'392', but it is now '391'" in ran.out and "Rent: 590" in ran.out


def test_verify_finds_evidence_that_the_result_does_not_have(glassloop, sent):
    lines = [json.loads(line) for line in sent.read_text("utf-8").splitlines()]
    [result] = [line for line in lines if line["type"] == "tool_result" and "391" in str(line["output"])]
    result["description"]["sources"][0]["text"] = ["392"]
    sent.write_text("".join(json.dumps(line) + "\n" for line in lines), "utf-8")
    ran = glassloop("verify", sent)
    assert ran.code == 1 and "offers '392' as evidence" in ran.out


def test_verify_compares_the_fields_that_two_versions_of_a_tool_share(glassloop, sent):
    sent.write_text(
        sent.read_text("utf-8").replace('"result":"391"', '"result":"391","dropped_since":1'), "utf-8"
    )
    ran = glassloop("verify", sent)
    assert (ran.code, ran.out.splitlines()[-1]) == (0, "1 hold, 0 differ, 2 skipped.")


def test_verify_and_show_take_an_exported_page(glassloop, sent, folder):
    page = folder / "run.html"
    assert glassloop("show", sent, "--html", page).code == 0
    assert glassloop("show", page).out == glassloop("show", sent).out
    assert glassloop("show", page, "--docx", page).code == 2
    assert glassloop("show", page, "--docx", "run.docx").code == 0
    assert [each.text for each in docx.Document("run.docx").paragraphs] == [
        "Go.",
        "Done.",
        "Read all of rent.txt",
    ]
    ran = glassloop("verify", page, "--files", "my notes")
    assert (ran.code, ran.out.splitlines()[-1]) == (0, "2 hold, 0 differ, 1 skipped.")
    page.write_text(page.read_text("utf-8").replace('"result": "391"', '"result": "392"'), "utf-8")
    assert glassloop("verify", page).code == 1


def test_a_page_holds_the_reading_of_an_attachment(glassloop, gemini, folder):
    (folder / "rent.txt").write_text("The rent is 950 a month.")
    gemini.script(say("The rent is 950 a month."))
    conversation = glassloop("ask", "Rent?", "--attach", "rent.txt").id
    glassloop("show", conversation, "--html", "run.html", "--docx", "run.docx")
    assert glassloop("verify", "run.html").out.splitlines()[-1] == "1 hold, 0 differ, 0 skipped."
    assert b"rent.txt" in zipfile.ZipFile("run.docx").read("word/footnotes.xml")


def test_verify_takes_a_page_of_an_earlier_version(glassloop, folder):
    page = STORED_LOGS / "page-without-log-fields.html"
    (folder / "my notes" / "rent.txt").write_text("Rent: 950")
    ran = glassloop("verify", page, "--files", "my notes")
    assert (ran.code, ran.out.splitlines()[-1]) == (0, "2 hold, 0 differ, 0 skipped.")
    (folder / "my notes" / "rent.txt").write_text("Rent: 590")
    assert glassloop("verify", page, "--files", "my notes").code == 1


@pytest.mark.parametrize("steps", [[], [call("add", a=1, b=1)]])
def test_verify_says_when_nothing_could_be_checked(glassloop, gemini, steps):
    gemini.script(*steps, say("Done."))
    ran = glassloop("verify", glassloop("ask", "Go.", *MINE).id)
    assert ran.code == 3 and "Nothing was checked" in ran.out and "hold" not in ran.out


def test_verify_skips_a_file_that_is_not_here(glassloop, sent):
    ran = glassloop("verify", sent)
    assert (ran.code, ran.out.splitlines()[-1]) == (0, "1 hold, 0 differ, 2 skipped.")


def test_doctor_makes_a_real_round_trip_with_the_tools_that_the_options_give(glassloop, service, home):
    service.script(call("math_solver", operation="evaluate", expression="45678*12345"), say("563894910"))
    ran = glassloop("doctor", *MINE, "--model", service.spec)
    assert (ran.code, [line.split()[0] for line in ran.out.splitlines()]) == (0, ["ok"] * 6)
    assert contents(home) == {}


def test_doctor_says_what_to_do_and_prints_no_key(glassloop, gemini, folder, monkeypatch):
    monkeypatch.setenv("GLASSLOOP_HOME", str(folder / "mine.py" / "home"))
    gemini.script(gemini.error(400, f"Bad: {gemini.environment()['GEMINI_API_KEY']}"))
    ran = glassloop("doctor", *MINE)
    assert ran.code == 1 and ran.out.count("FAILED") == 2 and "set GLASSLOOP_HOME" in ran.out
    assert gemini.environment()["GEMINI_API_KEY"] not in ran.out + ran.err


@pytest.mark.parametrize(("free", "code"), [(9e9, 0), (1e9, 1)])
def test_doctor_weighs_the_embedded_model_and_downloads_nothing(glassloop, folder, monkeypatch, free, code):
    monkeypatch.setattr(local.memory, "free_bytes", lambda: free)
    monkeypatch.setattr(local, "is_downloaded", lambda _: False)
    ran = glassloop("doctor", *MINE, "--model", EMBEDDED_SPEC)
    assert ran.code == code and f"{free / 1e9} GB is free" in ran.out
    assert "untried  model" in ran.out


def test_words_beside_a_call_are_part_of_the_output(glassloop, gemini):
    gemini.script(Say("Paris is the capital.", [("add", {"a": 1, "b": 1})]), say("And the sum is 2."))
    assert glassloop("ask", "Two things.", *MINE).out == "Paris is the capital.\n\nAnd the sum is 2.\n"


@pytest.mark.parametrize("off", [("--no-review",), ()])
def test_the_review_can_be_switched_off(glassloop, gemini, monkeypatch, off):
    monkeypatch.setenv("GLASSLOOP_REVIEW", "1" if off else "0")
    gemini.script(call("add", a=45678, b=12345), say("It is 58,032."))
    assert "MISMATCH" in glassloop("ask", "Add.", *MINE, *off).err


def test_attach_hands_a_file_to_the_model(glassloop, gemini, folder):
    (folder / "lease.txt").write_text("Rent: 950")
    gemini.script(call("read_file", path="lease.txt"), say("950"))
    assert glassloop("ask", "What is the rent?", "--attach", "lease.txt").out == "950\n"
    assert "Attached: lease.txt" in str(gemini.requests[0]) and "950" in gemini.results()[0]
