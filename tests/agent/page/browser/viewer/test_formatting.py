"""Headings, code, tables, inline formatting and wide formulas in an answer."""

import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from glassloop.agent.log import Draft
from glassloop.agent.page.render.drafts import DraftFeed
from glassloop.agent.rerun.scripted import ScriptedModel

pytestmark = pytest.mark.browser
call = ScriptedModel.call
PHONE = {"width": 390, "height": 760}
LONG_SUM = " + ".join(f"a_{{{index}}} x^{{{index}}}" for index in range(16))


def accounts() -> str:
    """The year's accounts."""
    return "Net profit was 2,318. Depreciation was 744. The plant made 4.5 × 10^8 units."


def shadowed_edges(locator):
    """Which edges differ in colour from the middle, along a line of pixels above the text."""
    picture = Image.open(io.BytesIO(locator.screenshot())).convert("L")
    middle = picture.getpixel((picture.width // 2, 2))
    edges = {"left": picture.getpixel((2, 2)), "right": picture.getpixel((picture.width - 3, 2))}
    return [name for name, shade in edges.items() if abs(shade - middle) > 30]


def test_headings_stand_out_by_level(run, show):
    tab = show(run("# One\n\n## Two\n\n### Three\n\nText", review=False))
    expect(tab.answer.get_by_role("heading", level=2)).to_have_text("Two")
    sizes = tab.answer.locator("p").evaluate_all("all => all.map(p => getComputedStyle(p).fontSize)")
    one, two, three, text = (float(size.removesuffix("px")) for size in sizes)
    assert one > two > three > text


def test_a_code_block_names_its_language_and_copies_only_its_code(run, show):
    code = "if a < b:\n    print('**x** <br>')"
    tab = show(run(f"Run this:\n\n```python\n{code}\n```", review=False))
    expect(tab.answer.locator(".gl-code-head span")).to_have_text("python")
    tab.click("Copy code")
    expect(tab.button("Copied")).to_be_visible()
    assert tab.clipboard_text() == code


def test_breaks_scripts_and_tight_bold_are_drawn_with_their_marks_and_while_streaming(run, show):
    text = (
        "**Net profit:**2,318 and **折旧：**744。CO<sub>2</sub> <i>stays</i>.\n\n"
        "The plant made 4.5 × 10<sup>8</sup> units.\n\n"
        "| Item |\n|---|\n| Net profit 2,318<br>Depreciation 744 |\n\nThe end."
    )
    log = run(call("accounts"), text, tools=[accounts])
    tab = show(log)

    def expect_formatting(prose):
        expect(prose.locator("strong")).to_have_text(["Net profit:", "折旧："])
        expect(prose.locator("sub, sup")).to_have_text(["2", "8"])
        expect(prose).to_contain_text("<i>stays</i>")
        assert prose.locator("td").inner_text() == "Net profit 2,318\nDepreciation 744"

    expect_formatting(tab.answer)
    figures = ["2,318", "744", "4.5 × 108", "2,318", "744"]
    expect(tab.answer.locator(".gl-receipt")).to_have_text(figures)

    tab.go_live()
    feed = DraftFeed()
    for end in range(3, len(text) + 3, 3):
        tab.update(log.events[:3], running=True, drafts=feed.news({None: Draft(text=text[:end])}))
    expect_formatting(tab.chat.locator(".gl-prose"))
    tab.update(log.events)
    expect(tab.answer.locator(".gl-receipt")).to_have_text(figures)


def test_a_warning_in_a_cell_has_room_on_a_phone(run, show):
    text = "| Item | Amount | Remark |\n|---|--:|---|\n| Net profit | 2,381 | Up on the year before |"
    tab = show(run(call("accounts"), text, text, tools=[accounts]), **PHONE)
    warning = tab.answer.locator("td .gl-mismatch").bounding_box()
    figure = tab.answer.locator("td .gl-receipt").bounding_box()
    assert warning["width"] > 150
    assert warning["y"] >= figure["y"] + figure["height"]
    assert tab.chat.locator(".gl-scroll").evaluate("pane => pane.scrollWidth === pane.clientWidth")


def test_a_wide_formula_wraps_at_its_signs(run, show):
    tab = show(run(f"$$y = {LONG_SUM}$$", review=False), **PHONE)
    formula = tab.answer.locator(".gl-formula")
    expect(formula.locator(".katex")).to_be_visible()
    assert formula.evaluate("element => element.scrollWidth === element.clientWidth")
    assert shadowed_edges(formula) == []


@pytest.mark.parametrize("dark", [False, True])
@pytest.mark.parametrize("dollars", ["$$", "$"])
def test_a_formula_that_cannot_wrap_shows_on_which_side_there_is_more(run, show, dollars, dark):
    tab = show(run(rf"{dollars}\left({LONG_SUM}\right){dollars}", review=False), dark=dark, **PHONE)
    expect(tab.answer.locator(".katex")).to_be_visible()
    scroller = tab.answer.locator("> *")
    assert shadowed_edges(scroller) == ["right"]
    scroller.evaluate("element => { element.scrollLeft = element.scrollWidth }")
    assert shadowed_edges(scroller) == ["left"]
