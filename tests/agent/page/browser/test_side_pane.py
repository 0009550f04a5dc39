"""The trace can be resized and folded away, on the live page and in an export."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.browser


@pytest.fixture(params=["live", "exported"])
def reader(request, answered_tab, visit, tmp_path):
    if request.param == "live":
        return answered_tab
    file = tmp_path / "export.html"
    file.write_bytes(answered_tab.download("Export page").read_bytes())
    return visit(file.as_uri())


def width_of(locator):
    return locator.bounding_box()["width"]


def test_the_trace_is_resized_by_pointer_and_keyboard_and_keeps_its_width(reader):
    divider = reader.page.get_by_role("separator", name="Width of the trace")
    assert width_of(reader.trace) == pytest.approx(width_of(reader.chat), abs=2)
    divider.hover()
    reader.page.mouse.down()
    reader.page.mouse.move(1000, 400, steps=3)
    reader.page.mouse.up()
    reader.page.mouse.move(900, 400)
    assert width_of(reader.trace) == pytest.approx(440, abs=2)

    divider.press("ArrowLeft")
    widened = width_of(reader.trace)
    assert widened > 480
    reader.page.reload()
    expect(reader.answer).to_be_visible()
    assert width_of(reader.trace) == pytest.approx(widened, abs=1)

    divider.press("Home")
    assert reader.trace.evaluate("panel => panel.scrollWidth === panel.clientWidth")
    divider.dblclick()
    expect(divider).to_have_attribute("aria-valuenow", "50")


def test_a_folded_trace_stays_folded_until_a_click_leads_to_a_call(reader):
    shared_width = width_of(reader.chat) + width_of(reader.trace)
    reader.page.get_by_role("separator", name="Width of the trace").press("Enter")
    expect(reader.button("Show trace")).to_be_focused()
    reader.page.reload()
    expect(reader.answer).to_be_visible()
    expect(reader.trace).to_be_hidden()
    assert width_of(reader.chat) == pytest.approx(shared_width, abs=2)

    reader.click("1,234", reader.answer)
    expect(reader.cards("call").locator("mark")).to_be_in_viewport()
    reader.click("Hide trace")
    expect(reader.trace).to_be_hidden()

    reader.page.set_viewport_size({"width": 390, "height": 760})
    reader.click("Trace")
    expect(reader.trace).to_be_visible()
