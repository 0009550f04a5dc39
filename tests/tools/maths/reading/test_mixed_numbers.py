"""A mixed number is read as one value, and refused where it could be something else."""

import pytest

from glassloop.tools.maths import math_solver


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("3 3/8 + 1 1/2", "39/8"),
        ("3⅜ + 1 ½", "39/8"),
        ("3\u00a03⁄8", "27/8"),
        (r"3\frac{3}{8} + 1\,\tfrac12", "39/8"),
        ("-3 3/8", "-27/8"),
        (r"-3\frac{3}{8}", "-27/8"),
        ("5 - 1 1/2", "7/2"),
        ("2 * -1 1/2", "-3"),
        ("2 1/2 * 1 1/3", "10/3"),
        ("2 1/2 x 1 1/3", "10/3"),
        ("6 / 1 1/2", "4"),
        ("4 1/2÷1 1/2", "3"),
        ("(2 1/2)^2", "25/4"),
        ("4^(1 1/2)", "8"),
        ("sqrt(2 1/4)", "3/2"),
        ("1,200 1/2 * 2", "2401"),
        ("6 1/2% of 200", "13"),
        ("mean([1 1/2, 2 1/4])", "15/8"),
        ("1 1/2 ÷ 3/4", "2"),
        ("1 1/2 / 3/4", "2"),
        (r"1\frac12\div3/4", "2"),
        ("1½ divided by 3/4", "2"),
        ("1/2 ÷ 3/4 ÷ 1/3", "2"),
    ],
)
def test_a_mixed_number_is_one_value(written, value):
    answer = math_solver("evaluate", written)
    assert (answer["result"], answer["check"]) == (value, "verified")


def test_the_reading_shows_the_sum():
    assert math_solver("evaluate", "5 - 3 3/8")["read_as"] == "5 - (3 + 3/8)"


def test_a_mixed_number_may_be_a_coefficient_or_a_bound():
    assert math_solver("solve", "2 1/2 x = 10")["result"] == ["4"]
    assert math_solver("integrate", "2", lower="0", upper="1 1/2")["result"] == "3"


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("det([1 1/2; 1/2 1/3])", "1/12"),
        (r"\int_0^1 1/2 dx", "1/2"),
        (r"\sum_{k=1}^2 1/2^k", "3/4"),
        (r"\log_2 \frac{1}{8}", "-3"),
        (r"3^2\frac{1}{3}", "3"),
        (r"\frac12 \frac34", "3/8"),
        (r"2 \cdot \frac{1}{2}", "1"),
    ],
)
def test_other_numbers_before_a_fraction_keep_their_meaning(written, value):
    assert math_solver("evaluate", written)["result"] == value


@pytest.mark.parametrize(
    "written",
    [
        "2 3/2",
        r"2\frac{3}{2}",
        "2 1/0",
        "2 1/2^2",
        "2 1/2²",
        r"2\frac{1}{2}^2",
        "2^3 1/2",
        "2 1/3!",
        "√2 1/4",
        "1/2 3/4",
        "1 1/2/3",
        "2 1/2.5",
        "2 1/2x",
        "2 1/2(3)",
        "1 200/300",
        "1 234 1/2",
        "1 1/2 2 1/2",
        "[1 1/2]",
    ],
)
def test_what_may_not_be_a_mixed_number_is_refused(written):
    with pytest.raises(ValueError, match=r"whether .* is a mixed number"):
        math_solver("evaluate", written)


@pytest.mark.parametrize(
    ("written", "hint"),
    [
        ("1.5 1/2", "operator is missing"),
        ("1.5½", "no comma or point"),
        ("max(1,200½, 3)", "no comma or point"),
        ("6 ÷ 2/3", "what is divided by"),
    ],
)
def test_other_unclear_fractions_are_refused_with_their_cause(written, hint):
    with pytest.raises(ValueError, match=hint):
        math_solver("evaluate", written)


@pytest.mark.parametrize(
    ("operation", "written", "hint", "rewritten", "value"),
    [
        ("evaluate", "1 000 + 2 500", "space in 2 500 may mark thousands.* 2500", "1 000 + 2500", "3500"),
        ("units", "2 500 m to km", "may mark thousands.* 2500 m", "2500 m to m", "2500 m"),
        ("evaluate", "2 and 1/2", "'and'.* Write 2 1/2 for one", "2 1/2", "5/2"),
        ("units", "2 and ½ ft to in", "'and'.* Write 2 1/2 for one", "2 1/2 ft to in", "30 in"),
        ("evaluate", "2 1/2 million", "whole fraction.* 2.5 million", "2.5 million", "2500000"),
        ("evaluate", "$2½ million", "whole fraction.* 2.5 million", "$2.5 million", "2500000"),
        ("evaluate", "1/2 million", "only to its denominator", "1/(2 million)", "1/2000000"),
        ("evaluate", "2-1/2 in", "hyphen.* units operation, write 2 1/2", "2-1/2", "3/2"),
        ("units", "2-1/2 ft to in", "hyphen.* write 2 1/2", "(2 - 1/2) ft to in", "18 in"),
    ],
)
def test_a_refused_spelling_names_its_cause_and_a_form_that_works(operation, written, hint, rewritten, value):
    with pytest.raises(ValueError, match=hint):
        math_solver(operation, written)
    assert math_solver(operation, rewritten)["result"] == value


def test_and_still_joins_two_comparisons():
    assert (
        math_solver("solve", "x = 2 and 1/2*y = 3")["result"]
        == math_solver("solve", "x = 2, y = 6")["result"]
    )
