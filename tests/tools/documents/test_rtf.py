"""Reading RTF files."""

import pytest

HEAD = (
    r"{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0 Arial;}{\f1\fcharset2 Symbol;}{\f2\fcharset204 Arial Cyr;}"
    r"{\f3\fcharset128 MS Gothic;}{\f4\fcharset2{\*\panose 05}Wingdings;}}{\colortbl;\red0;}"
    r"{\stylesheet{Normal;}{\s1 heading 1;}{\s2 caption;}}{\info{\title Old title}}{\*\generator Word;}"
)
TEXTS = {
    r"The fee is \'a31,2{\b 50} for the caf\'e9.": "The fee is £1,250 for the café.",
    r"{\f2 \'c4\'e0} {\f3 \'93\'fa\'96\'7b \'95\\}": "Да 日本 表",
    r"\u8364?5 \u8364\'805 {\uc2\u26085\'93\'fa}5 {\uc0\u8364 5} \u-10179?\u-8704?": "€5 €5 日5 €5 😀",
    r"50 {\f1 m}g {\f1\'b3} 4 {\f4\u-3842?} {\f4 !}": "50 µg ≥ 4 ☑ [Symbol, not read]",
    r'5 {\field{\*\fldinst SYMBOL 109 \\f "Symbol" \\s 10}{\fldrslt\f1}}g': "5 µg",
    r"{\field{\*\fldinst SYMBOL 163 \\f Symbol \\s 10}{\fldrslt}} 9": "≤ 9",
    r"10{\super 6} CO\sub 2\nosupersub  m{\up6 3}": "10⁶ CO₂ m³",
    r"{\deleted 9}{\revised 12} {\v no}\strike 5\strike0  6": "12 [hidden: no][struck out: 5] 6",
    r"{\listtext 1.\tab}A\par{\listtext 2.\tab}{\deleted B\par}{\pntext\f1\'b7\tab}C": "1. A\n• C",
    r'{\field{\*\fldinst HYPERLINK "x"}{\fldrslt here}}\~\{a\}\endash\-b': "here\u00a0{a}–b",
    r"{\field{\*\fldinst FORMCHECKBOX{\*\formfield{\fftype1\ffres25\ffdefres1}}}{\fldrslt}} Yes": "☒ Yes",
    r"A{\pict\bin3 }}{}B": "A[Picture, not read]B",
    r"$250{\super\chftn{\footnote\pard\plain{\super\chftn} Net.}}": "$250¹\n[Footnote] ¹ Net.",
    r"{\footer Draft\par}A{\*\atnid X}{\*\annotation Check}": "A [Comment: Check]\n[Footer] Draft",
    r"{\mmath{\*\moMath{\mfunc{\mfName{\mr sin}}{\me{\mf{\mnum{\mr 2x}}{\mden{\mr 4}}}}}}}": "sin((2x)/4)",
    r"A{{\mmath {\*\shppict{\pict 00}}}B": "A[Equation, not read]B",
    r"\trowd\cellx900\cellx2000\intbl a\cell 1\cell\row\trowd\cellx2000 b\cell\row\pard c": "a,1\nb,\nc",
}


@pytest.mark.parametrize("body", TEXTS)
def test_rtf_reads_as_it_looks(read, body):
    assert read(f"{HEAD}{body}}}".encode(), "a.rtf")["text"] == TEXTS[body]


def test_the_files_code_page_applies_to_fonts_that_name_none(read):
    assert read(rb"{\rtf1\ansi\ansicpg1250 \'a3\'f3d\'9f}", "a.doc")["text"] == "Łódź"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252"])
def test_text_that_was_not_escaped_is_read_in_its_own_encoding(read, encoding):
    body = r"Zoë paid €5 {\b in Zürich} for a caf\'e9 cr\u232ème."
    text = read(f"{HEAD}{body}}}".encode(encoding), "a.rtf")["text"]
    assert text == "Zoë paid €5 in Zürich for a café crème."


def test_a_file_that_was_cut_short_is_refused(read):
    with pytest.raises(ValueError, match="damaged or incomplete"):
        read(rb"{\rtf1 The fee is {\b 1,2}", "a.rtf")
