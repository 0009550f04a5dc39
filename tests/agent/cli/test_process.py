"""What only a real process shows: its terminal, its imports, its .env and its exit."""

import os
import signal
import subprocess
import sys
import threading

import pytest

from fakes.service import call, say
from fakes.systems import IS_WINDOWS

COMMAND = [sys.executable, "-c", "from glassloop.app import main; main()"]


def run(*arguments):
    return subprocess.run(
        [*COMMAND, *arguments], input="", capture_output=True, encoding="utf-8", timeout=120
    )


@pytest.mark.skipif(IS_WINDOWS, reason="Windows has no pseudo-terminals of this kind.")
def test_a_terminal_shows_each_write_and_takes_a_denial_with_a_note_and_an_approval(gemini, folder):
    gemini.script(
        *[call("write_file", path=path, content="new\n") for path in ("a.txt", "b.txt")], say("Ok.")
    )
    keyboard, terminal = os.openpty()
    os.write(keyboard, b"Call it b.\ny\n")
    command = [*COMMAND, "ask", "Save it.", "--files", "my notes"]
    ran = subprocess.run(command, stdin=terminal, capture_output=True, text=True, timeout=120)
    os.close(keyboard)
    os.close(terminal)
    assert (ran.returncode, [path.name for path in (folder / "my notes").iterdir()]) == (0, ["b.txt"])
    assert "Call it b." in gemini.results()[0]
    assert 'Run write_file {"path": "a.txt"' in ran.stderr and "+new" in ran.stderr


def test_a_blocked_thread_does_not_keep_the_command_alive(gemini):
    gemini.script(call("hang"), say("Too slow."))
    ran = run("ask", "Wait.", "--tools", "mine.py", "--tool-timeout", "0.2")
    assert (ran.returncode, ran.stdout) == (0, "Too slow.\n") and "timed out" in gemini.results()[0]


def test_a_question_and_its_trace_pass_through_a_windows_shell_and_pipe_unchanged(gemini, home, monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    question = "~ Is $$5 in %PATH% ≥ 東京?"
    gemini.script(call("no_such_tool", text="≥ 東京"), say("≤ 大阪"))
    ran = run("ask", question)
    assert ran.stdout == "≤ 大阪\n" and "≥ 東京" in ran.stderr
    assert question in next(home.rglob("*.jsonl")).read_text("utf-8")


def test_ctrl_c_stops_a_run_even_where_it_cannot_interrupt_a_wait(gemini, home, folder):
    # Like Ctrl-C on Windows, interrupt_main only sets a flag, which a waiting thread does not see.
    (folder / "pressing.py").write_text(
        "import _thread, signal, time\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "def press() -> None:\n"
        "    'Press Ctrl-C.'\n"
        "    time.sleep(0.5)\n"
        "    _thread.interrupt_main()\n"
        "    time.sleep(600)\n"
    )
    gemini.script(call("press"))
    ran = run("ask", "Press it.", "--tools", "pressing.py")
    assert ran.returncode == 1 and "--continue" in ran.stderr
    assert '"reason":"cancelled"' in next(home.rglob("*.jsonl")).read_text("utf-8")


@pytest.mark.skipif(IS_WINDOWS, reason="Windows cannot send these signals to one process.")
@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_the_trace_starts_before_the_model_answers_and_a_signal_is_recorded(gemini, home, signal_number):
    arrived = threading.Event()
    gemini.script(lambda _: arrived.set() or say("Late.", delay=20))
    # A shell starts a background job with Ctrl-C ignored, and its children inherit that.
    listening = [*COMMAND[:2], f"import signal; signal.signal(2, signal.default_int_handler); {COMMAND[2]}"]
    with subprocess.Popen([*listening, "ask", "Hi"], stderr=subprocess.PIPE, text=True) as child:
        assert any(line.startswith("request") for line in child.stderr) and arrived.wait(60)
        child.send_signal(signal_number)
        said = child.stderr.read()
    assert child.returncode == 1 and "--continue" in said and "Traceback" not in said
    assert '"reason":"cancelled"' in next(home.rglob("*.jsonl")).read_text()


def test_a_cold_ask_reads_dotenv_and_imports_neither_gradio_nor_sympy(gemini, folder, monkeypatch):
    lines = [f'{name}="{value}"\r\n' for name, value in gemini.environment().items()]
    (folder / ".env").write_text("".join(lines), encoding="utf-8-sig")
    for name in [*gemini.environment(), "PYTHON_DOTENV_DISABLED"]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    gemini.script(say("Paris."))
    ran = run("ask", "The capital of France?")
    imported = {line.rpartition("|")[2].strip() for line in ran.stderr.splitlines()}
    assert ran.stdout == "Paris.\n" and "google.genai" in imported
    assert not imported & {"gradio", "sympy", "openai", "anthropic", "matplotlib"}


def test_a_dotenv_in_another_encoding_is_named(glassloop, folder, monkeypatch):
    monkeypatch.delenv("PYTHON_DOTENV_DISABLED")
    (folder / ".env").write_text("A=1", encoding="utf-16")
    ran = glassloop("ask", "Hi")
    assert ran.code == 2 and "UTF-8" in ran.err
