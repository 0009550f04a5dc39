"""Keeping API keys out of the log and the terminal, even when a question, a result or an error holds one."""

import re
from collections.abc import Iterable

HIDDEN = "[key hidden]"
# A key that was never configured here, such as one pasted into a question, is recognised by its shape.
VENDOR_KEY = re.compile(
    r"""
    (?: (?<![\w+/-]) | (?<=\\n) )     # not inside a word or base64, though it may follow JSON's \n
    (?: AIza | AQ\. | sk-ant- | sk-proj- )
    [\w-]{30,}
    """,
    re.VERBOSE,
)


def redact(text: str, keys: Iterable[str]) -> str:
    """Hide each of `keys`, and anything else that has the shape of a vendor's key."""
    for key in keys:
        if key:
            text = text.replace(key, HIDDEN)
    return VENDOR_KEY.sub(HIDDEN, text)
