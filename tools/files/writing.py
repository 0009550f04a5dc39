"""What a write would really put in a file, and how that differs from what is there."""

import codecs
import difflib
import re
from collections import Counter

from ..documents.plain import lines_of

MOST_LINES_COMPARED = 5_000
HIDDEN_KEY = "[key hidden]"  # all that an agent lets a model see of a key
KEY = r"[\w.+/~-]{12,}=*"


def with_keys(content: str, old: str) -> str:
    """Put back each line that the model copied with its key hidden, so that hiding one never erases it."""
    if HIDDEN_KEY not in content:
        return content
    before, pieces = lines_of(old), re.split(r"(\r\n|\r|\n)", content)
    copies, unmatched = Counter(piece for piece in pieces if HIDDEN_KEY in piece), False
    for line, times in copies.items():
        shape = re.compile(KEY.join(map(re.escape, line.split(HIDDEN_KEY))))
        originals = [each for each in before if each == line or shape.fullmatch(each)]
        if len(set(originals)) == 1:
            pieces = [originals[0] if piece == line else piece for piece in pieces]
        elif len(originals) == times and in_place(line, originals, before, pieces[::2]):
            pieces = [originals.pop(0) if piece == line else piece for piece in pieces]
        else:
            unmatched = True
    if unmatched and any(re.search(r"\S{12}", line) for line in set(before) - set(pieces)):
        raise ValueError(
            f"{HIDDEN_KEY} stands for a key that you cannot see, and writing it would erase the key. "
            "Leave each line that has it as it was, and where it was, or ask the user to change that line."
        )
    return "".join(pieces)


def in_place(line: str, originals: list[str], before: list[str], after: list[str]) -> bool:
    """Lines that look alike once hidden are told apart by order, if no other line has crossed them."""
    masked = [line if each in originals else each for each in before]
    shared = {each for each in masked if masked.count(each) == after.count(each) == 1} | {line}
    return [each for each in masked if each in shared] == [each for each in after if each in shared]


def in_style_of(old: bytes, content: str) -> bytes:
    """The model sees neither a file's line endings nor its byte order mark, so it cannot keep them itself."""
    if b"\r\n" in old:
        content = re.sub(r"\r?\n", "\r\n", content)
    return content.encode("utf-8-sig" if old.startswith(codecs.BOM_UTF8) else "utf-8")


def unified_diff(old_text: str, new_text: str, before: str, after: str) -> str:
    old, new = lines_of(old_text), lines_of(new_text)
    for lines, text in ((old, old_text), (new, new_text)):
        if lines and not text.endswith(("\n", "\r")):
            lines[-1] += "\n\\ No newline at end of file"
    if len(old) * len(new) <= MOST_LINES_COMPARED**2:
        return "\n".join(difflib.unified_diff(old, new, before, after, lineterm=""))
    # difflib could take minutes here, so the change is shown as a whole replacement.
    head = [f"--- {before}", f"+++ {after}", f"@@ -1,{len(old)} +1,{len(new)} @@"]
    return "\n".join([*head, *(f"-{line}" for line in old), *(f"+{line}" for line in new)])
