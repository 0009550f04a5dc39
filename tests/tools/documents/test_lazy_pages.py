"""A PDF's pages are laid out only when they are needed, and a search still finds what they hold."""

import re
import shutil
from pathlib import Path

import pytest
from reportlab.pdfgen.canvas import Canvas

from glassloop.tools import Files
from glassloop.tools.documents.limits import OWNER_LIMITS
from glassloop.tools.documents.loading import DocumentLoader

SAVED_FILES = Path(__file__).parent / "files"
PROSE = "\n".join(["These are enough ordinary words to fill a line of the page."] * 4)


def test_only_the_pages_that_are_asked_for_are_laid_out_and_they_are_cached(tmp_path, make_pdf):
    file = tmp_path / "a.pdf"
    file.write_bytes(make_pdf(*[PROSE] * 9))
    loader = DocumentLoader(OWNER_LIMITS, tmp_path / "cache")
    assert loader.load(file).parsed.laid_out == {}
    loader.load(file).sections([3, 7])
    assert list(loader.load(file).parsed.laid_out) == [3, 7]


def test_a_page_is_the_same_whichever_pages_were_read_before(tmp_path, make_pdf):
    pages = [f"{PROSE}\nWe rent a ware-\nhouse in town.", PROSE, f"{PROSE}\nThe warehouse is large."]
    (tmp_path / "a.pdf").write_bytes(make_pdf(*pages))
    alone = Files(tmp_path).read_file("a.pdf", pages="1")
    files = Files(tmp_path)
    files.read_file("a.pdf", pages="2-3")
    assert files.read_file("a.pdf", pages="1") == alone and "a warehouse" in alone["text"]
    assert {each["page"] for each in Files(tmp_path).search_documents("warehouse")["passages"]} == {1, 3}


@pytest.mark.parametrize("name", sorted(file.name for file in SAVED_FILES.glob("*.pdf")))
def test_a_search_finds_the_words_of_the_laid_out_text(tmp_path, name):
    shutil.copy(SAVED_FILES / name, tmp_path)
    text = re.sub(r"\[[^\]]*\]", " ", Files(tmp_path).read_file(name)["text"])  # without the reader's marks
    words = list(dict.fromkeys(re.findall(r"[^\W_]{2,}", text)))
    files = Files(tmp_path)
    assert words
    for start in range(0, len(words), 20):
        found = files.search_documents(" ".join(words[start : start + 20]))
        assert found["passages"] and "nowhere" not in found.get("note", "")


@pytest.mark.parametrize(("word", "rise", "query"), [("CO", -3, "CO2"), ("$250", 4, "250")])
def test_a_word_with_a_raised_or_lowered_digit_is_found(tmp_path, word, rise, query):
    canvas = Canvas(None)
    text = canvas.beginText(40, 700)
    text.textLines(PROSE)
    text.textOut(f"It is {word}")
    text.setFont("Helvetica", 7)
    text.setRise(rise)
    text.textOut("2")
    canvas.drawText(text)
    (tmp_path / "a.pdf").write_bytes(canvas.getpdfdata())
    found = Files(tmp_path).search_documents(query)
    assert len(found["passages"]) == 1 and "note" not in found


def test_reading_says_how_far_it_is(tmp_path, make_pdf):
    (tmp_path / "a.pdf").write_bytes(make_pdf(*[PROSE] * 3))
    reports = []
    Files(tmp_path).read_file("a.pdf", pages="2", report=reports.append)
    assert (reports[0], reports[-1]) == ("Opening a.pdf, page 1 of 3", "Reading a.pdf, page 2 of 3")
