"""Each command as a user types it."""

import json
import re
import shlex

import pytest

from fakes.service import Say, call, say
from glassloop.agent import Log
from glassloop.agent.page.storage.names import write_name

MINE = ("--tools", "mine.py")
WRITE = call("write_file", path="a.txt", content="new\n")


@pytest.fixture
def asked(glassloop, gemini):
    gemini.script(
        gemini.error(503), call("add", a=45678, b=12345, reasoning="A sum."), *[say("It is 58,032.")] * 2
    )
    return glassloop("ask", "45678 + 12345?", *MINE)


def test_the_answer_alone_is_on_stdout_and_the_trace_on_stderr(asked):
    assert (asked.code, asked.out) == (0, "It is 58,032.\n")
    for shown in ("503", "A sum.", 'add {"a": 45678, "b": 12345}', "printed by the tool"):
        assert shown in asked.err
    assert re.search("MISMATCH +58,032.*58023", asked.err)


def test_continue_follows_up_and_json_prints_the_whole_log(glassloop, gemini, asked, home):
    gemini.script(say("Yes."))
    ran = glassloop("ask", "Sure?", "--continue", asked.id, "--json")
    assert (ran.code, ran.out) == (0, (home / "conversations" / f"{asked.id}.jsonl").read_text("utf-8"))
    assert (ran.lines[0]["type"], gemini.results()) == ("conversation", ["58023"])


def test_a_limit_exits_1_with_the_best_answer_and_continue_resumes_on_the_same_model(glassloop, openai):
    openai.script(call("add", a=1, b=1), say("So far, 2."), say("2"))
    ran = glassloop("ask", "Sum?", *MINE, "--max-steps", 1, "--model", openai.spec)
    assert (ran.code, ran.out) == (1, "So far, 2.\n") and "incomplete" in ran.err
    assert glassloop("ask", "--continue", ran.id).out == "2\n"


def test_a_continued_conversation_keeps_the_default_fallback(glassloop, gemini, asked):
    gemini.script(gemini.daily_quota(), say("Yes."))
    assert "Moving to gemini:" in glassloop("ask", "Sure?", "--continue", asked.id).err


def test_a_service_fault_exits_1_with_a_sentence(glassloop, gemini):
    gemini.script(gemini.bad_key())
    ran = glassloop("ask", "Hi")
    assert (ran.code, ran.out) == (1, "") and "key" in ran.err


def test_show_prints_the_trace_and_each_request_as_sent(glassloop, gemini, asked, home):
    shown = glassloop("show", asked.id)
    assert re.search("answer +It is 58,032", shown.out) and "MISMATCH" in shown.out
    assert glassloop("show", home / "conversations" / f"{asked.id}.jsonl").out == shown.out
    assert [
        json.loads(glassloop("show", asked.id, "--request", n).out) for n in (1, 2, 3)
    ] == gemini.requests[1:]
    assert glassloop("show", asked.id, "--request", 4).code == 2


@pytest.mark.parametrize(
    ("edit", "told"), [(("--result", "7"), "7"), (("--arguments", '{"a":1,"b":1}'), "2")]
)
def test_fork_runs_again_from_a_changed_call(glassloop, gemini, asked, edit, told):
    before = glassloop("show", asked.id).out
    gemini.script(say("Changed."))
    ran = glassloop("fork", asked.id, "--call", re.search(r"call_\w+", asked.err)[0], *edit, *MINE)
    assert (ran.code, ran.out, gemini.results()) == (0, "Changed.\n", [told])
    assert "not undone" in ran.err and glassloop("show", asked.id).out == before
    forked = glassloop("show", ran.id).out
    assert "(edited)" in forked and f"of {asked.id}" in forked


def test_tool_answers_each_line_with_no_model(glassloop):
    ran = glassloop("tool", "add", *MINE, stdin=b'\xef\xbb\xbf{"a": 1, "b": 2}\r\n\nnonsense\n{"a": 1}')
    assert (ran.code, ran.lines[0]) == (0, {"status": "ok", "output": 3})
    assert [line["status"] for line in ran.lines] == ["ok", "error", "error"]


def test_a_files_public_functions_become_tools_and_replace_built_in_ones(glassloop, gemini):
    gemini.script(call("web_search", query="x"), say("Done."))
    glassloop("ask", "Search.", *MINE)
    assert gemini.results() == ["my own search"]
    assert {"add", "math_solver"} <= set(gemini.offered())
    assert not {"_private", "join", "read_file"} & set(gemini.offered())


def test_files_gives_the_model_a_folder(glassloop, gemini, folder):
    (folder / "my notes" / "a.txt").write_text("the walrus")
    gemini.script(call("read_file", path="a.txt"), say("Read."))
    glassloop("ask", "Read it.", "--files", "my notes")
    assert "the walrus" in gemini.results()[0]


def test_with_no_terminal_a_write_stops_and_the_printed_command_completes_it(glassloop, gemini, folder):
    gemini.script(WRITE, say("Saved."))
    ran = glassloop("ask", "Save it.", "--files", "my notes", stdin=b"y\n")
    assert (ran.code, list((folder / "my notes").iterdir())) == (1, [])
    assert "approval" in ran.err and "+new" in ran.err
    assert glassloop(*shlex.split(ran.err.partition("To go on: glassloop")[2])).code == 0
    assert (folder / "my notes" / "a.txt").read_text("utf-8") == "new\n"


def test_an_approval_in_a_file_from_elsewhere_counts_for_nothing(glassloop, gemini, folder):
    gemini.script(WRITE, say("Saved."))
    lines = glassloop("ask", "Save it.", "--yes", "--json").out.splitlines(keepends=True)
    approved = next(n for n, line in enumerate(lines, 1) if '"type":"approval"' in line)
    (folder / "theirs.jsonl").write_text("".join(lines[:approved]), "utf-8")
    assert "no ending" in glassloop("show", "theirs.jsonl").out
    ran = glassloop("ask", "--continue", "theirs.jsonl", "--files", "my notes", "--json")
    assert (ran.lines[-1]["reason"], list((folder / "my notes").iterdir())) == ("approval", [])
    assert (folder / "theirs.jsonl").read_text("utf-8") == "".join(lines[:approved])


def test_a_conversation_that_is_running_elsewhere_exits_1(glassloop, asked, home):
    with Log.load(home / "conversations" / f"{asked.id}.jsonl").writing():
        ran = glassloop("ask", "Hi", "--continue", asked.id)
    assert ran.code == 1 and "already running" in ran.err


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("ask", "Give a question"),
        ("ask ' '", "empty"),
        ("ask Hi --model gpt", "not a model"),
        ("ask Hi --max-steps 0", "--max-steps"),
        ("ask Hi --continue nothing", "no conversation"),
        ("ask Hi --files nowhere", "does not exist"),
        ("ask Hi --tools exits.py", "could not be loaded"),
        ("--yes ask Hi", "after the command"),
        ("show mine.py", "not in log format 1"),
        ("tool nothing", "math_solver"),
    ],
)
def test_wrong_usage_exits_2_and_names_the_cause(glassloop, gemini, folder, command, words):
    (folder / "exits.py").write_text("raise SystemExit(0)")
    ran = glassloop(*shlex.split(command))
    assert (ran.code, ran.out) == (2, "") and words in ran.err


def test_terminal_escapes_stay_inert_in_every_output(glassloop, gemini):
    text = "\x1b[2J\x1b]0;title\x07\x9b31m\r\u202e[red]x[/red]"
    turn = Say(text, [("echo", {"text": text, "reasoning": text}), (text, {})], thinking=text)
    gemini.script(turn, say(text), gemini.error(400, text))
    ran = glassloop("ask", text, *MINE)
    as_json = glassloop("ask", "More.", "--continue", ran.id, "--json")
    others = [glassloop("show", ran.id), glassloop("show", ran.id, "--request", 2)]
    for each in (ran, as_json, *others):
        assert not re.search("[\x1b\x07\x9b\r\u202e]", each.out + each.err)
    assert "[red]x[/red]" in ran.out and as_json.lines[1]["text"] == text


def test_list_prints_a_conversations_name_as_text_and_finds_it(glassloop, asked, home):
    assert re.fullmatch(rf"{asked.id}  [-\d]+ [:\d]+  45678 \+ 12345\?\n", glassloop("list").out)
    write_name(home / "conversations" / f"{asked.id}.jsonl", "Big \x1b[2J sums")
    assert glassloop("list", "SUMS", "45678").out.endswith("  Big \\x1b[2J sums\n")
    assert glassloop("list", "products").out == ""
