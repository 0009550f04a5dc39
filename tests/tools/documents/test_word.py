"""Reading Word files."""

import io

from docx import Document
from docx.enum.style import WD_STYLE_TYPE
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


def test_symbol_fonts_keep_their_meaning_or_are_marked(read):
    document = Document()
    greek = document.styles.add_style("Greek", WD_STYLE_TYPE.CHARACTER)
    greek.font.name = "Symbol"
    document.styles.add_style("Units", WD_STYLE_TYPE.CHARACTER).base_style = greek
    paragraph = document.add_paragraph("50 ")
    paragraph.add_run("m", style="Units")
    paragraph.add_run("g", style="Units").font.name = "Arial"
    for font, text in [
        ("Symbol", " ³ 4 \uf0b4 ≤"),
        ("Wingdings", " üþ¨!"),
        ("Wingdings 2", " R"),
        ("Arial", "\uf06d"),
    ]:
        paragraph.add_run(text).font.name = font
    for content in [
        '<w:sym w:font="Symbol" w:char="F0A5"/>',
        '<w:fldChar w:fldCharType="begin"/>',
        '<w:instrText>SYMBOL 177 \\f "Symbol"</w:instrText>',
        '<w:fldChar w:fldCharType="end"/>',
    ]:
        paragraph._p.append(parse_xml(f'<w:r xmlns:w="{nsmap["w"]}">{content}</w:r>'))
    expected = "50 µg ≥ 4 × ≤ ✓☑☐[Symbol, not read] ☑[Symbol, not read]∞±"
    assert read(to_bytes(document), "a.docx")["text"] == expected
