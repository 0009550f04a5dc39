"""Reading emails."""

import base64
from email.message import EmailMessage

import pytest

from glassloop.tools import Files

QUOTE = "Le devis révisé pour la toiture, après la visite de votre maison, sera de €12,480.50 hors taxes."


def make_message(subject="Devis révisé", text=QUOTE, **options):
    message = EmailMessage()
    message["From"], message["Subject"] = "Zoë <a@example.com>", subject
    message.set_content(text, **options)
    return message


@pytest.mark.parametrize("charset", ["utf-8", "iso-8859-15", "windows-1252"])
@pytest.mark.parametrize("transfer", ["base64", "quoted-printable", "8bit"])
@pytest.mark.parametrize("subtype", ["plain", "html"])
def test_headers_and_text_are_decoded(read, charset, transfer, subtype):
    data = bytes(make_message(charset=charset, cte=transfer, subtype=subtype))
    assert read(data, "a.eml")["text"] == f"From: Zoë <a@example.com>\nSubject: Devis révisé\n\n{QUOTE}"


def test_of_two_versions_only_the_html_is_read(read):
    message = make_message(text="Price 90 75")
    message.add_alternative("<p>Price <s>90</s> 75", subtype="html")
    assert read(bytes(message), "a.eml")["text"].endswith("révisé\n\nPrice [struck out: 90] 75")


def test_flowed_lines_are_joined(read):
    data = b"Content-Type: text/plain; format=flowed; delsp=yes\r\n\r\nPay 1,2 \r\n50 now\r\n"
    assert read(data, "a.eml")["text"] == "Pay 1,250 now"


def test_attachments_are_named_and_read_or_marked(read, make_pdf):
    message = make_message()
    pdf = make_pdf("Cover.", "The deposit is 875.")
    message.add_attachment(pdf, "application", "octet-stream", filename="devis é.pdf")
    message.add_attachment("Łódź,5", subtype="csv", charset="iso-8859-2", filename="b.csv")
    message.add_attachment(b"\x7fELF\2\1\1\0\0\0", "application", "octet-stream", filename="c.exe")
    text = read(bytes(message), "a.eml")["text"]
    assert "Attachments: devis é.pdf, b.csv, c.exe\n" in text
    assert "[Attachment: devis é.pdf, page 2]\nThe deposit is 875.\n[Attachment: b.csv]\nŁódź,5\n" in text
    assert "[Attachment: c.exe]\n[Not read: it has NUL bytes" in text


def test_a_forwarded_message_is_read_with_its_headers(read):
    message = make_message("Fwd", "See below.")
    message.add_attachment(make_message(cte="base64"))
    expected = (
        f"[Forwarded message: Devis révisé]\nFrom: Zoë <a@example.com>\nSubject: Devis révisé\n\n{QUOTE}"
    )
    assert read(bytes(message), "a.eml")["text"].endswith(expected)


def test_a_forwarded_message_in_base64_is_read(read):
    head = b"Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n"
    assert read(head + base64.encodebytes(bytes(make_message())), "a.eml")["text"].endswith(QUOTE)


def test_both_searches_find_encoded_text(tmp_path):
    (tmp_path / "a.eml").write_bytes(bytes(make_message(cte="base64")))
    files = Files(tmp_path)
    assert QUOTE in files.search_documents("toiture")["passages"][0]["text"]
    assert files.search_files("*", contains="€12,480.50")["files"][0]["matching_lines"] == 1


@pytest.mark.parametrize("transfer", ["base64", "quoted-printable"])
@pytest.mark.parametrize("line_end", [b"\r", b"  \r\n"])
def test_padded_lines_and_old_line_ends_are_decoded(read, transfer, line_end):
    lines = bytes(make_message(cte=transfer)).splitlines()
    data = b"".join(line + (line_end if line else line_end.lstrip(b" ")) for line in lines)
    assert read(data, "a.eml")["text"].endswith(QUOTE)
