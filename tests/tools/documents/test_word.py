"""Reading Word files."""

import io

from docx import Document
from docx.oxml import parse_xml
from docx.oxml.ns import nsmap


def to_bytes(document):
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def test_word_keeps_its_order_tables_tracked_changes_and_footer(read):
    document = Document()
    changed = document.add_paragraph("Budget: ")._p
    for tag, text in [("del", "<w:delText>9</w:delText>"), ("ins", "<w:t>12</w:t>")]:
        changed.append(parse_xml(f'<w:{tag} xmlns:w="{nsmap["w"]}"><w:r>{text}</w:r></w:{tag}>'))
    cells = document.add_table(1, 2).rows[0].cells
    cells[0].text, cells[1].text = "Zoë", "1,200"
    document.add_paragraph("End")
    document.sections[0].footer.paragraphs[0].text = "Draft"
    assert read(to_bytes(document), "a.docx")["text"] == 'Budget: 12\nZoë,"1,200"\nEnd\n[Footer] Draft'


def test_word_marks_what_is_struck_hidden_or_a_comment(tmp_path, lines):
    document = Document()
    paragraph = document.add_paragraph("Fee")
    paragraph.add_run("$90").font.strike = True
    paragraph.add_run(" $75 for CO")
    paragraph.add_run("2").font.subscript = True
    paragraph.add_run(" secret").font.hidden = True
    document.add_comment(paragraph.runs[0], text="Check this")
    document.save(tmp_path / "a.docx")
    assert lines("a.docx") == ["Fee [Comment: Check this][struck out: $90] $75 for CO₂ [hidden: secret]"]
