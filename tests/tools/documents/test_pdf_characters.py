"""The characters of a PDF are read as the page shows them."""

import pytest
from reportlab.pdfgen.canvas import Canvas

from glassloop.tools import Files


def test_arabic_is_in_reading_order_and_can_be_searched(saved_lines, tmp_path):
    assert saved_lines("arabic.pdf") == [
        "قيمة الإيجار 3500 ريال خلال السنة الأولى",
        "لا يجوز إلغاء العقد قبل ثلاثة أشهر",
        "المبلغ ١٢٥٠ دينار",
    ]
    [passage] = Files(tmp_path).search_documents("ثلاثة أشهر", "arabic.pdf")["passages"]
    assert "ثلاثة أشهر" in passage["text"]


def test_hebrew_keeps_its_order_round_a_latin_word(saved_lines):
    assert saved_lines("hebrew.pdf") == [
        "שכר הדירה הוא 4,750 שקלים לחודש",
        "החוזה מסתיים בשנת 2029 בחודש מרץ",
        "הנחה של 12% על דגם Alpha 7 בלבד",
    ]


def test_brackets_and_signs_keep_their_places_in_right_to_left_text(saved_lines):
    assert saved_lines("printed-by-chromium.pdf", pages="2") == [
        "قيمة الإيجار 3,500 ريال (شاملة الضريبة) خلال السنة الأولى بنسبة 15%.",
        "הנחה של 12% על דגם Alpha 7 בלבד (עד 4,750 ₪).",
    ]


def test_the_not_equal_sign_of_tex_is_one_character(saved_lines):
    assert saved_lines("neq.pdf") == ["The map is defined whenever x ≠ 0 and fails otherwise."]


@pytest.mark.parametrize(
    "word", ["INV-2027-004518,", "10-15", "KX-RT200", "re-sign", "long-term", "management"]
)
def test_a_hyphen_at_the_end_of_a_line_goes_only_if_it_broke_a_word(saved_lines, word):
    assert word in " ".join(saved_lines("hyphen.pdf")).split()


def test_a_footnote_mark_that_is_a_glyph_of_the_font_does_not_join_its_figure(saved_lines):
    assert saved_lines("footnote-glyph.pdf") == ["The fee is $250¹ for each of 12 rooms.", "¹Before tax."]


def test_drawn_tick_boxes_are_read(saved_lines):
    assert saved_lines("ticks.pdf") == [
        "Is the building listed? | ☐ Yes | ☒ No",
        "Has it ever flooded? | ☒ Yes | ☐ No",
    ]


def test_the_tick_boxes_and_radio_buttons_of_a_web_page_are_read(saved_lines):
    assert saved_lines("printed-by-chromium.pdf", pages="1") == [
        "☒ Smoker ☐ Diabetic",
        "Plan: ☐ Basic ☒ Plus",
    ]


def test_the_fields_of_a_form_stand_beside_their_labels(read):
    canvas = Canvas(None)
    for y, label in [(700, "Name:"), (670, "Town:"), (640, "Member:")]:
        canvas.drawString(40, y, label)
    canvas.acroForm.checkbox(name="member", checked=True, x=140, y=637, size=14)
    canvas.acroForm.textfield(name="town", value="Hull", x=140, y=665, height=18)
    canvas.acroForm.textfield(name="name", value="Ada Lane", x=140, y=695, height=18)
    canvas.showPage()
    text = read(canvas.getpdfdata(), "form.pdf")["text"]
    assert text.split("\n")[1:] == ["Name: | Ada Lane", "Town: | Hull", "Member: | ☒"]


def test_letters_in_the_symbol_font_are_the_signs_that_they_show(saved_lines):
    assert (
        saved_lines("symbol-by-libreoffice.pdf")[0]
        == "Give 25 µg if pH ≤ 7.2 ± 0.1; ΔT = 5 °C; R = 4 kΩ; p ≠ 0"
    )


def test_signs_that_a_symbol_font_names_rightly_are_left_alone(drawn_lines):
    assert drawn_lines([(40, 100, "2 × 3 ÷ 4 ± 5 ≥ α", "Symbol", 10)]) == ["2 × 3 ÷ 4 ± 5 ≥ α"]


def test_a_drop_down_list_gives_its_label_and_not_its_code(read):
    canvas = Canvas(None)
    canvas.drawString(50, 680, "Plan")
    canvas.acroForm.choice(
        name="plan", value="2", options=[("Silver", "1"), ("Gold", "2")], x=120, y=674, height=20
    )
    canvas.showPage()
    assert read(canvas.getpdfdata(), "form.pdf")["text"].split()[-2:] == ["Plan", "Gold"]


def test_a_tick_box_that_is_too_faint_to_read_is_marked(read):
    canvas = Canvas(None)
    for x, label, grey in [(50, "Fire", 0), (150, "Theft", 0.85)]:
        canvas.setStrokeGray(grey)
        canvas.rect(x, 700, 10, 10)
        canvas.drawString(x + 14, 701, label)
    text = read(canvas.getpdfdata(), "form.pdf")["text"]
    assert "☐ Fire" in text and "[Tick box, not read] Theft" in text


def test_an_italic_ff_that_is_drawn_letter_by_letter_keeps_both_letters(read):
    canvas = Canvas(None)
    canvas.setFont("Times-Italic", 12)
    x = 50
    for letter in "The effect of staff on a chief end":
        canvas.drawString(x, 700, letter)
        x += canvas.stringWidth(letter) - (0.5 if letter == "f" else 0)
    assert read(canvas.getpdfdata(), "a.pdf")["text"].endswith("\nThe effect of staff on a chief end")


def test_a_page_with_only_a_band_of_colour_is_not_taken_for_a_scan(read):
    canvas = Canvas(None)
    canvas.drawString(50, 700, "The end.")
    canvas.showPage()
    canvas.rect(0, 800, 600, 40, stroke=0, fill=1)
    assert read(canvas.getpdfdata(), "a.pdf")["holds"] == "PDF, 2 pages"
