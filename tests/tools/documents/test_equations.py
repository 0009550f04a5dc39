"""An equation on one line means what its layout meant."""

import pytest
from lxml import etree

from glassloop.tools.documents.equations import equation_text


def r(text):
    return f"<r><t>{text}</t></r>"


def construct(tag, settings="", **operands):
    """Office's XML for a construct. An operand is XML, or else plain text."""
    xml = f"<{tag}Pr>{settings}</{tag}Pr>"
    for name, operand in operands.items():
        xml += f"<{name}>{operand if operand.startswith('<') else r(operand)}</{name}>"
    return f"<{tag}>{xml}</{tag}>"


def fraction(numerator, denominator):
    return construct("f", num=numerator, den=denominator)


def power(base, exponent):
    return construct("sSup", e=base, sup=exponent)


MATRIX = f"<m><mr><e>{r(1)}</e><e>{r(2)}</e></mr><mr><e>{r(3)}</e><e>{r(4)}</e></mr></m>"
EQUATIONS = {
    "sin((πx)/4)": construct("func", fName="sin", e=fraction("πx", "4")),
    "sin((a+b)(c+d))": construct("func", fName="sin", e="(a+b)(c+d)"),
    "sin(x)": construct("func", fName="sin", e=construct("d", e="x")),
    "sin²(x)": construct("func", fName=power("sin", "2"), e="x"),
    "(a+b)/(c+d)": fraction(construct("d", e="a+b"), "c+d"),
    "(a/b)/c": fraction(fraction("a", "b"), "c"),
    "(a/b)(c/d)": fraction("a", "b") + r("") + fraction("c", "d"),
    "x÷(a/b)": r("x÷") + fraction("a", "b"),
    "(1/2) x": fraction("1", "2") + r(" x"),
    "3 1/2": r("3") + fraction("1", "2"),
    "(x²)³": power(power("x", "2"), "3"),
    "x^(2³)": power("x", power("2", "3")),
    "(a+b)²": power("a+b", "2"),
    "(a/b)²": power(fraction("a", "b"), "2"),
    "e^(st)": power("e", "st"),
    "x(³√(y))": r("x") + construct("rad", deg="3", e="y"),
    "√(x+1)": construct("rad", '<degHide val="1"/>', deg="", e="x+1"),
    "∑₁^(∞) (a+b)+c": construct("nary", '<chr val="∑"/>', sub="1", sup="∞", e="a+b") + r("+c"),
    "(n choose k)": construct("d", e=construct("f", '<type val="noBar"/>', num="n", den="k")),
    "2(a+b)": r("2") + construct("box", e="a+b"),
    "x(₂⁴He)": r("x") + construct("sPre", sub="2", sup="4", e="He"),
    "lim_(x→0)(x+1)": construct("func", fName=construct("limLow", e="lim", lim="x→0"), e="x+1"),
    "(a+b)\u0305": construct("bar", '<pos val="top"/>', e="a+b"),
    "x\u0332": construct("bar", e="x"),
    "⏟(a+b)": construct("groupChr", e="a+b"),
    "A(1, 2; 3, 4)": r("A") + MATRIX,
    "x=1; y=2": f"<eqArr><e>{r('x&amp;=1')}</e><e>{r('y&amp;=2')}</e></eqArr>",
    "a": r("a") + construct("phant", '<show val="0"/>', e="b") + f"<del>{r('c')}</del>",
    "[struck out: 2]x": construct("borderBox", "<strikeBLTR/>", e="2") + r("x"),
}


@pytest.mark.parametrize("expected", EQUATIONS)
def test_an_equation_keeps_its_grouping(expected):
    assert equation_text(etree.fromstring(f"<oMath>{EQUATIONS[expected]}</oMath>")) == expected


@pytest.mark.parametrize(
    ("mathml", "expected"),
    [
        ("<mi>sin</mi><mfrac><mrow><mi>π</mi><mi>x</mi></mrow><mn>4</mn></mfrac>", "sin((πx)/4)"),
        ("<msup><mrow><mi>a</mi><mo>+</mo><mi>b</mi></mrow><mn>2</mn></msup>", "(a+b)²"),
        ("<mn>2</mn><mfenced><mn>3</mn><mn>4</mn></mfenced>", "2(3,4)"),
        ("<mtable><mtr><mtd><mn>1</mn></mtd><mtd><mn>2</mn></mtd></mtr></mtable>", "1, 2"),
        ("<mmultiscripts><mi>C</mi><mprescripts></mprescripts><mn>6</mn><mn>14</mn></mmultiscripts>", "₆¹⁴C"),
    ],
)
def test_mathml_keeps_its_grouping(read, mathml, expected):
    assert read(f"<p><math>{mathml}</math>".encode(), "a.html")["text"] == expected
