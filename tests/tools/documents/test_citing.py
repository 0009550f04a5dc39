"""Finding a passage, and proving a citation of it, through the real loop."""

import pytest

from fakes.service import call, say
from glassloop.agent import Agent
from glassloop.agent.page.render.export import export_page
from glassloop.app import SAMPLES
from glassloop.tools import Files

CAP = "The liability\ncap shall not exceed $48,250 in any year."


@pytest.fixture
def files(tmp_path, make_pdf):
    (tmp_path / "old.pdf").write_bytes(make_pdf("Notice is 60 days.", "Nothing here.", CAP))
    (tmp_path / "new.pdf").write_bytes(make_pdf("Preface.", "Notice is 90 days.", "Nothing here.", CAP))
    return Files(tmp_path)


@pytest.fixture
def ask(gemini, files):
    async def ask(answer):
        gemini.script(call("search_documents", query="liability cap", path="old.pdf"))
        gemini.always = lambda _: say(answer)
        run = await Agent(gemini.spec, [files.search_documents], review=True).ask("What is the cap?")
        return run.log, next(event for event in run.log.events if event.type == "review")

    return ask


def test_a_phrase_is_found_across_a_line_break_in_each_file(files):
    found = files.search_documents('"liability cap"')["passages"]
    assert {(each["path"], each["page"]) for each in found} == {("old.pdf", 3), ("new.pdf", 4)}
    assert "nowhere: zebra" in files.search_documents("zebra")["note"]


def test_pages_are_read_by_number_and_a_changed_file_is_read_again(files, tmp_path, make_pdf):
    assert "Notice" not in files.read_file("old.pdf", pages="2-3")["text"]
    with pytest.raises(ValueError, match="pages 1 to 3"):
        files.read_file("old.pdf", pages="9")
    (tmp_path / "old.pdf").write_bytes(make_pdf("Void."))
    assert files.read_file("old.pdf")["text"] == "[Page 1]\nVoid."


def test_a_change_has_its_page_in_both_versions(files):
    [change] = [each for each in files.compare_files("old.pdf", "new.pdf")["changes"] if each["removed"]]
    assert (change["added"][-2:], change["old"][0]["page"], change["new"][-1]["page"]) == ("90", 1, 2)


def test_listing_parses_no_document(files, tmp_path):
    (tmp_path / "torn.pdf").write_bytes(b"%PDF-1.7 and no more")
    assert [each["kind"] for each in files.search_files("*.pdf")["files"]] == ["PDF"] * 3


async def test_a_figure_is_highlighted_on_its_page_which_the_export_carries(ask):
    log, review = await ask('Page 3 says "the liability cap shall not exceed" $48,250.')
    assert {mark.kind: mark.verdict for mark in review.marks} == dict.fromkeys(
        ["page", "quotation", "figure"], "matched"
    )
    figure, [page] = review.marks[-1], review.images
    assert (figure.label, figure.image, len(figure.boxes)) == ("From old.pdf, page 3", page.key, 1)
    [(left, top, right, bottom)] = figure.boxes
    assert 0 < right - left < 0.2 and 0 < bottom - top < 0.05
    assert page.image[-60:] in export_page(log)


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


async def test_hiding_a_key_never_changes_the_file_that_holds_it(gemini, files, tmp_path):
    key = "AIza" + "x" * 35
    (file := tmp_path / "app.ini").write_text(f"key = {key}\nport = 1\n")
    write = call("write_file", path="app.ini", content="key = [key hidden]\nport = 2\n")
    gemini.script(call("read_file", path="app.ini"), write, say("Done."))
    await Agent(gemini.spec, [files.read_file, files.write_file], approve_all=True).ask("Use port 2.")
    assert file.read_text() == f"key = {key}\nport = 2\n"
    assert key not in str(gemini.requests)


async def test_a_small_model_is_told_the_sentence_that_fits_and_not_the_start_of_its_page(gemini):
    gemini.script(call("search_documents", query="What interest is there on late sums?"), say("1.5%"))
    log = (await Agent(gemini.spec, [Files(SAMPLES).search_documents]).ask("What is the interest?")).log
    [brief] = [event.description["brief"] for event in log.events if event.type == "tool_result"]
    assert brief.startswith("[sample-agreement.pdf, page 2] Late sums carry interest at 1.5% a month.")
