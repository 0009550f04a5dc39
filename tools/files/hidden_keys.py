"""Putting API keys back into a file that the model rewrites.

The agent replaces each key with a placeholder before the model sees it. Writing that placeholder to the file
would erase the key.
"""

import re
from collections import Counter

from ..documents.decoding import split_lines

PLACEHOLDER = "[key hidden]"
KEY_PATTERN = r"[\w.+/~-]{12,}=*"
POSSIBLE_KEY_PATTERN = re.compile(r"\S{12}")
LINE_END_PATTERN = re.compile(r"(\r\n|\r|\n)")


def restore_keys(content: str, old_text: str) -> str:
    """Put back each line that the model copied with its key hidden. Raises if a key could be lost."""
    if PLACEHOLDER not in content:
        return content
    old_lines = split_lines(old_text)
    pieces = LINE_END_PATTERN.split(content)  # lines and line ends, in turn
    lines = pieces[::2]
    is_all_restored = True
    for line in dict.fromkeys(line for line in lines if PLACEHOLDER in line):
        positions = [index for index, each in enumerate(lines) if each == line]
        originals = find_originals(line, old_lines)
        if len(set(originals)) == 1:
            originals = [originals[0]] * len(positions)
        elif len(originals) != len(positions) or not is_order_kept(line, originals, old_lines, lines):
            is_all_restored = False
            continue
        for position, original in zip(positions, originals, strict=True):
            lines[position] = original

    lost_lines = set(old_lines) - set(lines)
    if not is_all_restored and any(POSSIBLE_KEY_PATTERN.search(line) for line in lost_lines):
        raise ValueError(
            f"{PLACEHOLDER} stands for a key that you cannot see, and writing it would erase the key. "
            "Leave each line that has it as it was, and where it was, or ask the user to change that line."
        )
    pieces[::2] = lines
    return "".join(pieces)


def find_originals(line: str, old_lines: list[str]) -> list[str]:
    """The old lines that the model would have seen as `line`."""
    pattern = re.compile(KEY_PATTERN.join(map(re.escape, line.split(PLACEHOLDER))))
    return [old for old in old_lines if old == line or pattern.fullmatch(old)]


def is_order_kept(line: str, originals: list[str], old_lines: list[str], new_lines: list[str]) -> bool:
    """Whether no other line has moved past the copies of `line`. If so, their order tells them apart."""
    seen_lines = [line if old in originals else old for old in old_lines]
    seen_counts, new_counts = Counter(seen_lines), Counter(new_lines)
    compared = {each for each in seen_lines if seen_counts[each] == new_counts[each] == 1} | {line}
    old_order = [each for each in seen_lines if each in compared]
    new_order = [each for each in new_lines if each in compared]
    return old_order == new_order
