"""A simple formula in a PDF is read with its grouping, and one with more levels is marked as doubtful."""

from io import BytesIO

import matplotlib
import pytest
from matplotlib.figure import Figure

MARK = "[Formula of several levels, which may not be read rightly]"


@pytest.fixture
def typeset(read):
    """A function that sets a formula, which is given in TeX's notation, and reads it back."""

    def read_formula(formula):
        figure = Figure()
        figure.text(0.1, 0.5, f"${formula}$", size=12)
        file = BytesIO()
        with matplotlib.rc_context({"pdf.fonttype": 42, "mathtext.fontset": "stix"}):
            figure.savefig(file, format="pdf")
        return read(file.getvalue(), "formula.pdf")["text"].split("\n", 1)[1]

    return read_formula


@pytest.mark.parametrize(
    ("formula", "text"),
    [
        (r"y = \sqrt{x+1}", "y=√(x+1)"),
        (r"y = \sqrt{x}+1", "y=√(x)+1"),
        (r"y = \sqrt{2}x", "y=√(2)x"),
        (r"c = 2\sqrt{a^2+b^2}", "c=2√(a²+b²)"),
        (r"y = \sqrt[3]{x+1}", "y=∛(x+1)"),
    ],
)
def test_a_root_keeps_its_reach(typeset, formula, text):
    assert typeset(formula).replace(" ", "") == text


@pytest.mark.parametrize(
    "formula",
    [
        r"y = \sqrt{\frac{a}{b}}",
        r"y = \sqrt{1+\sqrt{x}}",
        r"y = \sqrt[n]{x+1}",
        r"y = \frac{\frac{a}{b}}{c}",
        r"y = e^{\frac{x}{2}}",
        r"y = e^{x^2}",
        r"s = \sum_{i=1}^{n} x",
        r"s = \int_0^1 x",
        r"s = \lim_{x \to 0} f",
    ],
)
def test_a_formula_of_several_levels_is_marked_and_is_not_a_table(typeset, formula):
    text = typeset(formula)
    assert MARK in text and "|" not in text


def test_a_matrix_is_marked(drawn_lines):
    page = [(40, 200, "A ="), (58, 206, "(", "Helvetica", 28), (68, 194, "1"), (82, 194, "2")]
    page += [(68, 208, "3"), (82, 208, "4"), (89, 206, ")", "Helvetica", 28)]
    assert MARK in " ".join(drawn_lines(page))


def test_a_typed_root_sign_is_left_as_it_is(drawn_lines):
    page = [(40, 200, "About"), (72, 200, "√", "Symbol", 10), (77.5, 200, "2 metres")]
    assert drawn_lines(page) == ["About √2 metres"]
