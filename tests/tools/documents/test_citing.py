"""Checking a citation of a document, through the real loop."""

import pytest

from fakes.service import call, say
from glassloop.agent import Agent, Tool
from glassloop.agent.page.render.export import export_page
from glassloop.agent.page.render.sources import EXPORT_PIXELS, show_places
from glassloop.tools.documents.description import describe_comparison, describe_reading, describe_search


@pytest.fixture
def ask(gemini, files):
    async def ask(answer):
        gemini.script(call("search_documents", query="liability cap", path="old.pdf"))
        gemini.always = lambda _: say(answer)
        run = await Agent(gemini.spec, [files.search_documents], review=True).ask("What is the cap?")
        return run.log, next(event for event in run.log.events if event.type == "review")

    return ask


async def test_a_figure_is_highlighted_on_its_page_which_the_export_carries(ask, files):
    log, review = await ask('Page 3 says "the liability cap shall not exceed" $48,250.')
    assert {mark.kind: mark.verdict for mark in review.marks} == dict.fromkeys(
        ["page", "quotation", "figure"], "matched"
    )
    figure = review.marks[-1]
    page = show_places(Tool.of(files.search_documents), [figure.place], EXPORT_PIXELS)
    assert (
        figure.label.startswith("From old.pdf, page 3: “") and "cap shall not exceed $48,250" in figure.label
    )
    [boxes] = page.boxes
    assert page.part == 3 and 1 <= len(boxes) <= 2  # one for each line of its sentence
    assert all(right > left and 0 < bottom - top < 0.05 for left, top, right, bottom in boxes)
    assert page.image[-60:] in export_page(
        log, lambda _: {"search_documents": Tool.of(files.search_documents)}
    )


@pytest.mark.parametrize(
    ("answer", "told"),
    [
        ("The cap is $48,250 (page 2).", "is in old.pdf, page 3"),
        ('It says "the liability cap shall never exceed $48,250 in any year".', "shall not exceed"),
        ('It says "all losses are paid back without any limit".', "in nothing that was read"),
    ],
)
async def test_a_wrong_page_or_an_invented_quotation_goes_back(ask, answer, told):
    _, review = await ask(answer)
    assert told in review.feedback


@pytest.mark.parametrize(
    ("source", "quoted", "exact"),
    [
        ("Liability shall not exceed $1,000,000 in a year.", "Liability shall not exceed $1,000", False),
        (
            "Liability shall not exceed $1,000 in a year.",
            "Liability shall not exceed [$9,000] in a year",
            False,
        ),
        ("The late fee per day is 500 dollars.", "The late fee per day is 50", False),
        ("Die Gebühr beträgt pro Monat 1,5 Prozent.", "Die Gebühr beträgt pro Monat 15 Prozent", False),
        ("The margin was -4.2% this year.", "The margin was 4.2% this year", False),
        ("The cap on damages is €5 million.", "The cap on damages is $5 million", False),
        ("The drug is not safe for children.", "The drug is … safe for children", False),
        ("It is unlawful to sublet the flat.", "lawful to sublet the flat", False),
        ("The margin was −4.2 % in 2019–2020.", "The margin was -4.2% in 2019-2020", True),
        ("The fee is $250¹ for each ware-\nhouse visit.", "The fee is $250 for each warehouse visit", True),
        ("The fee, if it is due, is $ 1,250 a year.", "The fee … is $1,250 a year.", True),
    ],
)
async def test_only_whole_words_and_figures_are_word_for_word(gemini, files, tmp_path, source, quoted, exact):
    (tmp_path / "terms.txt").write_text(source, "utf-8")
    gemini.script(call("read_file", path="terms.txt"))
    gemini.always = lambda _: say(f'It says "{quoted}".')
    run = await Agent(gemini.spec, [files.read_file], review=True).ask("What does it say?")
    assert (("quotation", "matched") in [(m.kind, m.verdict) for m in run.log.events[-2].marks]) == exact


def handbook(rent):
    return (
        "<html><h1>Handbook</h1><h2>Leeds branch</h2><h3>Budget</h3><p>Rent is 2,044.</p>"
        f"<h2>Truro branch</h2><h3>Budget</h3><p>Rent is {rent}.</p></html>"
    )


def test_a_source_is_named_by_the_path_of_its_headings(files, tmp_path):
    (tmp_path / "a.html").write_text(handbook("4,728"))
    (tmp_path / "b.html").write_text(handbook("4,900"))
    found = files.search_documents("Truro rent", "a.html")
    assert found["passages"][0]["title"] == "Truro branch › Budget"
    for description in [
        describe_search(found),
        describe_reading(files.read_file("a.html")),
        describe_comparison(files.compare_files("a.html", "b.html")),
    ]:
        [source] = [each for each in description["sources"] if "a.html, Truro branch › " in each["name"]]
        assert (source["name"], source["title"]) == ("a.html, Truro branch › Budget", "Truro branch › Budget")


def test_a_reading_of_a_heading_says_which_headings_are_above_it(files, tmp_path):
    (tmp_path / "a.html").write_text(handbook("4,728"))
    both = files.read_file("a.html", pages="Budget")
    assert both["headings"] == ["Leeds branch › Budget", "Truro branch › Budget"]
    assert files.read_file("a.html", pages="Truro branch › Budget")["text"] == "Budget\nRent is 4,728."


def test_a_markdown_file_has_a_source_for_each_heading(files, tmp_path):
    (tmp_path / "a.md").write_text("# Leeds\n## Budget\nRent is 5.\n# Truro\n## Budget\nRent is 6.")
    titles = [source.get("title") for source in describe_reading(files.read_file("a.md"))["sources"]]
    assert titles[:4] == ["Leeds", "Leeds › Budget", "Truro", "Truro › Budget"]


@pytest.mark.parametrize(("footer", "printed"), [("A - {}", "A-2"), ("F-{}", "F-2"), ("Form 10-K - {}", "2")])
def test_a_prefix_belongs_to_the_printed_page_number(drawn_lines, footer, printed):
    body = (72, 300, "The company sells drinks.")
    pages = [[body], *([body, (290, 770, footer.format(number))] for number in (1, 2, 3))]
    assert f"[Page 3] [printed as {printed}]" in drawn_lines(*pages)


@pytest.mark.parametrize(("answer", "page"), [("The cap is $48,250", 2), ("The fee is $7,125", 3)])
async def test_a_pages_position_comes_before_its_printed_number(
    gemini, files, tmp_path, drawn_lines, answer, page
):
    cap, fee = (72, 300, "The cap is $48,250."), (72, 400, "The fee is $7,125.")
    drawn_lines([(72, 300, "Cover")], [cap, (295, 770, "1")], [cap, fee, (295, 770, "2")])
    gemini.script(call("read_file", path="drawn.pdf"), say(f"{answer}[^3] (page 2)."))
    run = await Agent(gemini.spec, [files.read_file], review=True).ask("What is it?")
    reference = run.log.events[-2].marks[-1]
    assert (reference.kind, reference.verdict, reference.place.page) == ("page", "matched", page)
