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
