"""Parsing Rich Text Format into a tree of groups, control words and text.

`{\\b 1,250}` is a group that holds the control word `b` and a text. Text is left as bytes, since its encoding
depends on its font. The exception is text that a script has put into the file as UTF-8, with no escapes.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from .errors import DAMAGED, UnreadableFile

TOKEN_PATTERN = re.compile(
    rb"""
      \\(?P<word>[a-zA-Z]+)(?P<number>-?\d{1,10})?[ ]?
    | \\'(?P<hex>[0-9a-fA-F]{2})
    | \\(?P<sign>.)
    | (?P<brace>[{}])
    | (?P<text>[^\\{}]+)
    """,
    re.VERBOSE | re.DOTALL,
)
# LibreOffice leaves a group open wherever it saves an equation as only a picture.
UNCLOSED_EQUATION = rb"{\mmath {\*\shppict"
UNICODE_UNITS = 0x10000  # \u gives a UTF-16 unit as a signed number


class ControlWord(NamedTuple):
    name: str
    number: int = 1  # a switch with no number is on


@dataclass
class RtfGroup:
    items: "list[RtfItem]" = field(default_factory=list)
    is_optional: bool = False  # begins with \*, so a reader that does not know it skips it

    @property
    def name(self) -> str:
        """The first control word, which says what a special group holds."""
        first = self.items[0] if self.items else None
        return first.name if isinstance(first, ControlWord) else ""

    def groups(self, name: str | None = None) -> "list[RtfGroup]":
        """The groups directly inside this one, or only those with this name."""
        return [item for item in self.items if isinstance(item, RtfGroup) and name in (None, item.name)]

    def descendants(self, name: str) -> "Iterator[RtfGroup]":
        for group in self.groups():
            if group.name == name:
                yield group
            else:
                yield from group.descendants(name)

    def words(self) -> dict[str, int]:
        return {item.name: item.number for item in self.items if isinstance(item, ControlWord)}

    def has_word(self, name: str) -> bool:
        """Whether a control word is in this group, at any depth."""
        return name in self.words() or any(group.has_word(name) for group in self.groups())

    def all_text(self) -> str:
        """The text in this group at any depth, for a field's instruction."""
        text = ""
        for item in self.items:
            if isinstance(item, RtfGroup):
                text += item.all_text()
            elif isinstance(item, bytearray):
                text += item.decode("latin-1")
        return text

    def own_text(self) -> str:
        """The text directly inside this group, for a name or a setting."""
        return "".join(item.decode("latin-1") for item in self.items if isinstance(item, bytearray)).strip()


# An int is a UTF-16 unit. A bytearray is text in the current font's encoding. A str was raw UTF-8.
RtfItem = RtfGroup | ControlWord | bytearray | int | str


def parse_rtf(data: bytes) -> RtfGroup:
    """The outermost group."""
    open_groups = [RtfGroup()]
    fallback_lengths = [1]  # for each open group: how many characters after \u are for older programs
    to_skip = 0
    has_raw_utf8 = is_utf8(data)
    position = data.index(b"{") + 1
    while token := TOKEN_PATTERN.match(data, position):
        position = token.end()
        group = open_groups[-1]
        if token["brace"] == b"{":
            open_groups.append(RtfGroup())
            group.items.append(open_groups[-1])
            fallback_lengths.append(fallback_lengths[-1])
            to_skip = 0
        elif token["brace"]:
            open_groups.pop()
            fallback_lengths.pop()
            to_skip = 0
            if not open_groups:
                return group
        elif (text := token_text(token, has_raw_utf8)) is not None:
            add_text(group, text[to_skip:])
            to_skip = max(to_skip - len(text), 0)
        elif to_skip:
            to_skip -= 1
        else:
            match control_word(token):
                case ("*", _):
                    group.is_optional = True
                case ("bin", length):  # raw bytes, which may look like braces
                    position += max(length, 0)
                case ("uc", length):
                    fallback_lengths[-1] = max(length, 0)
                case ("u", unit):
                    group.items.append(unit % UNICODE_UNITS)
                    to_skip = fallback_lengths[-1]
                case word:
                    group.items.append(word)
    if len(open_groups) == data.count(UNCLOSED_EQUATION):
        return open_groups[0]
    raise UnreadableFile(DAMAGED)


def is_utf8(data: bytes) -> bool:
    """Bytes of any other encoding are very unlikely to be valid UTF-8 throughout a file."""
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        return False
    return True


def token_text(token: re.Match[bytes], has_raw_utf8: bool) -> bytes | str | None:
    """The text that a token stands for, or None if it is a control word."""
    if token["hex"]:
        return bytes.fromhex(token["hex"].decode())
    if token["sign"] in (b"\\", b"{", b"}"):
        return token["sign"]
    if token["text"]:
        text = token["text"].translate(None, b"\r\n\0")
        return text.decode("utf-8", "replace") if has_raw_utf8 and not text.isascii() else text
    return None


def control_word(token: re.Match[bytes]) -> ControlWord:
    if token["sign"] in (b"\r", b"\n"):
        return ControlWord("par")
    name = token["word"] or token["sign"]
    return ControlWord(name.decode("latin-1"), int(token["number"] or 1))


def add_text(group: RtfGroup, text: bytes | str) -> None:
    """Neighbouring texts are joined, since one Japanese character is written as two tokens."""
    if isinstance(text, str):
        group.items.append(text)
    elif group.items and isinstance(group.items[-1], bytearray):
        group.items[-1] += text
    elif text:
        group.items.append(bytearray(text))
