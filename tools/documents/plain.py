"""Plain text: bytes as characters, and characters as lines."""

from contextlib import suppress
from typing import NamedTuple

from .errors import UnreadableFile

# With a sign or two to go by, chardet's answer is chance: it reads "£5" as Polish.
NO_EVIDENCE = 0.025


class Text(NamedTuple):
    text: str
    guess: str | None = None  # the encoding, where the bytes leave it in doubt


def decode(data: bytes, encoding: str | None = None) -> Text:
    read = Text(data.decode(encoding, "replace").removeprefix("\ufeff")) if encoding else detected(data)
    if "\0" in read.text:
        raise UnreadableFile("it has NUL bytes, so it is binary or damaged. Save it as UTF-8.")
    return read


def detected(data: bytes) -> Text:
    if b"\0" not in data:
        with suppress(UnicodeDecodeError):
            return Text(data.decode("utf-8-sig"))
    import chardet

    found = chardet.detect(
        data,
        encoding_era=chardet.EncodingEra.MODERN_WEB,
        max_bytes=len(data),
        prefer_superset=True,
        compat_names=False,
    )
    if not found["encoding"]:
        raise UnreadableFile("it is binary, or its encoding is unknown. Save it as PDF or as UTF-8 text.")
    encoding = found["encoding"] if found["confidence"] > NO_EVIDENCE else "cp1252"
    text = data.decode(encoding, "replace")
    return Text(text, None if encoding in ("utf-16", "utf-32") and "\ufffd" not in text else encoding)


def is_charset(name: str) -> bool:
    try:
        b"a".decode(name, "replace")
    except (LookupError, ValueError):
        return False
    return True


def lines_of(text: str) -> list[str]:
    """Lines as an editor counts them: `splitlines` would also break at a form feed."""
    lines = text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return lines if lines[-1] else lines[:-1]
