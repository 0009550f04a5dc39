"""A model's text becomes elements that show what it wrote, and do nothing else."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from glassloop.agent.markup.elements import render
from glassloop.agent.receipts import Mark


def elements(nodes):
    for node in nodes:
        if isinstance(node, list):
            yield node
            yield from elements(node[2:])


def tags(nodes):
    return [node[0] for node in elements(nodes)]


def words(nodes):
    return "".join(node if isinstance(node, str) else words(node[2:]) for node in nodes)


@pytest.mark.parametrize(
    "text",
    [
        "x**2 + y**2",
        "2*3*4 and (a)*(b)*(c)",
        "-x**2*cos(x) + 2*x*sin(x)",
        "x**-2 + y**(1/2) + z**.5 + t**2",
        "if a<b and c>d",
        "$5 or $10",
        "from $5-$10, or 5$ to 10$",
        "US$5 now and CA$ 7 later",
        "$HOME/$USER",
        "$24/120=$.20 and $3=$(1+2)",
        "$ 5 + $ 6",
        "in dollars ($) or cents ($)",
        "see __init__.py and a_b_c",
        "*.py and *.txt",
        "<b>bold</b> <script>1</script>",
        "<sub class=a>2</sub> <sup>open <sub>2</sup>",
        "**2**3",
        "f(**kwargs) gives x**2",
        "*.py has side**2",
        "0.45**, 0.32** and 显著**，显著**",
    ],
)
def test_plain_text_stays_as_written(text):
    assert render(text) == [["p", {}, text]]


@pytest.mark.parametrize(
    "text",
    ["$e=mc^2$", r"\(a_1*b_2*c\)", r"\[ x \]", "$$x$$", "$2x + 1$", "So:\n$$\na\n- b\n=\nc\n$$\nDone."],
)
def test_a_formula_is_typeset_whole(text):
    found = tags(render(text))
    assert found.count("math") == 1 and not {"em", "ul"} & set(found)


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("$3 + xy = 5$", "3 + xy = 5"),
        ("the $n$th", "n"),
        ("$ x^2 $", " x^2 "),
        ("| a |\n|-|\n| $|x|$ |", "|x|"),
    ],
)
def test_dollars_hold_a_formula_as_models_write_it(text, latex):
    assert [node[2] for node in elements(render(text)) if node[0] == "math"] == [latex]


def test_a_formula_beside_prices_takes_only_its_own_dollars():
    assert words(render("$3000 and $3000, $e$")) == "$3000 and $3000, e"


@pytest.mark.parametrize("text", ["*" * 700 + "b" + "*" * 700, "**long** " * 20_000], ids=["deep", "long"])
def test_text_too_deep_or_too_long_to_format_is_shown_plain(text):
    assert words(render(text)) == text


def test_markdown_still_works():
    found = tags(render("**Bold**: *a*, `b`\n\n1. c\n\n| d |\n|---|\n| e |"))
    assert {"strong", "em", "code", "ol", "table"} <= set(found)


@pytest.mark.parametrize(
    ("text", "bold"),
    [
        ("**Total:**42", ["Total:"]),
        ("**Total: **42 and **Net: **7", ["Total: ", "Net: "]),
        ("**Total**42 and **Cost (net)**7", ["Total", "Cost (net)"]),
        ("**5%**of **2**million", ["5%", "2"]),
        ("**合计：**42，**净额：**7", ["合计：", "净额："]),
        ("これは**「重要」**です。GDP**（名目）**は", ["「重要」", "（名目）"]),
        ("利润**$5**，增长**12%**左右", ["$5", "12%"]),
        ("**a *b* c:**d: **e**", ["a b c:", "e"]),
    ],
)
def test_bold_needs_no_space_beside_it(text, bold):
    nodes = render(text)
    assert [words(node[2:]) for node in elements(nodes) if node[0] == "strong"] == bold
    assert "*" not in words(nodes)


@pytest.mark.parametrize("power", ["x**2 + 1", "side**2 + side**2", "(a + b)**2", "e**sin(x)"])
def test_a_power_inside_bold_stays_a_power(power):
    assert render(f"So **{power}** it is") == [["p", {}, "So ", ["strong", {}, power], " it is"]]


def test_subscripts_and_superscripts_are_drawn_but_not_in_code():
    assert render("H<sub>2</sub>O<SUP>*n*</SUP>`<sub>2</sub>`") == [
        ["p", {}, "H", ["sub", {}, "2"], "O", ["sup", {}, ["em", {}, "n"]], ["code", {}, "<sub>2</sub>"]]
    ]
    assert words(render("[10<sup>3</sup>](https://example.org)")) == "10^3"


def test_br_breaks_a_line_only_in_a_cell():
    nodes = render("| a<br>b |\n|-|\n| **c<BR/>d**<br />e |\n\nThe <br> tag")
    assert tags(nodes).count("br") == 3
    assert words(nodes) == "abcdeThe <br> tag"


@pytest.mark.parametrize(
    ("text", "marked", "shown"),
    [
        ("**Total:**42", "42", "42"),
        ("**增长12%**左右", "12%", "12%"),
        ("| 7<br>42<br>9 |\n|-|", "42", "42"),
        ("x<sub>42</sub>", "42", "42"),
        ("It is 3 × 10<sup>8</sup> m", "3 × 10<sup>8</sup>", "3 × 108"),
        ("It is **68.4** million", "68.4** million", "68.4 million"),
    ],
)
def test_a_receipt_holds_the_marked_characters_beside_formatting(text, marked, shown):
    start = text.index(marked)
    mark = Mark(start=start, end=start + len(marked), text=marked, kind="figure", verdict="matched", label="")
    nodes = render(text, [mark])
    assert [words(node[2:]) for node in elements(nodes) if node[0] == "receipt"] == [shown]
    assert [tag for tag in tags(nodes) if tag != "receipt"] == tags(render(text))
    assert words(nodes) == words(render(text))


def test_an_image_becomes_a_link():
    assert render("![a](https://example.org/a.png)") == [
        ["p", {}, ["a", {"href": "https://example.org/a.png"}, "Image: a"]]
    ]


@pytest.mark.parametrize(
    "text",
    ["It is 42.", "**42**", "`42`", r"\(x = 42\)", "| 42 |\n|--|", "[42](https://example.org)", "42*x*y"],
)
def test_a_receipt_is_placed_once_and_changes_no_text(text):
    start = text.index("42")
    mark = Mark(start=start, end=start + 2, text="42", kind="figure", verdict="unsourced", label="")
    assert tags(render(text, [mark])).count("receipt") == 1
    assert words(render(text, [mark])) == words(render(text))


def test_a_formula_has_one_receipt_for_all_its_figures_and_none_inside():
    verdicts = {2: "matched", 4: "matched", 6: "near_miss"}
    marks = [
        Mark(start=at, end=at + 1, text="7", kind="figure", verdict=verdict, call_id="a", label="")
        for at, verdict in verdicts.items()
    ]
    assert render("$$7+7+7$$", marks) == [
        ["receipt", {"marks": [0, 1, 2]}, ["math", {"display": True}, "7+7+7"]]
    ]


PIECES = [
    *["$", "$$", "\\(", "\\)", "\\[", "\\]", "{", "}", "^", "x", " "],
    *["*", "`", "\n", "\n\n", "> ", "- ", "![", "[", "](", ")", "|", "#"],
    *["\\href{a}", "\\style{a}", "\\color{red}", "\\frac"],
    *["<img src=x>", "&#xF0000;", "https://a.b"],
    *["**", "<sub>", "</sub>", "<br>", "："],
]


@settings(derandomize=True, max_examples=400, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=16).map("".join))
def test_any_text_renders_with_nothing_that_loads_or_runs(text):
    for tag, attributes, *_ in elements(render(text)):
        assert tag and tag not in ("img", "script", "style")
        assert not {"src", "style", "mathcolor"} & set(attributes)
        assert "href" not in attributes or tag == "a"
