"""Where keys come from, and how they stay out of the log, even in a question, a result or an error."""

import os
import re
from collections.abc import Iterable

from .vendors import VENDORS

KEY_VARIABLES = {name: vendor.key_variables for name, vendor in VENDORS.items()} | {"local": ("HF_TOKEN",)}
# Local servers take placeholder keys such as "anything", which must stay usable as words.
SHORTEST_KEY = 12
KEY_PREFIXES = ("AIza", "AQ.", "sk-ant-", "sk-proj-")
KEY_SHAPE = re.compile(rf"(?:(?<![\w+/-])|(?<=\\n))(?:{'|'.join(map(re.escape, KEY_PREFIXES))})[\w-]{{30,}}")
HIDDEN = "[key hidden]"


def key_from_environment(vendor: str) -> str:
    keys = (os.environ.get(name, "").strip() for name in KEY_VARIABLES.get(vendor, ()))
    return next(filter(None, keys), "")


def known_keys(more: Iterable[str] = ()) -> set[str]:
    keys = [*more, *(os.environ.get(name, "").strip() for names in KEY_VARIABLES.values() for name in names)]
    return {key for key in keys if len(key) >= SHORTEST_KEY}


def redact(text: str, keys: Iterable[str]) -> str:
    for key in filter(None, keys):
        text = text.replace(key, HIDDEN)
    return KEY_SHAPE.sub(HIDDEN, text) if any(prefix in text for prefix in KEY_PREFIXES) else text
