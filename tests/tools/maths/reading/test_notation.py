"""What people and models write is read as they meant it, or refused with a way out."""

import pytest

from glassloop.tools.maths import math_solver


@pytest.mark.parametrize(
    ("written", "value"),
    [
        ("3^2^2 - -3^2", "90"),
        ("4(2 + 1)(2)", "24"),
        ("0.7 + 0.1 - 0.8", "0"),
        ("2,500,000 ÷ 1,000", "2500"),
        ("₹1,23,45,678 / 2", "6172839"),
        ("1 000 000 / 4", "250000"),
        ("1\u202f500 × 2", "3000"),
        ("sqrt(1,522,756)", "1234"),
        ("gcd(140,210)", "70"),
        ("max(1,000, 2,500)", "2500"),
        ("1.4 billion * 3", "4200000000"),
        ("3 lakh + 2 crore", "20300000"),
        ("$5k * 12", "60000"),
        ("17.5%*2840", "497"),
        ("20 percent of 1,500", "300"),
        ("3*(2+150%)", "21/2"),
        ("-7 % 3", "2"),
        ("⁴√16 + sqrt(9).evalf()", "5"),
        ("3 x 4", "12"),
        ("2½ + 1", "7/2"),
        ("∛27 + 2³", "11"),
        ("１２＋３", "15"),
        ("||-3|-5|", "2"),
        ("SIN(PI/2) + Sqrt(4) + LN(E)", "4"),
        ("sin(30 deg) + cos 60°", "1"),
        ("sin⁻¹(1)", "pi/2"),
        ("asin(0.5) in degrees", "30"),
        ("log₂(8) + log3(9)", "5"),
        ("(1+2j)*(3-1j)", "5 + 5*I"),
        ("np.sqrt(16) + Rational(1, 2) + 7//2", "15/2"),
        ("pow(3, 10**12, 7)", "4"),
        ("What is 12 times 4?", "48"),
        ("x^2 + y at x = 3, y = 2", "11"),
        (r"\dfrac{3}{4} \div \frac12", "3/2"),
        (r"\sin 30^\circ + \log_{2} 8 + \binom{5}{2}", "27/2"),
        (r"\left| -3 \right| + \lfloor 2.5 \rfloor + 1{,}000", "1005"),
        (r"\int_0^1 x^2 \, dx", "1/3"),
        (r"\sum_{i=1}^{4} i^2", "30"),
        (r"\lim_{x\to 0^-} \frac{1}{x}", "-oo"),
        (r"\frac{d^2}{dx^2} x^3", "6*x"),
        (r"\begin{vmatrix}1&2\\3&4\end{vmatrix}", "-2"),
        ("2*integrate(x*y, (x, 0, 1), (y, 0, 2))", "2"),
    ],
)
def test_everyday_notation_is_read(written, value):
    answer = math_solver("evaluate", written)
    assert (answer["result"], answer["check"]) == (value, "verified")


@pytest.mark.parametrize(
    ("written", "variable", "reading"),
    [
        ("2xsinx", "", "diff(2*x*sin(x), x)"),
        ("f(x) = ax^2 + bx", "", "diff(a*x**2 + b*x, x)"),
        ("A sin(ωt + φ)", "t", "diff(A*sin(omega*t + phi), t)"),
        ("sin 2θ cos θ", "θ", "diff(sin(2*theta)*cos(theta), theta)"),
        ("N(1 - p)", "p", "diff(N*(1 - p), p)"),
        ("3 price^2", "price", "diff(3*price**2, price)"),
    ],
)
def test_the_reading_is_returned(written, variable, reading):
    assert math_solver("differentiate", written, variable)["read_as"] == reading


def test_a_letter_that_is_also_a_constant_can_be_a_variable():
    assert math_solver("solve", "V = I*R", "R")["result"] == ["V/Symbol('I')"]
    assert math_solver("differentiate", "e^3", "e")["result"] == "3*e**2"
    assert math_solver("sum", "i", lower="1", upper="4")["result"] == "10"


@pytest.mark.parametrize(
    ("written", "hint"),
    [
        ("12÷3(2)", r"12/\(3\*2\)"),
        ("80 - 20%", r"\(1 \+ 15%\)"),
        ("e^2x", "exponent in brackets"),
        ("sin pi/2", "with brackets"),
        ("2 3", "operator is missing"),
        ("3,5 * 2", "decimals with a point"),
        ("4*50k", "in full"),
        ("$5 + €5", "different currencies"),
        ("5 km + 3 km", "leave out units"),
        ("population_of_iceland / 4", "Put a number in its place"),
        ("India's population", "Put a number in its place"),
        ("bar(3)", "not known"),
        ("5!=120", "for a factorial"),
        ("u(t)", "not defined"),
        ("g(2)", "not defined"),
        ("tan(90°)", "undefined"),
        ("5/(3 - 3)", "divides by zero"),
        ("(2 + 3", "never closed"),
    ],
)
def test_what_is_ambiguous_or_undefined_is_refused_with_a_hint(written, hint):
    with pytest.raises(ValueError, match=hint) as refusal:
        math_solver("evaluate", written)
    assert refusal.type is ValueError


@pytest.mark.parametrize("argument", ["expression", "variable", "lower", "upper", "point"])
def test_code_is_refused_in_every_argument(argument, tmp_path):
    marker = tmp_path / "marker"
    arguments = {"expression": "x", "lower": "0", "upper": "1", argument: f"open({str(marker)!r}, 'w')"}
    with pytest.raises(ValueError):
        math_solver("integrate", **arguments)
    assert not marker.exists()
