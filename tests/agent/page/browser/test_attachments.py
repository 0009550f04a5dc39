"""Files that go with a question."""

import errno
import io
import json
import os

import pytest
from PIL import Image
from playwright.sync_api import expect

from fakes.process import eventually
from fakes.service import call, say
from fakes.tools import add
from glassloop.agent import Tool
from glassloop.agent.page.routes import files_and_facts

browser = pytest.mark.browser
HAND_OVER = """([kind, name, bytes]) => {
  const data = new DataTransfer();
  data.items.add(new File([new Uint8Array(bytes)], name));
  const event = kind === "drop" ? new DragEvent(kind, { dataTransfer: data, bubbles: true })
    : new ClipboardEvent(kind, { clipboardData: data, bubbles: true });
  document.activeElement.dispatchEvent(event);
}"""


def png():
    Image.new("RGB", (8, 8), "red").save(data := io.BytesIO(), "PNG")
    return data.getvalue()


@browser
def test_picked_dropped_and_pasted_files_go_with_the_question_and_outlive_a_reload(tab, gemini):
    gemini.script(say("Which file?"), call("read_file", path="Städte.csv"), say("Köln."), say("Yes."))
    tab.ask("Read it")
    assert "read_file" not in gemini.offered()
    tab.upload("Files to upload", "Städte.csv", "Stadt\r\nKöln\r\n".encode("utf-16"))
    tab.page.evaluate(HAND_OVER, ["drop", "notes.txt", list(b"Plums")])
    tab.page.evaluate(HAND_OVER, ["paste", "image.png", list(png())])
    expect(tab.chips.and_(tab.page.locator(".ready"))).to_contain_text(["table", "text", "picture"])
    tab.question.fill("These")
    tab.page.reload()
    expect(tab.question).to_have_value("These")
    expect(tab.chips).to_have_count(3)
    tab.click("Send")
    expect(tab.answer).to_have_text("Köln.")
    asked = json.dumps(gemini.requests[1]["contents"][-1], ensure_ascii=False)
    assert all(part in asked for part in ("Städte.csv", "notes.txt", "inlineData"))
    assert "Köln" in json.dumps(gemini.results(), ensure_ascii=False)
    expect(tab.chips).to_have_count(0)
    tab.chat.get_by_role("button", name="notes.txt").click()
    assert tab.download("Download").read_text() == "Plums"
    tab.wait_until("idle")
    tab.ask("Sure?")
    assert gemini.requests[-1]["contents"][-1]["parts"] == [{"text": "Sure?"}]


@browser
def test_each_file_of_a_batch_has_its_outcome_on_a_phone_and_a_namesake_can_replace(
    serve, visit, gemini, home, monkeypatch
):
    monkeypatch.setattr(files_and_facts, "MAX_DOCUMENT_BYTES", 1_000_000)
    tab = visit(serve(), width=390, height=760)
    (home / "files").mkdir()
    (home / "files" / "a.txt").write_text("old")
    batch = {"a.txt": b"new", ".env": b"A=1", "big.pdf": bytes(1_000_001), "photo.png": b"not one"}
    tab.page.get_by_label("Files to upload").set_input_files(
        [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in batch.items()]
    )
    expect(tab.chips).to_contain_text(["another a.txt", "hidden file", "limit of 1 MB", "cannot be read"])
    for chip in tab.chips.all():
        expect(chip).to_be_in_viewport()
    tab.send("Read it")
    expect(tab.alert).to_contain_text(".env is not attached")
    for name in list(batch)[1:]:
        tab.click(f"Remove {name}")
    expect(tab.alert).to_be_empty()
    assert (home / "files" / "a.txt").read_text() == "old"
    tab.click("Replace it")
    expect(tab.chips.locator("b")).to_have_text(["a.txt"])
    expect(tab.button("Replace it")).to_have_count(0)
    assert [path.read_text() for path in home.rglob("a.txt")] == ["new"]


@browser
def test_an_example_attaches_its_sample_and_a_whole_result_downloads(tab, gemini):
    sql = "SELECT a.* FROM 'sales.csv' a, range(30)"
    gemini.script(call("query_tables", sql=sql), say("There."))
    tab.page.get_by_role("button", name="Chart the monthly revenue").dblclick()
    expect(tab.answer).to_have_text("There.")
    assert "sales.csv" in json.dumps(gemini.requests[0]["contents"])
    rows = len(tab.download("sales.csv", tab.sidebar).read_text("utf-8").splitlines()) - 1
    assert len(tab.download("Download CSV", tab.chat).read_text("utf-8").splitlines()) - 1 == rows * 30
    assert tab.download("Download XLSX", tab.chat).read_bytes().startswith(b"PK")


def test_an_upload_that_fails_leaves_nothing_and_a_table_may_be_larger(serve, client, home, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(files_and_facts, "MAX_DOCUMENT_BYTES", 1_000_000)
    owner, large = client(serve()), b"1\n" * 11_000_000
    assert "1 MB" in owner.post("files?name=a.pdf", content=iter([large[:1_000_001]])).json()["error"]
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert "No space" in owner.post("files?name=a.txt", content=b"half").json()["error"]
    assert [path for path in home.rglob("*") if path.is_file()] == []
    assert owner.post("files?name=a.csv", content=large).json()["name"] == "a.csv"
    assert [path.read_bytes() for path in home.rglob("a.csv")] == [large]


def test_a_damaged_memory_hides_no_file_and_a_fact_can_be_deleted_twice(serve, client, home):
    owner = client(serve())
    owner.post("files?name=a.txt", content=b"plum")
    assert owner.delete("facts/1").status_code == 200
    (home / "memory.json").write_text("{")
    found = owner.get("files-and-facts").json()
    assert [file["name"] for file in found["files"]] == ["a.txt"] and "damaged" in found["facts_problem"]


def test_the_sample_question_leads_to_a_figure_highlighted_on_its_page(tab, gemini):
    gemini.script(call("search_documents", query="liability cap"), say("The cap is $48,000."))
    tab.page.get_by_role("button", name="What is the cap on liability").click()
    tab.chat.locator(".matched").click(timeout=60_000)
    expect(tab.source.locator("mark")).to_have_count(2)  # the two lines of its sentence
    page, mark = (tab.source.locator(part).first.bounding_box() for part in ("img", "mark"))
    assert 0.05 < mark["width"] / page["width"] < 0.9 and 0.01 < mark["height"] / page["height"] < 0.04


def test_an_earlier_upload_joins_a_new_conversation_with_one_click(tab, gemini):
    gemini.script(say("Seen."), say("I have no file."), call("read_file", path="a.txt"), say("Quince."))
    tab.upload("Files to upload", "a.txt", b"Quince")
    tab.ask("Keep this")
    tab.click("New chat")
    tab.wait_until("empty")
    tab.ask("What do you have?")
    assert "read_file" not in gemini.offered()
    tab.click("Attach a.txt")
    tab.ask("And now?")
    assert "Quince" in gemini.results()[0]


def test_an_old_chip_and_card_give_their_version_until_it_is_replaced(tab, gemini, home):
    gemini.script(call("query_tables", sql="SELECT Fee FROM 'a.csv'"), say("It is 100."))
    tab.upload("Files to upload", "a.csv", b"Fee\n100\n")
    tab.ask("What is the fee?")
    old_tables = set(home.glob("cache/tables/*.parquet"))
    old_chip = tab.chat.locator(".gl-attached").get_by_role("button")

    tab.upload("Files to upload", "a.csv", b"Fee\n200\n")
    expect(tab.button("Replace it")).to_be_visible()
    old_chip.click()
    assert "100" in tab.download("Download", tab.source).read_text()
    tab.click("Close", tab.source)
    assert "100" in tab.download("Download CSV", tab.trace).read_text()

    tab.click("Replace it")
    expect(tab.button("Attach a.csv")).to_have_count(1)
    old_chip.click()
    expect(tab.source).to_contain_text("That version of a.csv is gone")
    tab.click("Close", tab.source)
    tab.click("Download CSV", tab.trace)
    expect(tab.alert).to_contain_text("It must be attached again")
    assert old_tables and not any(path.exists() for path in old_tables)


@browser
@pytest.mark.parametrize("way", ["Stop", "Remove a.txt", "Stop after Send", "close the tab"])
def test_the_reading_of_a_file_can_be_ended(serve, visit, way):
    readings = []

    def receive(file, stop):
        readings.append(stop)
        if way != "Stop after Send" or len(readings) > 1:  # then its chip is ready, and the question reads it
            stop.wait(60)

    tab = visit(serve(tools=[Tool.of(add, receive=receive)]))
    expect(tab.button("Stop")).to_be_hidden()
    tab.upload("Files to upload", "a.txt", b"Quince")
    if way == "Stop after Send":
        tab.send("Read it")
    assert eventually(lambda: len(readings) == (2 if way == "Stop after Send" else 1))
    assert not readings[-1].is_set()
    if way == "close the tab":
        tab.page.close()
    else:
        tab.click(way.removesuffix(" after Send"))
        expect(tab.button("Stop")).to_be_hidden()
        expect(tab.alert).to_be_empty()
    assert readings[-1].wait(20)
    if way == "Stop":
        expect(tab.chips).to_contain_text("You stopped it")
    if way == "Stop after Send":
        expect(tab.question).to_have_value("Read it")
