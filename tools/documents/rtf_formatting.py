"""The fonts and styles of an RTF file, and the formatting that is in force at each point of it."""

import re
from dataclasses import dataclass, field

from .decoding import is_text_encoding
from .marks import TextStyle
from .rtf_syntax import ControlWord, RtfGroup
from .symbol_fonts import decode_symbols, is_symbol_font
from .word_styles import MAX_LOWERED_POSITION, MAX_MOVED_SCRIPT_CHARS, MIN_RAISED_POSITION

# By a font's \fcharset. A font with any other uses the file's own code page.
CODECS_BY_CHARSET = {
    77: "mac_roman",
    128: "cp932",
    129: "cp949",
    130: "johab",
    134: "gb18030",
    136: "cp950",
    161: "cp1253",
    162: "cp1254",
    163: "cp1258",
    177: "cp1255",
    178: "cp1256",
    186: "cp1257",
    204: "cp1251",
    222: "cp874",
    238: "cp1250",
    254: "cp437",
    255: "cp850",
}
CODECS_BY_WORD = {"mac": "mac_roman", "pc": "cp437", "pca": "cp850"}
CHARACTER_WORDS = ("f", "v", "deleted", "mvfrom", "strike", "striked")
POSITION_WORDS = ("super", "sub", "nosupersub", "up", "dn")
PARAGRAPH_WORDS = ("s", "outlinelevel", "intbl", "itap")
HEADING_STYLE_PATTERN = re.compile(r"heading (\d)")
BODY_TEXT_LEVEL = 9


@dataclass
class RtfFormatting:
    """The control words that are in force, with their numbers. A group's end undoes its changes."""

    character: dict[str, int] = field(default_factory=dict)
    paragraph: dict[str, int] = field(default_factory=dict)

    def copy(self) -> "RtfFormatting":
        return RtfFormatting(dict(self.character), dict(self.paragraph))

    def apply(self, word: ControlWord) -> None:
        if word.name == "plain":
            self.character.clear()
        elif word.name == "pard":
            self.paragraph.clear()
        elif word.name in PARAGRAPH_WORDS:
            self.paragraph[word.name] = word.number
        elif word.name in CHARACTER_WORDS:
            self.character[word.name] = word.number
        elif word.name in POSITION_WORDS:
            undone = ("up", "dn") if word.name in ("up", "dn") else ("super", "sub")
            for name in undone:
                self.character.pop(name, None)
            self.character[word.name] = word.number

    @property
    def is_deleted(self) -> bool:
        return bool(self.character.get("deleted") or self.character.get("mvfrom"))

    @property
    def table_depth(self) -> int:
        return self.paragraph.get("itap") or self.paragraph.get("intbl", 0)

    def text_style(self, text: str) -> TextStyle:
        if self.character.get("v"):
            return "hidden"
        if self.character.get("strike") or self.character.get("striked"):
            return "struck out"
        position = self.character.get("up", 0) - self.character.get("dn", 0)
        if len(text) > MAX_MOVED_SCRIPT_CHARS:
            position = 0
        if self.character.get("super") or position >= MIN_RAISED_POSITION:
            return "raised"
        return "lowered" if self.character.get("sub") or position <= MAX_LOWERED_POSITION else ""


class RtfStyles:
    """What the tables at the start of a file define."""

    def __init__(self, root: RtfGroup) -> None:
        words = root.words()
        self.default_font = words.get("deff", 0)
        self.default_codec = "cp1252"
        for word, codec in CODECS_BY_WORD.items():
            if word in words:
                self.default_codec = codec
        self.default_codec = codec_for_page(words.get("ansicpg")) or self.default_codec
        self.font_names: dict[int, str] = {}
        self.font_codecs: dict[int, str] = {}
        for table in root.groups("fonttbl"):
            for group in [table, *table.groups()]:  # some programs give each font a group, and some do not
                self.read_fonts(group)
        self.styles = {
            style.words().get("s"): style for sheet in root.groups("stylesheet") for style in sheet.groups()
        }

    def read_fonts(self, group: RtfGroup) -> None:
        font = None
        for item in group.items:
            match item:
                case ControlWord("f", number):
                    font = number
                case ControlWord("fcharset", charset) if font is not None and charset in CODECS_BY_CHARSET:
                    self.font_codecs[font] = CODECS_BY_CHARSET[charset]
                case ControlWord("cpg", page) if font is not None and (codec := codec_for_page(page)):
                    self.font_codecs[font] = codec
                case bytearray() if font is not None:
                    self.font_names[font] = self.font_names.get(font, "") + item.decode("latin-1")

    def font_name(self, formatting: RtfFormatting) -> str:
        return self.font_names.get(formatting.character.get("f", self.default_font), "")

    def decode(self, data: bytearray, formatting: RtfFormatting) -> str:
        name = self.font_name(formatting)
        if is_symbol_font(name):
            return decode_symbols(data.decode("latin-1"), name)
        font = formatting.character.get("f", self.default_font)
        return data.decode(self.font_codecs.get(font, self.default_codec), "replace")

    def style_name(self, formatting: RtfFormatting) -> str:
        style = self.styles.get(formatting.paragraph.get("s", 0), RtfGroup())
        return style.own_text().lower()

    def heading_level(self, formatting: RtfFormatting) -> int | None:
        style = self.styles.get(formatting.paragraph.get("s", 0), RtfGroup())
        level = formatting.paragraph.get("outlinelevel", style.words().get("outlinelevel"))
        if level is not None:
            return level + 1 if level < BODY_TEXT_LEVEL else None
        named = HEADING_STYLE_PATTERN.match(self.style_name(formatting))
        return int(named[1]) if named else None


def codec_for_page(page: int | None) -> str | None:
    codec = "mac_roman" if page == 10000 else f"cp{page}"
    return codec if is_text_encoding(codec) else None
