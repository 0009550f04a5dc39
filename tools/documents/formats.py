"""Works out a file's format, and calls the reader for that format.

`read_document` is the way in. It takes a `SourceFile`, finds the first row of `FORMATS` that matches it, and
calls that row's `read`. Each `read_*` function here passes the file on to the module that parses the format.
To add a format, write such a module and function, and add a row to `FORMATS`.
"""

import io
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePath
from typing import IO

from . import emails, odt, pdf, pictures, plain_text, rtf, sheets, slides, web_pages, word
from .document import Document
from .errors import DAMAGED, UnreadableFile, refuse_if_damaged
from .limits import ReadingLimits
from .office import OfficePackage

HEAD_BYTES = 1024
ZIP_SIGNATURE = b"PK\x03\x04"
MAX_UNPACKING_FACTOR = 10  # a ZIP file may unpack to this many times the limit on a file's size
ARCHIVE_ADVICE = "it is an archive or another unsupported format. Unpack it, or save it as PDF or text."


@dataclass
class SourceFile:
    """What a reader is given."""

    name: str
    data: bytes
    limits: ReadingLimits
    encoding: str | None = None  # of text, if the caller names one

    @cached_property
    def format(self) -> "FileFormat":
        return detect_format(io.BytesIO(self.data), self.name)


DocumentReader = Callable[[SourceFile], Document]


@dataclass(frozen=True)
class FileFormat:
    """How to recognise one format, and the function that reads it.

    A binary format is recognised by its contents, with `zip_folder` or `signature`, because names are often
    wrong. A text format has neither, and is recognised by `suffixes`.
    """

    name: str
    read: DocumentReader
    suffixes: tuple[str, ...] = ()
    signature: bytes = b""  # a regular expression for the first bytes
    zip_folder: str = ""  # Office files are ZIP archives, and each kind has a folder of its own inside
    needs_decoding: bool = False  # it is text that people cannot read as it is, such as an email in base64

    @property
    def is_text(self) -> bool:
        return not self.signature and not self.zip_folder

    @property
    def is_plain_text(self) -> bool:
        """Whether the file can be shown or searched as it is, without its reader."""
        return self.is_text and not self.needs_decoding

    def matches(self, suffix: str, head: bytes, zip_entries: list[str]) -> bool:
        """Whether a file has this format, given its suffix, its first bytes and any ZIP entries' names."""
        if self.zip_folder:
            return any(entry.startswith(self.zip_folder) for entry in zip_entries)
        if not self.signature:
            return suffix in self.suffixes
        if suffix in self.suffixes:
            # Some programs write other bytes before a PDF's signature. That is allowed if the name agrees.
            return bool(re.search(self.signature, head, re.DOTALL))
        return bool(re.match(self.signature, head, re.DOTALL))


def read_pdf(source: SourceFile) -> Document:
    return pdf.read(source.data, source.limits.max_pages)


def read_picture(source: SourceFile) -> Document:
    return pictures.read(source.data, source.limits.max_pages)


def read_workbook(source: SourceFile) -> Document:
    check_unpacked_size(source)
    return sheets.read(source.data, source.format.name)


def read_old_office_file(source: SourceFile) -> Document:
    """Only workbooks are read. The name decides, since a .doc with an embedded table holds a workbook too."""
    if suffix_of(source.name).startswith(".xl"):
        return sheets.read(source.data, "Excel")
    raise UnreadableFile(
        "it has a password or is in an old Office format. Save it as .docx, .xlsx or .pptx with no password."
    )


def read_odt(source: SourceFile) -> Document:
    check_unpacked_size(source)
    return odt.read(OfficePackage(io.BytesIO(source.data)))


def read_rtf(source: SourceFile) -> Document:
    return rtf.read(source.data)


def read_email(source: SourceFile) -> Document:
    def read_attachment(name: str, data: bytes) -> Document:
        return read_document(SourceFile(name, data, source.limits))

    return emails.read(source.data, source.encoding, read_attachment)


def read_web_page(source: SourceFile) -> Document:
    """The page's text, or its HTML if the caller names an encoding."""
    return read_text(source) if source.encoding else web_pages.read_saved(source.data)


def read_text(source: SourceFile) -> Document:
    # No binary format matched the contents, so a name such as "a.pdf" is wrong.
    if claimed := binary_format_for_suffix(source.name):
        raise UnreadableFile(
            f"it is not a real {claimed.name} file, despite its name. Save it again, or rename it."
        )
    return plain_text.read(source.data, source.name, source.encoding)


def read_word(source: SourceFile) -> Document:
    package, main_part = open_office_package(source)
    return word.read(package, main_part)


def read_slides(source: SourceFile) -> Document:
    package, main_part = open_office_package(source)
    return slides.read(package, main_part)


def refuse_heic_picture(source: SourceFile) -> Document:
    raise UnreadableFile("it is a HEIC or AVIF picture. Save it as JPEG or PNG.")


def refuse_archive(source: SourceFile) -> Document:
    raise UnreadableFile(ARCHIVE_ADVICE)


def open_office_package(source: SourceFile) -> tuple[OfficePackage, str]:
    """Return the ZIP archive of an Office file, and the name of the XML file in it where reading starts."""
    check_unpacked_size(source)
    package = OfficePackage(io.BytesIO(source.data))
    main_parts = list(package.related_parts("", "officeDocument").values())
    main_part = main_parts[0] if main_parts else "word/document.xml"
    if main_part not in package.NameToInfo or not main_part.endswith(".xml"):
        raise UnreadableFile(ARCHIVE_ADVICE)
    return package, main_part


def check_unpacked_size(source: SourceFile) -> None:
    max_bytes = source.limits.max_bytes * MAX_UNPACKING_FACTOR
    # zipfile never unpacks more than an entry declares, so the declared sizes can be trusted.
    with zipfile.ZipFile(io.BytesIO(source.data)) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > max_bytes:
            raise UnreadableFile(f"it unpacks to more than {max_bytes // 10**6:,} MB. Split it.")


PDF = FileFormat("PDF", read_pdf, (".pdf",), signature=rb"%PDF-")
TEXT = FileFormat("text", read_text)

# A file has the first format that it matches, and is text if it matches none.
FORMATS = [
    PDF,
    FileFormat("Word", read_word, (".docx",), zip_folder="word/"),
    FileFormat("Excel", read_workbook, (".xlsx", ".xlsm"), zip_folder="xl/"),
    FileFormat(
        "OpenDocument spreadsheet",
        read_workbook,
        (".ods",),
        signature=rb"PK\x03\x04.*application/vnd\.oasis\.opendocument\.spreadsheet",
    ),
    FileFormat("PowerPoint", read_slides, (".pptx",), zip_folder="ppt/"),
    FileFormat(
        "OpenDocument text",
        read_odt,
        (".odt", ".ott"),
        signature=rb"PK\x03\x04.*application/vnd\.oasis\.opendocument\.text",
    ),
    # It has no suffix here, since programs also save plain text as .rtf, and RTF as .doc.
    FileFormat("RTF", read_rtf, signature=rb"(\xef\xbb\xbf)?\s*\{\\rtf"),
    FileFormat(
        "picture",
        read_picture,
        # PNG, JPEG, GIF, WebP, TIFF in both byte orders, and BMP
        signature=rb"\x89PNG\r\n|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|II\*\0|MM\0\*|BM....\0\0\0\0",
    ),
    FileFormat(
        "HEIC or AVIF picture",
        refuse_heic_picture,
        signature=rb"....ftyp(hei[cx]|mif1|avif)",
    ),
    FileFormat("old Office file", read_old_office_file, signature=rb"\xd0\xcf\x11\xe0"),
    FileFormat("archive", refuse_archive, signature=ZIP_SIGNATURE),
    FileFormat("web page", read_web_page, (".html", ".htm", ".xhtml", ".mhtml", ".mht")),
    FileFormat("email", read_email, (".eml",), needs_decoding=True),
]


def read_document(source: SourceFile) -> Document:
    with refuse_if_damaged():
        return source.format.read(source)


def detect_format(file: IO[bytes], name: str) -> FileFormat:
    """Return the first format that matches. Only the file's start and a ZIP's list of entries are read."""
    head = file.read(HEAD_BYTES)
    zip_entries = list_zip_entries(file) if head.startswith(ZIP_SIGNATURE) else []
    for candidate in FORMATS:
        if candidate.matches(suffix_of(name), head, zip_entries):
            return candidate
    return TEXT


def list_zip_entries(file: IO[bytes]) -> list[str]:
    try:
        with zipfile.ZipFile(file) as archive:
            return archive.namelist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise UnreadableFile(DAMAGED) from None


def binary_format_for_suffix(name: str) -> FileFormat | None:
    """Return the binary format that the suffix of `name` stands for, such as PDF for "a.pdf", or None."""
    for candidate in FORMATS:
        if not candidate.is_text and suffix_of(name) in candidate.suffixes:
            return candidate
    return None


def suffix_of(name: str) -> str:
    return PurePath(name).suffix.lower()
