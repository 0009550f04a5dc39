"""Reading an email (.eml): its headers, its text, the messages that it forwards, and its attachments."""

import base64
import email
import email.policy
import mimetypes
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from email.headerregistry import HeaderRegistry
from email.message import EmailMessage
from typing import Any

from .decoding import codec_for_label, decode, split_lines
from .document import Block, Document, Paragraph, Section, render_blocks
from .errors import UnreadableFile
from .marks import PICTURE_MARK, SCAN_MARK
from .web_pages import read_html

SHOWN_HEADERS = ("From", "Reply-To", "To", "Cc", "Bcc", "Date", "Subject")
# It reads every header as free text, so that an address or a date that breaks the rules is shown as written.
PLAIN_HEADERS = HeaderRegistry(use_default_map=False)
# Mail programs give these names to larger encodings.
WIDER_CHARSETS = {
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "ks_c_5601-1987": "cp949",
    "euc-kr": "cp949",
    "shift_jis": "cp932",
    "iso-8859-8-i": "iso-8859-8",
    "windows-874": "cp874",
}
SOFT_BREAK_PATTERN = re.compile(r"(?<!^--) \n(?=[^>\n])", re.MULTILINE)  # in format=flowed
# The name of a part's encoding, or the "=" that continues a line of quoted-printable text, and then spaces.
PADDED_LINE_PATTERN = re.compile(rb"(?im)(^content-transfer-encoding: *[\w-]+|^.{60,}=)[ \t]+(?=\r?$)")
MAX_ATTACHMENTS_READ = 50

AttachmentReader = Callable[[str, bytes], Document]  # takes a file's name and its bytes


def read(data: bytes, encoding: str | None, read_attachment: AttachmentReader) -> Document:
    reader = EmailReader(encoding, read_attachment)
    sections = reader.read_message(parse_message(data), name=None)
    contents = [str(section.page) for section in sections if section.page]
    return Document("email", sections, note=" ".join(dict.fromkeys(reader.notes)), contents=contents)


def parse_message(data: bytes) -> EmailMessage:
    if data.startswith((b"\xff\xfe", b"\xfe\xff")):  # saved again by an editor, as UTF-16
        data = data.decode("utf-16").encode()
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    # Mail servers may add spaces at the ends of lines, and the library would then leave a part undecoded.
    data = PADDED_LINE_PATTERN.sub(rb"\1", data)
    return email.message_from_bytes(data.removeprefix(b"\xef\xbb\xbf").lstrip(), policy=email.policy.default)


@dataclass
class EmailReader:
    encoding: str | None  # replaces the charsets that the message declares
    read_attachment: AttachmentReader
    notes: list[str] = field(default_factory=list)
    attachments_read: int = 0

    def read_message(self, message: EmailMessage, name: str | None) -> list[Section]:
        """A section for the message, and then those of each attachment."""
        attachments: list[EmailMessage] = []
        body = self.read_body(message, attachments)
        head = header_lines(message)
        if attachments:
            head.append("Attachments: " + ", ".join(map(attachment_name, attachments)))
        blocks: list[Block] = [Paragraph("\n".join([*head, ""]))] if head else []
        sections = [Section(blocks + body, name, f"[{name}]" if name else "")]
        for attachment in attachments:
            sections += self.attachment_sections(attachment)
        return sections

    def read_body(self, part: Any, attachments: list[EmailMessage]) -> list[Block]:
        """The blocks of a part that holds the message's text. Other parts are added to `attachments`."""
        kind = part.get_content_type()
        if kind == "multipart/alternative" and part.is_multipart():
            return self.read_alternatives(part.get_payload(), attachments)
        if part.get_content_maintype() == "multipart" and part.is_multipart():
            return [block for inner in part.get_payload() for block in self.read_body(inner, attachments)]
        if part.get_content_maintype() == "multipart":
            raise UnreadableFile("its parts are damaged or incomplete. Save the message again.")
        if kind not in ("text/plain", "text/html") or part.is_attachment() or part.get_filename():
            attachments.append(part)
            return []
        text = self.decode_part(part, is_html=kind == "text/html")
        return read_html(text) if kind == "text/html" else plain_blocks(part, text)

    def read_alternatives(self, parts: list[Any], attachments: list[EmailMessage]) -> list[Block]:
        """The last version that has text. That is usually HTML, which keeps tables and struck-out text."""
        best: list[Block] = []
        for part in parts:
            blocks = self.read_body(part, attachments)
            if "".join(render_blocks(blocks)).replace(PICTURE_MARK, "").strip() or not best:
                best = blocks
        return best

    def decode_part(self, part: Any, is_html: bool) -> str:
        label = part.get_content_charset() or ""
        # Many programs declare ASCII whatever they send.
        declared = None if label == "us-ascii" else codec_for_label(WIDER_CHARSETS.get(label, label))
        text, guess = decode(part.get_payload(decode=True), self.encoding or declared, is_html)
        if guess:
            self.notes.append(
                f"The message names no encoding; {guess} is a guess. If it is garbled, give one."
            )
        return text

    def attachment_sections(self, part: Any) -> list[Section]:
        name = attachment_name(part)
        if part.get_content_type() in ("message/rfc822", "message/global"):
            return self.read_message(forwarded_message(part), f"Forwarded message: {name}")
        title = f"Attachment: {name}"
        try:
            document = self.attachment_document(part, name)
        except UnreadableFile as cause:
            return [Section([Paragraph(f"[Not read: {cause}]")], title, f"[{title}]")]
        if document.note and document.kind != "web page":  # a web page's note is only about read_file
            self.notes.append(f"{name}: {document.note}")
        return [attached_section(title, document, section) for section in document.sections]

    def attachment_document(self, part: Any, name: str) -> Document:
        if part.get_content_maintype() == "image":
            raise UnreadableFile("it is a picture. Save it, and attach it by itself.")
        if "pkcs7" in part.get_content_type() or part.get_content_type().startswith("application/pgp"):
            raise UnreadableFile("it is a signature, or is signed or encrypted.")
        self.attachments_read += 1
        if self.attachments_read > MAX_ATTACHMENTS_READ:
            raise UnreadableFile(f"only the first {MAX_ATTACHMENTS_READ} attachments are read.")
        if part.is_multipart():  # a report on delivery, which is made of headers
            return self.read_attachment(name, b"".join(map(bytes, part.get_payload())))
        if part.get_content_maintype() == "text" and part.get_content_charset():
            is_html = part.get_content_type() == "text/html"
            return self.read_attachment(name, self.decode_part(part, is_html).encode("utf-8-sig"))
        return self.read_attachment(name, part.get_payload(decode=True))


def header_lines(message: EmailMessage) -> list[str]:
    lines = []
    for shown in SHOWN_HEADERS:
        for name, raw_value in message.raw_items():
            if name.lower() == shown.lower():
                lines.append(f"{shown}: {decode_header(raw_value)}")
    return lines


def decode_header(raw_value: str) -> str:
    text = decode(raw_value.encode("utf-8", "surrogateescape")).text
    return " ".join(str(PLAIN_HEADERS("header", " ".join(text.split()))).split())


def plain_blocks(part: Any, text: str) -> list[Block]:
    text = "\n".join(split_lines(text))
    if str(part.get_param("format")).lower() == "flowed":  # a space at a line's end joins it to the next
        keeps_space = str(part.get_param("delsp")).lower() != "yes"
        text = SOFT_BREAK_PATTERN.sub(" " if keeps_space else "", text)
    return [Paragraph(text.rstrip())] if text.strip() else []


def forwarded_message(part: Any) -> EmailMessage:
    message: EmailMessage = part.get_payload(0)
    encoding = str(part.get("Content-Transfer-Encoding", "")).lower()
    if encoding == "base64":  # the standard forbids this, so the library does not decode it
        return parse_message(base64.b64decode(str(message.get_payload())))
    return message


def attachment_name(part: Any) -> str:
    name = part.get_filename()
    if not name and part.get_content_type() in ("message/rfc822", "message/global"):
        name = forwarded_message(part).get("Subject")
    extension = mimetypes.guess_extension(part.get_content_type()) or ""
    return " ".join(str(name or f"unnamed{extension}").split())


def attached_section(title: str, document: Document, section: Section) -> Section:
    """A section of an attachment, with a name such as "Attachment: quote.pdf, page 2"."""
    name = title
    if section.page:
        is_heading = document.unit == "section"
        name += f", {section.title or section.page}" if is_heading else f", {document.unit} {section.page}"
    marker = f"[{name}] [hidden]" if "hidden" in section.marker else f"[{name}]"
    # A scanned page can be shown only from a file of its own.
    blocks = [Paragraph(PICTURE_MARK) if block == Paragraph(SCAN_MARK) else block for block in section.blocks]
    return Section(blocks, name, marker)
