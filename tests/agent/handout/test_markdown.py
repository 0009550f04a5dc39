"""An answer as Markdown for the clipboard."""

import pytest

from glassloop.agent import history
from glassloop.agent.events import Reply
from glassloop.agent.handout.markdown import to_markdown
from glassloop.agent.receipts import Evidence, Mark, Page, evidence


def copied(log):
    answer = history.best_answer(log.events)
    return to_markdown(answer, evidence(log.events, answer))


def with_citation(text, citation="a.pdf, page 1"):
    """The Markdown for a text in which "9,848" was confirmed."""
    start = text.index("9,848")
    place = {"start": start, "end": start + 5, "text": "9,848"}
    mark = Mark(**place, kind="figure", verdict="matched", label="", citation=citation)
    return to_markdown(Reply(text=text), Evidence(marks=(mark,)))


def test_figures_from_one_cell_share_a_footnote(answered):
    log = answered("Total equity was 9,848 in 2018.\n\n| | 2018 |\n|---|---|\n| Total equity | 9,848 |")
    assert copied(log) == (
        "Total equity was 9,848[^1] in 2018.\n\n| | 2018 |\n|---|---|\n| Total equity | 9,848[^1] |\n\n"
        "[^1]: acme_2018_10K.pdf, page 58: Total equity, 2018"
    )


def test_a_wrong_figure_and_an_unconfirmed_one_say_so_in_the_text(answered):
    text, footnote = copied(answered("Total equity was 9,884 in 2018. It has 412 shops.")).split("\n\n")
    assert text == "Total equity was 9,884 (wrong)[^1] in 2018. It has 412 (unconfirmed) shops."
    assert footnote.startswith("[^1]: Wrong. Differs from Total equity, 2018") and "9,848" in footnote


def test_a_figure_that_the_user_typed_needs_no_footnote(answered):
    assert copied(answered("You have 412 shops.", question="We have 412 shops.")) == "You have 412 shops."


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("是**9,848**元", "是**9,848**[^1]元"),
        ("9,848 m<sup>2</sup><br>", "9,848[^1] m<sup>2</sup><br>"),
        ("9,848*2 is more", "9,848[^1]*2 is more"),
        ("It is `x = 9,848 + y` now", "It is `x = 9,848 + y`[^1] now"),
        ("See [9,848 units](https://a.org/b_(c)).", "See [9,848 units](https://a.org/b_(c))[^1]."),
        (r"So \( 9,848 + x \).", "So $9,848 + x$[^1]."),
        ("- Sum:\n  \\[\n  9,848\n  \\]\n- Next", "- Sum:\n  $$\n  9,848\n  $$\n  [^1]\n- Next"),
        ("```\n9,848 <b>\n```\nEnd", "```\n9,848 <b>\n```\n[^1]\nEnd"),
        ("$5 and $9,848(net)", "$5 and $9,848[^1] (net)"),
        ("9,848 <img src=x> ![a](https://a.org)", r"9,848[^1] \<img src=x> \![a](https://a.org)"),
    ],
)
def test_a_reference_breaks_none_of_the_markdown_around_it(text, expected):
    assert with_citation(text) == f"{expected}\n\n[^1]: a.pdf, page 1"


def test_a_source_stays_text_and_an_answers_own_footnote_keeps_its_number():
    markdown = with_citation("9,848 or so[^1]", "_a_.pdf:\n# ![x](y) <b>, https://a.org/_b_c")
    assert markdown == "9,848[^2] or so[^1]\n\n" + r"[^2]: \_a\_.pdf: # !\[x\](y) \<b\>, <https://a.org/_b_c>"


def test_web_sources_and_a_cut_are_named():
    page = Page(title="News", link="https://a.org/news", call_id="call_1")
    markdown = to_markdown(Reply(text="It was", finish="length"), Evidence(pages=(page,)))
    assert markdown == "It was\n\nThis answer was cut off.\n\nSources:\n\n- News <https://a.org/news>"
