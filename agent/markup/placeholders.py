"""Characters that stand in for other things while a text goes through the Markdown parser.

They are from Unicode's private use area, so the parser treats them as ordinary text.
"""

import re

# The parser does not report where in the text an element came from. So a placeholder is put after each marked
# figure, and is found again in the parsed text. The first mark gets the first character of this range.
FIRST_MARK_PLACEHOLDER = "\U000f0000"
MARK_PLACEHOLDER_RANGE = f"{FIRST_MARK_PLACEHOLDER}-\U000ffffc"
MARK_PLACEHOLDER_PATTERN = re.compile(f"[{MARK_PLACEHOLDER_RANGE}]")
# It replaces "|" inside a formula such as $|x|$, where the parser would see the border of a table's cell.
BAR_PLACEHOLDER = "\U000ffffd"


def placeholder_for_mark(index: int) -> str:
    return chr(ord(FIRST_MARK_PLACEHOLDER) + index)


def index_of_mark(placeholder: str) -> int:
    return ord(placeholder) - ord(FIRST_MARK_PLACEHOLDER)


def remove_mark_placeholders(text: str) -> str:
    return MARK_PLACEHOLDER_PATTERN.sub("", text)


def restore_bars(text: str) -> str:
    return text.replace(BAR_PLACEHOLDER, "|")


def remove_placeholders(text: str) -> str:
    """Return the text as the model wrote it."""
    return restore_bars(remove_mark_placeholders(text))


def replace_reserved_characters(text: str) -> str:
    """Replace any placeholder that is in a text already with "�", so that a model cannot forge a receipt."""
    return MARK_PLACEHOLDER_PATTERN.sub("\ufffd", text).replace(BAR_PLACEHOLDER, "\ufffd")
