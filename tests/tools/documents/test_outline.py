"""The first reading of a long document gives its outline, and a heading leads to its pages."""

import pytest
from reportlab.pdfgen.canvas import Canvas

from glassloop.tools import Files
from glassloop.tools.documents.description import describe_reading

CHAPTERS = {1: "Overview", 9: "Liquidity and Capital Resources", 12: "Outlook"}


@pytest.fixture
def report(tmp_path):
    canvas = Canvas(None, pagesize=(600, 800))
    for page in range(1, 21):
        canvas.setFont("Helvetica-Bold", 10)
        canvas.drawString(40, 30, f"Annual report {page}")
        if page == 10:
            canvas.drawString(40, 740, "Credit lines")
        if page in CHAPTERS:
            canvas.setFont("Helvetica-Bold", 16)
            canvas.drawString(40, 740, CHAPTERS[page])
        canvas.setFont("Helvetica", 10)
        if page == 15:
            canvas.drawString(40, 740, "Table 4: Sales by region")
        for line in range(40):
            canvas.drawString(
                40,
                700 - 14 * line,
                f"Sentence {page * 100 + line} is ordinary prose, and it goes on for a while.",
            )
        canvas.showPage()
    (tmp_path / "report.pdf").write_bytes(canvas.getpdfdata())
    return Files(tmp_path)


def pages_of(reading):
    sources = describe_reading(reading)["sources"]
    return [source["extent"]["first"] for source in sources if "extent" in source]


def test_a_long_pdf_gives_its_outline_and_opening_pages(report):
    reading = report.read_file("report.pdf")
    assert reading["outline"].split("\n")[-4:] == [
        "Liquidity and Capital Resources (page 9)",
        " Credit lines (page 10)",
        "Outlook (page 12)",
        " Table 4: Sales by region (page 15)",
    ]
    assert pages_of(reading) == [1, 2, 3, 4] and 'pages="5-20"' in reading["advice"]
    assert list(reading).index("outline") < list(reading).index("text")
    assert "Liquidity" not in str(describe_reading(reading)) and "Go on" not in str(describe_reading(reading))


def test_a_heading_leads_to_the_pages_up_to_the_next_of_its_level(report):
    assert pages_of(report.read_file("report.pdf", pages="liquidity and capital resources")) == [
        9,
        10,
        11,
        12,
    ]
    with pytest.raises(ValueError, match="The nearest are: Liquidity and Capital Resources"):
        report.read_file("report.pdf", pages="Liquidity risk")


def test_the_model_is_told_that_a_heading_may_be_missed_or_its_part_cut_short(report):
    with pytest.raises(ValueError, match="Some headings are missed, so look for it with search_documents"):
        report.read_file("report.pdf", pages="Dividends")
    assert "may go on after page 12" in report.read_file("report.pdf", pages="Liquidity")["advice"]
    assert "may go on" not in report.read_file("report.pdf", pages="9-12")["advice"]


def test_start_line_reads_a_long_document_from_its_start(report):
    reading = report.read_file("report.pdf", start_line=1)
    assert "outline" not in reading and pages_of(reading) == list(range(1, 21))


def test_a_reading_ends_with_a_whole_page_and_names_the_rest(report, monkeypatch):
    whole = report.read_file("report.pdf", pages="3-4")["text"]
    monkeypatch.setattr("glassloop.tools.files.tools.MAX_READING_CHARS", len(whole) + 500)
    reading = report.read_file("report.pdf", pages="3-6, 9")
    assert reading["text"] == whole and reading["advice"].endswith('Go on with pages="5-6, 9".')


def test_a_part_of_a_page_is_marked_as_partial(report):
    source = describe_reading(report.read_file("report.pdf", pages="3", end_line=5))["sources"][0]
    assert source["extent"] == {"unit": "page", "first": 3, "last": 3, "total": 20, "partial": True}


def test_an_outline_that_is_too_long_loses_its_lowest_level_and_not_its_end(read):
    chapters = []
    for chapter in range(100):
        parts = [f"## Detail {chapter}.{part} of this chapter\nSome words about it." for part in range(20)]
        chapters += [f"# Chapter {chapter}", *parts]
    outline = read("\n".join(chapters).encode(), "book.md")["outline"]
    assert len(outline) < 20_100 and "left out" in outline
    assert all(f"Chapter {chapter} (line {chapter * 41 + 1})" in outline for chapter in range(100))


def test_a_heading_brings_its_subsections_and_counts_lines_in_the_whole_file(read):
    reading = read(b"# One\na\n# Two\nb\n## Detail\nc\n# Three\nd", "notes.md", pages="Two")
    extents = [source["extent"] for source in describe_reading(reading)["sources"][:-1]]
    assert reading["text"] == "# Two\nb\n## Detail\nc"
    assert [(each["first"], each["last"], each["total"]) for each in extents] == [(3, 4, 8), (5, 6, 8)]


def test_a_long_text_without_headings_comes_whole(read):
    text = "\n".join(["A line of a long log."] * 3_000)
    assert read(text.encode())["text"] == text


@pytest.mark.parametrize(
    ("name", "heading", "page"),
    [
        ("AMD_2015_10K.pdf", "Consolidated Balance Sheets", 58),
        ("GENERALMILLS_2022_10K.pdf", "Consolidated Balance Sheets", 47),
        ("NIKE_2023_10K.pdf", "LIQUIDITY AND CAPITAL RESOURCES", 48),
        ("MGMRESORTS_2022Q4_EARNINGS.pdf", "CONSOLIDATED BALANCE SHEETS", 12),
    ],
)
def test_a_real_reports_outline_leads_to_its_parts(shared_data, name, heading, page):
    files = Files(shared_data / "real")
    assert f"{heading} (page {page})" in files.read_file(name)["outline"]
    assert pages_of(files.read_file(name, pages=heading))[0] == page


def test_a_blank_page_counts_as_read(read, make_pdf):
    assert pages_of(read(make_pdf("One.", "", "Three."), "a.pdf")) == [1, 2, 3]
