"""A plot is a small picture for people and a true description for the model."""

import base64
import io

import pytest
from PIL import Image

from glassloop.tools.maths import plot


def test_the_picture_is_a_small_png_on_white():
    drawn = plot("y = sin x, x²/10", lower="-2π", upper="2π")
    header, data = drawn["_display"]["image"].split(",")
    image = Image.open(io.BytesIO(base64.b64decode(data)))
    assert (header, image.format) == ("data:image/png;base64", "PNG")
    assert min(image.convert("RGB").getpixel((0, 0))) > 250
    assert len(data) < 30_000
    assert "sin(x) runs from about -1" in drawn["description"]


@pytest.mark.parametrize(
    ("expression", "fact"),
    [
        ("tan(x)", "has poles near x = -1.571, 1.571;"),
        ("1/(t - 1)^2", "has poles near t = 1."),
        ("floor(x/2)", "jumps near x = -2, 0, 2"),
        ("sqrt(x)", "no real value in part"),
    ],
)
def test_breaks_are_found(expression, fact):
    assert fact in plot(expression, lower="-3", upper="3")["description"]


@pytest.mark.parametrize(
    "expression", ["sin(x)/x", "tanh(500x)", "cbrt(x)", "e^(9x)", "|x|", "sin(20x)", "5"]
)
def test_a_steep_curve_is_not_taken_for_a_break(expression):
    description = plot(expression)["description"]
    assert "poles" not in description and "jumps" not in description


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("a*x",), "one variable"),
        (("x", "x", "0", "oo"), "finite"),
        (("ln x", "x", "-5", "-1"), "no real values"),
    ],
)
def test_what_cannot_be_drawn_is_refused(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        plot(*arguments)


@pytest.mark.parametrize(
    ("expression", "fact"),
    [
        ("x^2 + y^2 = 25", "from about -5 to 5 across, and -5 to 5 up"),
        ("(x-3)^2 + 4y^2 = 1", "from about 2 to 4 across, and -0.5 to 0.5 up"),
        ("x = 3", "from about 3 to 3 across"),
        ("(2cos t, sin 2t)", "one curve, for t from -10 to 10: from about -2 to 2 across, and -1 to 1 up"),
        ("x(t) = 2cos(t), y(t) = sin(t)", "from about -2 to 2 across, and -1 to 1 up"),
        ("r = 2cos(θ)^2", "from about -2 to 2 across"),
        ("[(1, 2), (3, 5.5), (4, -1)]", "3 points: from about 1 to 4 across, and -1 to 5.5 up"),
        ("(1,200), (3,500)", "2 points: from about 1 to 3 across, and 200 to 500 up"),
        ("y = 2x + 1, (1, 3)", "1 point"),
        ("(sin(x), cos(x))", "cos(x) runs from about -1"),
    ],
)
def test_curves_and_points_are_drawn_where_they_lie(expression, fact):
    assert fact in plot(expression)["description"]


@pytest.mark.parametrize("equation", ["x^2 + y^2 = -1", "1/(x - y) = 0"])
def test_an_equation_with_no_points_draws_none_even_across_a_pole(equation):
    with pytest.raises(ValueError, match="no real values"):
        plot(equation)
