"""Text files and web pages, in the encodings that people save them in."""

import pytest

WESTERN = ["café", "Price: £5", "It’s €5 — “final”", "Größe: 5 m²", "José;São Paulo\nZoë;Zürich"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_western_text_reads_the_same_however_it_was_saved(read, encoding, newline):
    results = [read(f"{text}\n".replace("\n", newline).encode(encoding)) for text in WESTERN]
    assert [result["text"] for result in results] == WESTERN
    assert {"note" in result for result in results} == {encoding == "cp1252"}


@pytest.mark.parametrize(
    "text",
    ["20°C ± 2", "Vifu 👩‍🔬 ✅,£3.50", "# coding: latin-1\né", "\x1b[31mred", "~{<:Ky2;S{#,~}", "a\fb", ""],
)
def test_valid_utf8_is_never_taken_for_anything_else(read, text):
    assert read(text.encode())["text"] == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("имя,город\nИван,Москва\nОльга,Тверь", "cp1251"),
        ("名前,都市\n田中,東京\n山田,大阪です", "cp932"),
        ("姓名,城市\n张三,北京\n李四,上海", "gb18030"),
    ],
)
def test_other_common_code_pages_are_guessed_and_the_guess_is_stated(read, text, encoding):
    result = read(text.encode(encoding))
    assert (result["text"], f"{encoding} is a guess" in result["note"]) == (text, True)


def test_a_wrong_guess_is_flagged_and_can_be_corrected(read):
    data = "20°C ± 2".encode("cp1252")  # also valid Japanese
    assert "is a guess" in read(data)["note"]
    assert read(data, encoding="cp1252")["text"] == "20°C ± 2"


@pytest.mark.parametrize("encoding", ["cp1250", "utf-16-le"])
def test_any_encoding_can_be_named(read, encoding):
    assert read("Łódź".encode(encoding), encoding=encoding)["text"] == "Łódź"
    with pytest.raises(ValueError, match="no encoding named zip"):
        read(b"a", encoding="zip")


@pytest.mark.parametrize(
    ("text", "encoding", "label"),
    [
        ("“Café” costs €5", "cp1252", "ISO-8859-1"),
        ("Łódź ąś", "iso8859-2", "iso-8859-2"),
        ("Łódź ąś", "cp1250", "windows-1250"),
        ("東京", "cp932", "Shift_JIS"),
        ("Zoë 東京", "utf-8", "utf-8"),
    ],
)
def test_a_saved_web_page_is_read_in_the_charset_that_it_declares(read, text, encoding, label):
    page = f'<meta charset="{label}"><p>{text}</p>'
    assert read(page.encode(encoding), "a.html")["text"] == text
