"""A conversation as a Word document."""

import io
import zipfile

import docx
import pytest
from lxml import etree

from fakes.paths import ROOT, STORED_LOGS
from glassloop.agent import Agent, Log, Tool
from glassloop.agent.events import Reply, Review, Stopped, UserMessage
from glassloop.agent.handout.word import to_docx
from glassloop.agent.handout.word.equations import to_equation
from glassloop.agent.rerun.scripted import ScriptedModel
from glassloop.tools import Files, Tables, plot

NAMESPACES = {
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "m": "http://schemas.openxmlformats.org/officeDocument/2006/math",
}


class WordFile:
    def __init__(self, log):
        file = io.BytesIO(to_docx(log.events))
        self.document = docx.Document(file)
        self.archive = zipfile.ZipFile(file)
        self.paragraphs = [(each.style.name, each.text) for each in self.document.paragraphs]
        self.text = "\n".join(text for _, text in self.paragraphs)

    def find(self, path, part="document"):
        return etree.fromstring(self.archive.read(f"word/{part}.xml")).xpath(path, namespaces=NAMESPACES)

    def footnotes(self, within=""):
        """The text of each footnote that the document refers to."""
        ids = self.find(f"{within}//w:footnoteReference/@w:id")
        texts = [self.find(f"w:footnote[@w:id={id}]//w:t/text()", "footnotes") for id in ids]
        return ["".join(text).strip() for text in texts]

    def links(self):
        return [rel.target_ref for rel in self.document.part.rels.values() if rel.is_external]


def test_each_cited_figure_has_a_footnote_in_a_sentence_and_in_a_table(answered):
    table = "| | 2017 |\n|---|--:|\n| Total assets | 37,987 |"
    word = WordFile(answered(f"Total equity was $9.8 billion in 2018.\n\n{table}"))
    in_table = "acme_2018_10K.pdf, page 58: Total assets, 2017"
    rounded = "acme_2018_10K.pdf, page 58: Total equity, 2018. Rounded from 9,848 (in millions)"
    assert (word.footnotes(), word.footnotes("//w:tc")) == ([rounded, in_table], [in_table])
    assert [cell.text for cell in word.document.tables[0].rows[1].cells] == ["Total assets", "37,987"]


def test_what_is_red_stays_marked_and_what_is_unconfirmed_gets_no_source(answered):
    word = WordFile(answered("Total equity was 9,884 in 2018. It has 412 shops."))
    assert word.text.count("Total equity was 9,884 (wrong) in 2018. It has 412 (unconfirmed) shops.") == 1
    assert word.find("//w:r[w:rPr/w:rStyle/@w:val='Wrong']/w:t/text()") == ["9,884", " (wrong)"]
    [reason] = word.footnotes()
    assert reason.startswith("Wrong. Differs from") and "9,848" in reason


def test_only_the_corrected_answer_is_written(answered):
    word = WordFile(answered("Total equity was 9,884.", correction="Total equity was 9,848."))
    assert "9,848" in word.text and "9,884" not in word.text


def test_a_wrong_figure_in_an_answer_too_long_to_format_is_listed_under_it(answered):
    word = WordFile(answered("Total equity was 9,884 in 2018.\n\n" + "And so on.\n" * 10_000))
    assert ("Remark", "9,884 (wrong)") in word.paragraphs


def test_headings_lists_and_code_are_words_own(answered):
    answer = "### Top\n\n#### Sub\n\n3. a\n   - b\n4. c\n\n> said\n\n```\nx\n  y\n```\n\n1. again"
    word = WordFile(answered(answer, question="Why?\nTell me."))
    assert word.paragraphs[:4] == [
        ("Heading 1", "Why?"),
        ("Quote", "Tell me."),
        ("Heading 2", "Top"),
        ("Heading 3", "Sub"),
    ]
    assert {("Quote", "said"), ("Code Block", "x\n  y")} < set(word.paragraphs)
    assert word.find("//w:numPr/w:ilvl/@w:val") == ["0", "1", "0", "0"]
    a, b, c, again = word.find("//w:numPr/w:numId/@w:val")
    assert a == c and len({a, b, again}) == 3
    [definition] = word.find(f"w:num[@w:numId={a}]/w:abstractNumId/@w:val", "numbering")
    assert word.find(f"w:abstractNum[@w:abstractNumId={definition}]//w:start/@w:val", "numbering") == ["3"]


def test_an_exponent_stays_raised(answered):
    word = WordFile(answered("H<sub>2</sub>O, 10<sup>3</sup>"))
    assert word.find("//w:r[w:rPr/w:vertAlign/@w:val='superscript']/w:t/text()") == ["3"]
    assert word.find("//w:r[w:rPr/w:vertAlign/@w:val='subscript']/w:t/text()") == ["2"]


def test_how_much_was_read_stands_under_the_answer():
    log = Log()
    for event in (UserMessage(text="Why?"), Reply(text="So."), Review(coverage="Read page 5 of 9 in a.pdf")):
        log.append(event)
    assert WordFile(log).paragraphs[-1] == ("Remark", "Read page 5 of 9 in a.pdf")


def test_a_table_wider_than_word_allows_is_split_and_a_vast_one_is_refused(answered):
    headings = "|a" * 70 + "|\n" + "|-" * 70 + "|\n"
    assert [len(table.columns) for table in WordFile(answered(headings)).document.tables] == [63, 7]
    with pytest.raises(ValueError, match="too long for a Word document"):
        WordFile(answered(headings + "x\n" * 800))


def test_a_chart_goes_with_its_own_answer():
    model = ScriptedModel(ScriptedModel.call("plot", expressions="sin(x)"), "Drawn.", "Welcome.")
    agent = Agent(model, [plot])
    log = agent.ask_sync("Plot it.").log
    word = WordFile(agent.ask_sync("Thanks.", log).log)
    assert [style for style, _ in word.paragraphs] == ["Heading 1", "Normal", "Figure", "Heading 1", "Normal"]
    [chart] = word.document.inline_shapes
    assert 3 < chart.width.inches <= 6.5 and "sin(x)" in chart._inline.docPr.get("descr")


def test_the_reason_for_a_missing_chart_is_given():
    def draw() -> str:
        """Draw a chart."""
        return "Done"

    warning = {"type": "text", "text": "No chart: there are no numbers.", "warning": True}
    tool = Tool.of(draw, describe=lambda _: {"blocks": [warning, {"type": "text", "text": "More"}]})
    log = Agent(ScriptedModel(ScriptedModel.call("draw"), "There."), [tool]).ask_sync("Chart it.").log
    assert WordFile(log).paragraphs[2:] == [("Warning", warning["text"])]


def test_every_formula_that_the_page_is_tested_with_becomes_an_equation(answered):
    formulas = (ROOT / "tests/agent/page/browser/viewer/formulas.txt").read_text("utf-8")
    word = WordFile(answered(formulas.replace("\n---\n", "\n\n")))
    assert len(word.find("//m:oMath")) >= formulas.count("\n---\n")
    assert "\\" not in "".join(word.find("//w:t/text() | //m:t/text()"))


@pytest.mark.parametrize(
    ("latex", "path", "text"),
    [
        (r"\frac{a}{b+1}", "m:f/m:den", "b+1"),
        (r"x_i^2", "m:sSubSup/m:sup", "2"),
        (r"\sqrt[3]{y}", "m:rad/m:deg", "3"),
        (r"\int_0^5 x", "m:nary/m:sup", "5"),
        (r"\begin{pmatrix} 1 & 2 \\ 3 & 4 \end{pmatrix}", "m:d/m:e/m:m/m:mr[2]", "34"),
        (r"15% \times 80", ".", "15%×80"),
        (r"\text{<w:fldChar/> R\&D}", ".", "<w:fldChar/>\xa0R&D"),
    ],
)
def test_each_part_of_a_formula_keeps_its_place(latex, path, text):
    equation = etree.fromstring(etree.tostring(to_equation(latex)))
    assert "".join(equation.xpath(f"{path}//m:t/text()", namespaces=NAMESPACES)) == text


@pytest.mark.parametrize("latex", [r"\unknown{x}", r"\frac{1}", "x^", "{" * 2000 + "}" * 2000])
def test_a_formula_that_cannot_be_converted_is_shown_as_it_was_written(answered, latex):
    word = WordFile(answered(f"So \\({latex}\\)."))
    assert f"So {latex}." in word.text and not word.find("//m:oMath")


def test_right_to_left_text_runs_from_the_right(answered):
    word = WordFile(answered("שלום **עולם**\n\nHello עולם\n\n| מה | מי |\n|---|---|\n| א | ב |"))
    assert "".join(word.find("w:body/w:p[w:pPr/w:bidi]//w:t/text()")) == "שלום עולם"
    assert word.find("//w:tblPr/w:bidiVisual")


def test_hostile_text_stays_text_and_only_web_addresses_are_links(answered):
    field = '\x13 DDEAUTO cmd "/c calc" \x15 <w:fldSimple w:instr="x"/> \x00\u202e'
    links = "[a](javascript:x) [b](file:///c) [c](ms-msdt:x) [d](//host/e) ![e](https://a.org/é)"
    word = WordFile(answered(f"{field} {links}", question=field))
    assert word.links() == ["https://a.org/%C3%A9"]
    assert word.text.count('� DDEAUTO cmd "/c calc" � <w:fldSimple w:instr="x"/> ��') == 2
    assert not word.find("//w:fldSimple | //w:fldChar | //w:instrText | //w:drawing")


def test_a_run_that_stopped_or_crashed_says_so():
    log = Log()
    log.append(UserMessage(text="First?"))
    log.append(Stopped(reason="cancelled", detail="You stopped it.", partial="It is 12"))
    log.append(UserMessage(text="Second?"))
    assert [text for _, text in WordFile(log).paragraphs] == [
        "First?",
        "This answer is unfinished, and nothing in it was checked.",
        "You stopped it.",
        "It is 12",
        "No figure in this answer was checked against a source.",
        "Second?",
        "This question has no answer.",
        "The run did not finish.",
    ]


@pytest.mark.parametrize("name", ["format-1.jsonl", "format-2.jsonl", "page-without-log-fields.html"])
def test_a_conversation_from_an_earlier_version_gets_its_footnotes(name):
    word = WordFile(Log.load(STORED_LOGS / name))
    assert word.paragraphs[0][0] == "Heading 1" and word.footnotes() and all(word.footnotes())


def test_only_the_final_table_goes_with_the_answer_and_says_what_it_leaves_out(tmp_path):
    (tmp_path / "pay.csv").write_text("Name,Pay\n" + "".join(f"=P{n},{n}\n" for n in range(1, 61)))
    queries = ["SELECT count(*) FROM pay", "SELECT *\nFROM pay"]
    model = ScriptedModel(*[ScriptedModel.call("query_tables", sql=sql) for sql in queries], "There.")
    word = WordFile(Agent(model, [Tables(Files(tmp_path)).query_tables]).ask_sync("List them").log)
    (table,) = word.document.tables
    assert [[cell.text for cell in row.cells] for row in table.rows[:2]] == [["Name", "Pay"], ["=P1", "1"]]
    assert "From pay.csv" in word.text and "These are the first 50 of 60 rows." in word.text
    assert queries[1] in word.text and queries[0] not in word.text
