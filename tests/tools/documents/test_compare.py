"""Comparing two versions of a document."""

import docx
import pytest
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from glassloop.tools import Files

PAY = "The tenant shall pay the rent of $950 within 30 days of each invoice."
REPAIR = "The tenant shall repair any damage to the rooms within 3 days of a notice under clause {}."
NOTICE = (
    "A notice must be in writing, and is taken to arrive on the day after it was posted to the other party."
)
INSURE = "The tenant shall insure the contents of the rooms within 30 days of the start."


def test_a_change_has_its_page_in_both_versions(files):
    [change] = [each for each in files.compare_files("old.pdf", "new.pdf")["changes"] if each["removed"]]
    assert (change["added"][-2:], change["old"][0]["page"], change["new"][-1]["page"]) == ("90", 1, 2)


def write_contract(file, clauses, rows=()):
    """A .docx file has automatic numbers, and the others have typed ones."""
    typed = [f"{number}. {clause}" for number, clause in enumerate(clauses, 1)]
    if file.suffix == ".txt":
        file.write_text("\n".join(typed), "utf-8")
    elif file.suffix == ".pdf":
        story = [Paragraph(line, getSampleStyleSheet()["BodyText"]) for line in typed]
        SimpleDocTemplate(str(file)).build([*story, Table(rows, spaceBefore=20)] if rows else story)
    else:
        document = docx.Document()
        for clause in clauses:
            document.add_paragraph(clause, style="List Number")
        table = document.add_table(0, 3)
        for row in rows:
            for cell, text in zip(table.add_row().cells, row, strict=True):
                cell.text = text
        document.save(file)


def changed_texts(result):
    return [(change["removed"], change["added"]) for change in result["changes"]]


@pytest.fixture
def compare(tmp_path):
    """A function that compares two texts."""

    def compare(old, new, suffix="txt"):
        (tmp_path / f"old.{suffix}").write_text(old, "utf-8")
        (tmp_path / f"new.{suffix}").write_text(new, "utf-8")
        return Files(tmp_path).compare_files(f"old.{suffix}", f"new.{suffix}")

    return compare


@pytest.mark.parametrize(
    ("old", "new"), [("a.docx", "b.docx"), ("a.txt", "b.txt"), ("a.pdf", "b.pdf"), ("a.docx", "b.pdf")]
)
def test_an_inserted_clause_is_one_change_beside_the_real_ones(tmp_path, old, new):
    write_contract(tmp_path / old, [PAY, REPAIR.format(3), NOTICE])
    write_contract(tmp_path / new, [PAY, INSURE, REPAIR.format(4).replace("3 days", "4 days"), NOTICE])
    result = Files(tmp_path).compare_files(old, new)
    assert changed_texts(result) == [("", f"2. {INSURE}"), ("3", "4")]
    assert "within 4 days" in result["changes"][1]["new"][0]["text"]
    assert "2 → 3, 3 → 4" in result["note"]
    assert "1 cross-reference" in result["note"]


def test_a_deleted_clause_is_one_change_and_a_stale_reference_is_named(compare):
    result = compare(
        f"1. {INSURE}\n2. {NOTICE}\n3. {REPAIR.format(2)}", f"1. {NOTICE}\n2. {REPAIR.format(2)}"
    )
    assert changed_texts(result) == [(f"1. {INSURE}", "")]
    assert "2 (now 1)" in result["note"]


def test_a_moved_clause_is_one_move_and_its_edit_is_listed(compare):
    result = compare(
        f"1. {PAY}\n2. {INSURE}\n3. {NOTICE}", f"1. {INSURE}\n2. {NOTICE}\n3. {PAY.replace('9', '8')}"
    )
    assert [change.get("moved", False) for change in result["changes"]] == [True, False]
    assert changed_texts(result)[1] == ("$950", "$850")


def test_subclauses_and_lists_of_references_follow_their_clauses(compare):
    rest = (
        "Article {0} Term\n{0}.1 It ends:\n(a) in May;\n(b) on notice.\n{0}.2 See clauses {0}.1(b) and {0}.2."
    )
    old = "Article 1 Rent\n1.1 Pay it.\n" + rest.format(2)
    new = "Article 1 Rent\n1.1 Pay it.\nArticle 2 Pets\n2.1 None.\n" + rest.format(3)
    assert changed_texts(compare(old, new)) == [("", "Article 2 Pets 2.1 None.")]


@pytest.mark.parametrize(
    ("old", "new", "change"),
    [
        ("2 days are allowed.", "3 days are allowed.", ("2", "3")),
        ("2.5 Tonnes is the limit.", "3.5 Tonnes is the limit.", ("2.5", "3.5")),
        ("The limit is 2.", "The limit is 3.", ("2.", "3.")),
        ("See section 2 of the Act.", "See section 3 of the Act.", ("2", "3")),
        ("See Table 2.", "See Table 3.", ("2.", "3.")),
        ("See clause 2.", "See clause 1.", ("2.", "1.")),
    ],
)
def test_a_changed_figure_is_never_taken_for_a_new_number(compare, old, new, change):
    result = compare(f"1. {PAY}\n2. {NOTICE}\n{old}", f"1. {PAY}\n2. {INSURE}\n3. {NOTICE}\n{new}")
    assert changed_texts(result) == [("", f"2. {INSURE}"), change]


def test_numbers_that_change_with_no_clause_added_are_changes(compare):
    assert changed_texts(compare("5 Chairs\n6 Desks", "6 Chairs\n7 Desks")) == [("5", "6"), ("6", "7")]


@pytest.mark.parametrize(("heading", "count"), [("No.", 1), ("Quantity", 2)])
def test_only_a_column_of_item_numbers_is_renumbered(compare, heading, count):
    head = f"<table><tr><td>{heading}<td>Thing<tr><td>1<td>Oak desk"
    result = compare(f"{head}<tr><td>2<td>Red lamp", f"{head}<tr><td>2<td>Mat<tr><td>3<td>Red lamp", "html")
    assert changed_texts(result) == [("", "2 | Mat"), ("2", "3")][:count]


def test_a_figure_that_changes_column_is_a_change(compare):
    row = "<table><tr><td>Item<td>In<td>Out<tr><td>Transfer<td>{}<td>{}"
    assert changed_texts(compare(row.format(310, ""), row.format("", 310), "html")) == [("", "[blank]")]


def test_a_table_in_word_is_compared_with_its_pdf_cell_by_cell(tmp_path):
    rows = [["Region", "2023", "2024"], ["North", "1,200", "1,350"]]
    write_contract(tmp_path / "a.docx", [PAY, NOTICE], [*rows, ["South", "900", "875"]])
    write_contract(tmp_path / "b.pdf", [PAY, NOTICE], [*rows, ["South", "900", "857"]])
    assert changed_texts(Files(tmp_path).compare_files("a.docx", "b.pdf")) == [("875", "857")]


def test_a_sentence_that_ends_every_clause_does_not_seem_to_move(tmp_path):
    versions = {
        "old.txt": [PAY, NOTICE, INSURE, "Pets are allowed.", "English law applies."],
        "new.txt": [PAY, "Smoking is forbidden.", NOTICE, INSURE, "English law applies."],
    }
    for name, clauses in versions.items():
        texts = [f"Section {n}\n{n}.1 {text}\n{n}.2 This survives.\n" for n, text in enumerate(clauses, 1)]
        (tmp_path / name).write_text("".join(texts), "utf-8")
    changes = Files(tmp_path).compare_files("old.txt", "new.txt")["changes"]
    assert [(change["removed"], change["added"]) for change in changes] == [
        ("", "Section 2 2.1 Smoking is forbidden. 2.2 This survives."),
        ("Section 4 4.1 Pets are allowed. 4.2 This survives.", ""),
    ]
