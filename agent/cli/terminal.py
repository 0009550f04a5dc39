"""Printing text that came from a model, a tool or a file, without letting it control the terminal."""

import re
import sys
from typing import TextIO

from rich.console import Console

# Control characters, and those that change the direction of text. They could rewrite what is on the screen.
CONTROL_CHARACTER = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


def escape_controls(text: str) -> str:
    r"""Write each control character as its escape, such as \x1b."""
    return CONTROL_CHARACTER.sub(lambda match: ascii(match[0]).strip("'"), text.replace("\r\n", "\n"))


def console(file: TextIO) -> Console:
    """A console that prints text as it is, with none of Rich's markup."""
    return Console(file=file, markup=False, emoji=False, highlight=False, soft_wrap=True)


def note(text: str, style: str = "dim") -> None:
    """Tell the user something, on stderr, so that stdout holds only the answer."""
    console(sys.stderr).print(escape_controls(text), style=style)
