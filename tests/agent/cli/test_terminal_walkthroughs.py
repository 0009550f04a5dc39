"""The commands of the manual's walkthroughs run as they are written, and print what the manual says."""

import re
import shlex
import shutil

import docx
import pytest

from fakes.walkthroughs import Walkthrough
from glassloop.app import SAMPLES


@pytest.fixture
def follow(glassloop, gemini, folder):
    """Run a walkthrough's commands in order, and return all that they print."""
    shutil.copytree(SAMPLES, folder / "samples")

    def run(walkthrough):
        gemini.script(*walkthrough.replies)
        printed, conversation = "", None
        for line in "".join(walkthrough.blocks("sh")).splitlines():
            words, stdin = shlex.split(line), ""
            if words[0] == "echo":  # echo TEXT | glassloop ...
                stdin, words = words[1], words[3:]
            assert words[0] == "glassloop"
            arguments = [conversation if word == "ID" else word for word in words[1:]]
            ran = glassloop(*arguments, stdin=stdin.encode())
            assert ran.code == 0, ran.err
            if arguments[0] == "ask":
                conversation = ran.id
            printed += ran.out + ran.err
        for block in walkthrough.blocks("text"):
            assert block.strip() in printed
        return printed

    return run


def test_a_figure_from_the_wrong_year_is_corrected_and_its_receipt_names_the_cell(follow):
    printed = follow(Walkthrough("report"))
    assert "which has 6,315" in printed
    assert "4,940: Operating profit, 2024, page 2 of sample-report.pdf" in printed
    assert "MISMATCH" not in printed


def test_a_spreadsheets_totals_are_the_manuals_and_reach_the_word_document(follow, folder):
    walkthrough = Walkthrough("spreadsheet")
    follow(walkthrough)
    document = docx.Document(folder / "revenue.docx")
    exported = [[cell.text for cell in row.cells] for row in document.tables[0].rows[1:]]
    in_manual = re.findall(r"\| (\w+) \| ([\d,.]+) \|", walkthrough.text)
    assert [(region, total.replace(",", "")) for region, total in exported] == [
        (region, total.replace(",", "")) for region, total in in_manual
    ]
    assert len(document.inline_shapes) == 1


def test_a_colleague_with_the_same_data_can_verify_the_exported_page(follow, glassloop, folder, monkeypatch):
    follow(Walkthrough("spreadsheet"))
    monkeypatch.setenv("GLASSLOOP_HOME", str(folder / "colleague"))
    ran = glassloop("verify", "revenue.html", "--files", "samples")
    assert ran.code == 0
    assert "0 differ, 0 skipped" in ran.out


def test_a_readers_own_tool_runs_alone_and_for_the_model(follow, folder, gemini):
    walkthrough = Walkthrough("tool")
    (folder / "stock.py").write_text(walkthrough.blocks("python")[0], "utf-8")
    follow(walkthrough)
    assert "140" in str(gemini.results())
