"""Where keys come from, and how they stay out of the log, even in a question, a result or an error."""

import re
from collections.abc import Iterable

KEY_PREFIXES = ("AIza", "AQ.", "sk-ant-", "sk-proj-")
KEY_SHAPE = re.compile(rf"(?:(?<![\w+/-])|(?<=\\n))(?:{'|'.join(map(re.escape, KEY_PREFIXES))})[\w-]{{30,}}")
HIDDEN = "[key hidden]"


def redact(text: str, keys: Iterable[str]) -> str:
    for key in filter(None, keys):
        text = text.replace(key, HIDDEN)
    return KEY_SHAPE.sub(HIDDEN, text) if any(prefix in text for prefix in KEY_PREFIXES) else text
