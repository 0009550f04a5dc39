"""The `glassloop` command. `commands.py` has each subcommand, and `main` turns errors into exit codes."""

import io
import os
import signal
import sys
import threading
from pathlib import Path

from dotenv import load_dotenv

from ..log import Busy, Unsaved
from ..telemetry.sending import flush
from ..wiring.config import BuiltIns
from .commands import app
from .terminal import note


def main(built_ins: BuiltIns) -> None:
    try:
        load_dotenv(Path.cwd() / ".env", encoding="utf-8-sig")
    except ValueError:
        note("The .env file is not UTF-8 text. Save it as UTF-8.", "red")
        leave(2)
    for stream in (sys.stdout, sys.stderr):  # on Windows, a pipe's own encoding lacks most characters
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # A service manager ends a program with SIGTERM. As on Ctrl-C, a run then records its ending and its text.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        # Typer would otherwise expand *, ~, $NAME and %NAME% inside a question, on Windows.
        app(obj=built_ins, prog_name="glassloop", windows_expand_args=False)
    except (Busy, Unsaved, OSError) as error:
        note(str(error), "red")
        leave(1)
    except ValueError as error:
        note(str(error), "red")
        leave(2)
    except SystemExit as ending:
        leave(ending.code if isinstance(ending.code, int) else 0)


def leave(code: int) -> None:
    """Exit, even if a tool left a blocked thread of its own that Python would wait for."""
    others = [thread for thread in threading.enumerate() if thread is not threading.main_thread()]
    if any(not thread.daemon for thread in others):
        flush()  # os._exit skips the usual clean-up, so first send the telemetry and the output
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(code)
    sys.exit(code)
