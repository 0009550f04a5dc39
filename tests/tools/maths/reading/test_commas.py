"""A comma between digits is read where something shows its meaning, and is otherwise refused."""

import pytest

from glassloop.tools.maths import math_solver


@pytest.mark.parametrize(
    ("written", "value"),
    [
        # With no spaces, every comma in a list separates items.
        ("mean([85,90,100])", "275/3"),
        ("mean([1,2,3,4,100])", "22"),
        ("sum(100,200,300,400,500)", "1500"),
        ("gcd(12,18,240)", "6"),
        ("det([[100,200],[300,400]])", "-20000"),
        ("det([[950,1,200],[0,1,0],[0,0,1]])", "950"),  # joined, the rows would differ in length
        ("integrate(x,(x,1,101))", "5100"),
        ("sum(k,k,1,100)", "5050"),
        ("pow(2,100,7)", "2"),
        ("round(normalcdf(85,115,100,15), 2)", "17/25"),
        ("round(pmt(0.005,360,350000))", "-2098"),
        ("fv(0,120,200,0)", "-24000"),
        ("sum(12,500,13,25)", "550"),
        ("mean([100,200,300])", "200"),
        ("2max(1,200)", "400"),
        (r"\operatorname{lcm}(120,450)", "1800"),
        ("det([[1,200], [3,400]])", "-200"),
        ("det([1,200; 3,400])", "-200"),
        ("det([1,2; 3,4])", "-2"),
        # A leading zero or a currency sign shows thousands, for the whole list.
        ("mean([1,000, 2,500])", "1750"),
        ("mean([$1,200, $1,500])", "1350"),
        ("max($1,200,$1,500)", "1500"),
        # Only one reading gives the function the right number of arguments.
        ("round(1,234.567, 1)", "6173/5"),
        ("binomial(1,500, 2)", "1124250"),
        ("2^100 * binomial_pdf(100,100, 0.5)", "1"),
        ("mod(2^10 + 1,100)", "25"),
        # These brackets hold one value.
        ("(1,200 + 300)*2", "3000"),
        ("abs(125,500,130,250)", "125500130250"),
        ("max((1,200 + 1), 5)", "1201"),
        ("5000 mod (1,200)", "200"),
        (r"\frac{1,200}{3}", "400"),
        (r"\begin{vmatrix}1,200 & 1 \\ 1 & 2\end{vmatrix}", "2399"),
    ],
)
def test_a_comma_with_a_clear_meaning_is_read(written, value):
    assert math_solver("evaluate", written)["result"] == value


def test_the_side_of_an_equation_is_one_number():
    assert math_solver("solve", "solve(2x = 1,500, x)")["result"] == ["750"]


@pytest.mark.parametrize(
    "written",
    [
        "sum(950,1,200)",
        "max(1,200,950)",
        "max(3,250,7)",
        "max(x,1,200)",
        "mean([950,1,200])",
        "sum(950,1,200, 875)",
        "sum(900,850,700,12,500)",
        "sum(1,23,456,2,34,567)",
        "sum(500,250,000)",
        "sum(50,25,000)",
        "sum($1,200,950)",
        "npv(0.1,500,1,200)",
        "det([[950,1,200],[800,2,100]])",
        "pmt(0.005,360,250,500)",
        "sum(12,500,13,250)",
        "sum(125,500,130,250)",
        "sum(125,000,130,000)",
        "mean([1,250,300,400,500])",
        "mean([95,100,87,102])",
        "max(125,500,-13,250.75)",
        "sum([1,250,300,2,400,3,100])",
        "mean([95,100, 87,102])",
        "mean([95,100,\n87,102])",
        "mean(95,100, 87,102)",
        "mean((95,100, 87,102))",
        "mean({95,100, 87,102})",
        "mean({95,100})",
        "mean(1,200; 1,500)",
        "mean([95,100, 87,102]) * 1,000",
        "sum([95,100.5, 87])",
        "max(sqrt(4), 1,200)",
        "max(1,200 + 300)",
        "det([[1,200, 3], [4, 5]])",
        "det([(1,200), (3,400)])",
        "pow(2,100, 7)",
        "pmt(0.005, 360, 250,500)",
        "log(1,500)",
        "round(1,234.5)",
    ],
)
def test_a_comma_that_may_mark_thousands_or_separate_values_is_refused(written):
    with pytest.raises(ValueError, match="may mark thousands or separate two values"):
        math_solver("evaluate", written)


@pytest.mark.parametrize("written", ["mean([1,5, 2,5])", "max(1,5; 2,25)", "sum([3, -4,75, 2])"])
def test_a_comma_that_may_be_a_decimal_comma_is_refused(written):
    with pytest.raises(ValueError, match="may be a decimal comma"):
        math_solver("evaluate", written)


def test_the_refusal_shows_both_ways_to_write_it():
    with pytest.raises(ValueError, match="Write 95100 for one number, or 95, 100 with a space"):
        math_solver("evaluate", "mean([95,100, 87,102])")
    assert math_solver("evaluate", "mean([95100, 87102])")["result"] == "91101"
    assert math_solver("evaluate", "mean([95, 100, 87, 102])")["result"] == "96"
