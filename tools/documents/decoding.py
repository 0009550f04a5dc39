"""Turning bytes into text, and text into lines."""

from typing import NamedTuple

from .errors import UnreadableFile

# Below this, chardet's answer is chance. It takes many a Western file with few accents for Polish, so that
# "Peña" would read as "Peńa" and "£5" as "Ł5".
MIN_CONFIDENCE = 0.025


class DecodedText(NamedTuple):
    text: str
    guess: str | None = None  # the encoding, if the bytes leave it in doubt


def decode(data: bytes, encoding: str | None = None, is_html: bool = False) -> DecodedText:
    """The text in the given encoding, or else in the one that chardet finds."""
    codec = encoding or detect_encoding(data, is_html)
    text = data.decode(codec, "replace").removeprefix("\ufeff")
    if "\0" in text:
        raise UnreadableFile("it has NUL bytes, so it is binary or damaged. Save it as UTF-8.")
    is_unicode = (text.isascii() or codec.startswith("utf")) and "\ufffd" not in text
    return DecodedText(text, None if encoding or is_unicode else codec)


def detect_encoding(data: bytes, is_html: bool) -> str:
    import chardet

    era = chardet.EncodingEra.MODERN_WEB
    if is_html:  # chardet follows a <meta> tag only to an encoding that it is allowed to give
        era |= chardet.EncodingEra.LEGACY_ISO
    found = chardet.detect(
        data,
        encoding_era=era,
        max_bytes=len(data) + 1,
        prefer_superset=True,
        compat_names=False,
    )
    if found["confidence"] <= MIN_CONFIDENCE:
        return "cp1252"
    return found["encoding"] or "utf-8"  # it names none for text with control codes, such as a coloured log


def codec_for_label(label: str | None) -> str | None:
    """The codec for a header's charset. As in a browser, Latin-1 and ASCII mean Windows-1252."""
    if label and label.lower() in ("iso-8859-1", "us-ascii"):
        return "cp1252"
    return label if label and is_text_encoding(label) else None


def is_text_encoding(name: str) -> bool:
    try:
        b"a".decode(name, "replace")
    except (LookupError, ValueError):
        return False
    return True


def split_lines(text: str) -> list[str]:
    """Lines as an editor counts them. `str.splitlines` would also break at a form feed."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return lines if lines[-1] else lines[:-1]
