"""Keys stay out of the log, wherever they turn up: in a question, a result or a service's error."""

import os
import re
from collections.abc import Iterable

KEY_VARIABLES = ("GEMINI_API_KEY", "GOOGLE_API_KEY", "OPENAI_API_KEY", "ANTHROPIC_API_KEY", "HF_TOKEN")
# Local servers take placeholder keys such as "anything", which must stay usable as words.
SHORTEST_KEY = 12
KEY_PREFIXES = ("AIza", "AQ.", "sk-ant-", "sk-proj-")
KEY_SHAPE = re.compile(rf"(?:(?<![\w+/-])|(?<=\\n))(?:{'|'.join(map(re.escape, KEY_PREFIXES))})[\w-]{{30,}}")
HIDDEN = "[key hidden]"


def known_keys(more: Iterable[str] = ()) -> set[str]:
    keys = [*more, *(os.environ.get(variable, "").strip() for variable in KEY_VARIABLES)]
    return {key for key in keys if len(key) >= SHORTEST_KEY}


def redact(text: str, keys: Iterable[str]) -> str:
    for key in filter(None, keys):
        text = text.replace(key, HIDDEN)
    return KEY_SHAPE.sub(HIDDEN, text) if any(prefix in text for prefix in KEY_PREFIXES) else text
