"""Showing a value with a spreadsheet's format code."""

import pytest
import xlsxwriter

from glassloop.tools import Files
from glassloop.tools.documents.number_formats import format_value

ACCOUNTING = '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'
SCALED = '[>=1000000]0.0,,"M";[>=1000]0.0,"K";0'
CASES = [
    # Sections
    (800, '0.00" Dr";0.00" Cr"', "800.00 Dr"),
    (-800, '0.00" Dr";0.00" Cr"', "800.00 Cr"),
    (0.03, "▲0%;▼0%", "▲3%"),
    (-0.03, '[Green]"▲"0%;[Red]"▼"0%', "▼3%"),
    (-5, "+0;-0;0", "-5"),
    (-5, "0;0-", "5-"),
    (-5, '"$"0.00', "-$5.00"),
    (-1234.5, ACCOUNTING, "$(1,234.50)"),
    (0, ACCOUNTING, "$-"),
    (0, '0;-0;"nil"', "nil"),
    (0, '0.0" Dr";0.0" Cr"', "0.0 Dr"),
    (5, '0";"', "5;"),
    (-5, "0;@", "-5"),
    # A colour cannot be read, so the sign stays.
    (-800, "0.00;[Red]0.00", "-800.00"),
    (-800, '"$"#,##0_);[Color10]"$"#,##0', "-$800"),
    (7, "[Blue]", "7"),
    # Conditions
    (2_500_000, SCALED, "2.5M"),
    (1_500, SCALED, "1.5K"),
    (12, SCALED, "12"),
    (-12, SCALED, "-12"),
    (-2_500, '[<=-1000]\\(0.0,"K"\\);0', "(2.5K)"),
    (-3, '[<10]0" low";0" high"', "-3 low"),
    (5551234, "[<=9999999]###-####;(###) ###-####", "555-1234"),
    (2125551234, "[<=9999999]###-####;(###) ###-####", "(212) 555-1234"),
    (12345678, "[>=10000000]##\\,##\\,##\\,##0;##,##0", "1,23,45,678"),
    (5, "[<1]h:mm;0.0", "5.0"),
    # Scaling, and no rounding
    (1_234_000, "#,##0,", "1,234"),
    (1_234_567, "#,##0,", "1,234.567"),
    (2_000_000, "0,,", "2"),
    (1_500, "0,.0", "1.5"),
    (123_456, '0\\.0,"万"', "12.3456万"),
    (0.12345, "0.0%", "12.345%"),
    (12, '0"%"', "12%"),
    (1234.5, "#,##0.00\\ [$€-407]", "1,234.50 €"),
    (417, "0000000", "0000417"),
    (0.5, "#.##", "0.5"),
    (2.5, 'General" kg"', "2.5 kg"),
    (5, "0.00 DM", "5.00 DM"),
    (0.1 + 0.2, "General", "0.3"),
    (12_300, "0.00E+00", "1.23E+04"),
    (-0.00012, "0.0E+00", "-1.2E-04"),
    (12_300, "##0.0E+0", "12.3E+3"),
    # Fractions
    (3.375, "# ?/?", "3 3/8"),
    (-1.5, "#\\ ??/??", "-1 1/2"),
    (1 / 3, "# ?/?", "1/3"),
    (1.5, "?/?", "3/2"),
    (2.5, '# ?/16" in"', "2 8/16 in"),
    (0.3, "# ?/10", "3/10"),
    (4, "# ?/?", "4"),
    (0.31, "# ?/?", "0.31"),
    # Dates and times
    (45_658, "dd/mm/yy", "2025-01-01"),
    (45_658.75, "[$-409]m/d/yy h:mm AM/PM;@", "2025-01-01 18:00:00"),
    (0.75, "h:mm AM/PM", "18:00:00"),
    (0.001, "mm:ss.0", "00:01:26.4"),
    (-5, "yyyy-mm-dd", "-5"),
    (1.5, "[h]:mm", "36:00:00"),
    (1.5, "h:mm", "36:00:00"),
    (-0.125, "h:mm", "-3:00:00"),
    (0.0625, "[mm]:ss", "90:00"),
    (0.0625, "[s]", "5400"),
    (5, '0" days"', "5 days"),
    # Text, and values that are not shown
    ("Ada", '"Dr. "@', "Dr. Ada"),
    ("n/a", '0;-0;0;"<"@">"', "<n/a>"),
    ("n/a", "0.00", "n/a"),
    (417, "@", "417"),
    (5, ";;;", "[hidden: 5]"),
    ("draft", ";;;", "[hidden: draft]"),
    (0, "0;-0;", "0"),
    (1, '"Yes";;"No"', "Yes [stored: 1]"),
]


@pytest.mark.parametrize(("value", "code", "expected"), CASES)
def test_a_value_is_shown_as_its_format_says(value, code, expected):
    assert format_value(value, code) == expected


def test_days_can_be_counted_from_1904():
    assert format_value(44_196, "d mmm yyyy", date1904=True) == "2025-01-01"


def test_a_workbook_shows_each_cell_in_its_format(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "a.xlsx") as book:
        sheet = book.add_worksheet()
        for row, (value, code, _) in enumerate(CASES):
            sheet.write(row, 0, value, book.add_format({"num_format": code}))
    lines = Files(tmp_path).read_file("a.xlsx")["text"].split("\n")[1:]
    assert [line.strip('"') for line in lines] == [expected for _, _, expected in CASES]
