"""Searching documents for passages."""

from reportlab.pdfgen.canvas import Canvas

from fakes.service import call, say
from glassloop.agent import Agent
from glassloop.app import SAMPLES
from glassloop.tools import Files
from glassloop.tools.documents.description import describe_search


def test_a_phrase_is_found_across_a_line_break_in_each_file(files):
    found = files.search_documents('"liability cap"')["passages"]
    assert {(each["path"], each["page"]) for each in found} == {("old.pdf", 3), ("new.pdf", 4)}
    assert "nowhere: zebra" in files.search_documents("zebra")["note"]


async def test_a_small_model_is_told_the_sentence_that_fits_and_not_the_start_of_its_page(gemini):
    gemini.script(call("search_documents", query="What interest is there on late sums?"), say("1.5%"))
    log = (await Agent(gemini.spec, [Files(SAMPLES).search_documents]).ask("What is the interest?")).log
    [brief] = [event.description["brief"] for event in log.events if event.type == "tool_result"]
    assert brief.startswith("[sample-agreement.pdf, page 2] Late sums carry interest at 1.5% a month.")


def test_ten_passages_are_returned_and_every_page_with_the_phrase_is_listed(tmp_path, make_pdf):
    pages = ["Converse sold shoes."] * 14 + ["Nothing here.", "The conversion is done.", "Converse grew."]
    (tmp_path / "a.pdf").write_bytes(make_pdf(*pages))
    found = Files(tmp_path).search_documents('"Converse"')
    assert len(found["passages"]) == 10
    assert [(each["with"], each["passages"], each["pages"]) for each in found["matches"]] == [
        ("the exact phrase", 15, "1-14, 17"),
        ("another form of the phrase", 1, "16"),
    ]


def test_each_file_that_matches_has_a_passage(tmp_path, make_pdf):
    (tmp_path / "many.pdf").write_bytes(make_pdf(*["Net revenue, and net revenue again."] * 15))
    (tmp_path / "one.txt").write_text("Among many other things, there was some revenue.")
    (tmp_path / "none.txt").write_text("Nothing here.")
    found = Files(tmp_path).search_documents("net revenue")
    assert [each["path"] for each in found["passages"]] == ["many.pdf"] * 9 + ["one.txt"]
    assert sorted(describe_search(found)["searched"]) == ["many.pdf", "none.txt", "one.txt"]


def test_a_match_in_a_table_brings_the_whole_table_once(tmp_path):
    canvas = Canvas(None, pagesize=(600, 800))
    canvas.drawString(40, 770, "Costs (in millions)")
    rows = [("", "2031", "2030")]
    rows += [
        (f"Spending on the project named {'abcdefgh'[n % 8] * 4}", f"1,{n:03}", f"2,{n:03}")
        for n in range(45)
    ]
    for number, (label, *cells) in enumerate(rows):
        canvas.drawString(40, 750 - 15 * number, label)
        for x, cell in zip((400, 500), cells, strict=True):
            canvas.drawRightString(x, 750 - 15 * number, cell)
    (tmp_path / "a.pdf").write_bytes(canvas.getpdfdata())
    [passage] = Files(tmp_path).search_documents("project 1,030")["passages"]
    lines = passage["text"].split("\n")
    assert lines[:2] == ["Costs (in millions)", "| 2031 | 2030"] and len(lines) == 47


def test_a_match_in_a_huge_table_brings_its_headings_and_whole_rows(tmp_path):
    rows = [f"order{number},Ann Lee,{number * 3}" for number in range(5_000)]
    (tmp_path / "orders.csv").write_text("\n".join(["id,buyer,amount", *rows]))
    passage = Files(tmp_path).search_documents("order4000")["passages"][0]
    headings, *shown = passage["text"].split("\n")
    first = passage["line"] - 2
    assert headings == "id,buyer,amount" and rows[4000] in shown and shown == rows[first : first + len(shown)]


def test_advice_for_the_model_is_not_shown_to_people(files):
    found = files.search_documents("zebra")
    assert "search again" in found["advice"] and "search again" not in str(describe_search(found)["blocks"])


def test_a_word_that_is_nowhere_finds_the_words_that_begin_with_it(tmp_path, make_pdf):
    (tmp_path / "a.pdf").write_bytes(make_pdf("Prussia is history.", "We left the Russian market."))
    found = Files(tmp_path).search_documents("Russia")
    assert [passage["page"] for passage in found["passages"]] == [2]
    assert found["note"] == '"Russia" is nowhere, so words that begin with it count, such as: russian.'

    (tmp_path / "b.txt").write_text("Russia is large.")
    assert [each["path"] for each in Files(tmp_path).search_documents("Russia")["passages"]] == ["b.txt"]


def write_pages(file, *pages):
    """Each page is a list of lines as (y, text), in the order of drawing. It gets a header and a footer."""
    canvas = Canvas(None, pagesize=(600, 800))
    for number, page in enumerate(pages, 1):
        for y, text in [(30, "The lease of Mill Lane"), *page, (770, f"Page {number}")]:
            canvas.drawString(40, 800 - y, text)
        canvas.showPage()
    file.write_bytes(canvas.getpdfdata())


PROSE = [(200 + 15 * number, "These ordinary words are enough to fill a line.") for number in range(4)]


def test_a_phrase_is_found_over_the_end_of_a_page(tmp_path):
    ending = [*PROSE, (700, "The lease ends upon a change")]
    whole = [*PROSE, (300, "No change of control is planned.")]
    write_pages(tmp_path / "a.pdf", whole, PROSE, ending, [(100, "of control of the tenant."), *PROSE])
    found = Files(tmp_path).search_documents('"change of control"')
    assert [each["page"] for each in found["passages"][:3]] in ([1, 3, 4], [1, 4, 3])
    assert [each["pages"] for each in found["matches"]] == ["1", "3-4"]

    [entry] = Files(tmp_path).search_files("a.pdf", contains="change of control")["files"]
    assert [match["page"] for match in entry["matches"]] == [1, 3]


def test_a_phrase_is_found_if_other_text_is_drawn_between_its_words(tmp_path):
    broken = [(100, "The lease ends upon a change"), *PROSE, (115, "of control of the tenant.")]
    write_pages(tmp_path / "a.pdf", *[[*PROSE, (300, "No change of control.")]] * 12, broken)
    found = Files(tmp_path).search_documents('"change of control"')
    assert [each["pages"] for each in found["matches"]] == ["1-12", "13"]


def test_pages_with_the_words_apart_are_listed_for_a_quoted_phrase_too(tmp_path, make_pdf):
    (tmp_path / "a.pdf").write_bytes(make_pdf(*["A change of control."] * 11, "A change in its control."))
    matches = Files(tmp_path).search_documents('"change of control"')["matches"]
    assert (matches[-1]["with"], matches[-1]["pages"]) == ("all the words, but apart", "12")
