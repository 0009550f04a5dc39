"""Finds matching brackets in text that has not been parsed yet."""

from dataclasses import dataclass


@dataclass
class BracketGroup:
    """What one pair of brackets holds."""

    opening: str  # the opening bracket, or "" for the whole text
    start: int  # the index of the first character inside it
    parent: "BracketGroup | None"
    outline: str = ""  # its text, with each character of a nested group replaced by #


def end_of_group(text: str) -> int:
    """Return the index of the first bracket that closes without having opened in `text`.

    Given the text after an opening bracket, that is its closing bracket. With none, return len(text).
    """
    depth = 0
    for index, character in enumerate(text):
        if character in "([{":
            depth += 1
        elif character in ")]}":
            depth -= 1
        if depth < 0:
            return index
    return len(text)


def list_groups(text: str) -> list[BracketGroup]:
    """Return a group for the whole text, and one for each opening bracket in it."""
    whole_text = BracketGroup(opening="", start=0, parent=None)
    groups = [whole_text]
    current = whole_text
    for index, character in enumerate(text):
        if character in "([{":
            current = BracketGroup(opening=character, start=index + 1, parent=current)
            groups.append(current)
        elif character in ")]}" and current.parent:
            length_with_brackets = index + 1 - (current.start - 1)
            current = current.parent
            current.outline += "#" * length_with_brackets
        else:
            current.outline += character
    return groups
