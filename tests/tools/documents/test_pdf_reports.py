"""Pages of real PDFs from GLASSLOOP_DATA are read as they are printed."""

import pytest

from glassloop.tools import Files

PAGES = {
    ("NIKE_2023_10K.pdf", 36): ["Footwear | $33,135 | $29,143 | 14% | 20% | $28,021 | 4% | 4%"],
    ("NIKE_2023_10K.pdf", 61): [
        "NIKE, INC. CONSOLIDATED BALANCE SHEETS (In millions)",
        "| MAY 31, 2023 | MAY 31, 2022",
        "[Footer: 2023 FORM 10-K 57]",
    ],
    ("GENERALMILLS_2022_10K.pdf", 26): ["Net cash provided by operating activities | $3,316.1 | $2,983.2"],
    ("MGMRESORTS_2022Q4_EARNINGS.pdf", 13): ["MGM China | 174,720 | 314,717 | 673,593 | 1,210,761"],
    ("PEPSICO_2023Q1_EARNINGS.pdf", 12): ["Latin America | 13% | — | (1) | — | — | — | 12% | (6) | 6%"],
    ("redp5110_sampled.pdf", 9): ["Visual Explain within Run SQL scripts | X |  | X | X | X"],
    ("REPAIR-2022-INV-001_multipage.pdf", 1): ["Body Labor | 2 | 150 | 300"],
    ("libreoffice-form.pdf", 1): ["First Name  Alice  Last Name"],
}


def page_lines(shared_data, name, number):
    return Files(shared_data / "real").read_file(name, pages=str(number))["text"].split("\n")[1:]


@pytest.mark.parametrize(("name", "number"), PAGES)
def test_a_real_page_has_its_rows_as_they_are_printed(shared_data, name, number):
    lines = page_lines(shared_data, name, number)
    assert [line for line in PAGES[name, number] if line not in lines] == []


def test_each_of_a_reports_stacked_headings_is_whole(shared_data):
    headings = page_lines(shared_data, "NIKE_2023_10K.pdf", 36)[1].split(" | ")
    change = ["% CHANGE", "% CHANGE EXCLUDING CURRENCY CHANGES⁽¹⁾"]
    assert headings == ["| FISCAL 2023", "FISCAL 2022", *change, "FISCAL 2021", *change]


def test_an_arabic_line_keeps_its_order_round_latin_words(shared_data):
    assert "بلغة R و Python من الأدوات" in page_lines(shared_data, "right_to_left_01.pdf", 1)[1]
