"""Scans and photos are recognised for real. The pictures are small, since recognition is slow."""

import io
import threading
from dataclasses import replace
from pathlib import Path

import pypdfium2
import pytest
from PIL import Image, ImageOps
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from fakes.service import call, say
from glassloop.agent import Agent
from glassloop.tools import Files
from glassloop.tools.documents.ocr import jobs, scheduling
from glassloop.tools.documents.ocr.doubts import mark_doubts_from_page
from glassloop.tools.documents.ocr.page import RecognisedWord
from glassloop.tools.documents.ocr.recognition import join_overlapping
from glassloop.tools.documents.pdf.geometry import Box

pytestmark = pytest.mark.usefixtures("with_ocr")

ROWS = [
    ("", "2031", "2030"),
    ("Revenue", "12,410", "11,002"),
    ("Cost of sales", "(7,385)", "(6,950)"),
    ("Write-offs", "—", "7"),
    ("Gross profit", "5,025", "4,059"),
]
TABLE = ["| 2031 | 2030", *(" | ".join(row) for row in ROWS[1:])]
EXIF_ORIENTATION = 0x0112


def draw(paint, size, dpi=200):
    canvas = Canvas(None, pagesize=size)
    canvas.setFont("Helvetica", 10)
    paint(canvas)
    return pypdfium2.PdfDocument(canvas.getpdfdata())[0].render(scale=dpi / 72).to_pil().convert("L")


def statement(dpi=200):
    def paint(canvas):
        canvas.drawString(15, 100, "Results of the year (in millions)")
        for index, (label, new, old) in enumerate(ROWS):
            canvas.drawString(15, 80 - index * 15, label)
            canvas.drawRightString(170, 80 - index * 15, new)
            canvas.drawRightString(235, 80 - index * 15, old)

    return draw(paint, (250, 120), dpi)


def sentence(text):
    return draw(lambda canvas: canvas.drawString(10, 16, text), (200, 40))


def scanned_pdf(*pictures):
    canvas = Canvas(None)
    for picture in pictures:
        canvas.setPageSize(picture.size)
        canvas.drawImage(ImageReader(picture), 0, 0)
        canvas.showPage()
    return canvas.getpdfdata()


def saved(picture, kind="PNG", **options):
    picture.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


@pytest.fixture
def long_scan(tmp_path):
    """The tools of a visitor, whose calls recognise three pages, over a scan of five."""
    fruits = ["apples", "pears", "plums", "figs", "dates"]
    (tmp_path / "scan.pdf").write_bytes(scanned_pdf(*(sentence(f"We sold many {each}.") for each in fruits)))
    return Files(tmp_path, visitor=True)


@pytest.mark.parametrize("degrees", [0, 2, -4, 90, 181, 270])
def test_a_scanned_statement_is_a_table_whichever_way_it_lies(read, degrees):
    picture = statement().rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    reading = read(scanned_pdf(picture), "scan.pdf")
    assert reading["text"].split("\n") == ["[Page 1]", "Results of the year (in millions)", *TABLE]
    assert "page 1 was recognised from a picture" in reading["note"]
    assert len(reading["_display"]["pictures"]) == 1


@pytest.mark.parametrize("kind", ["transparent", "16 bits", "fax"])
def test_a_picture_is_recognised_however_its_pixels_are_stored(read, kind):
    picture = sentence("The fee is $48,250.")
    if kind == "transparent":
        black = Image.new("LA", picture.size)
        black.putalpha(ImageOps.invert(picture))
        data = saved(black)
    elif kind == "16 bits":
        data = saved(picture.convert("I").point(lambda level: level * 256).convert("I;16"))
    else:
        data = saved(picture.convert("1", dither=Image.Dither.NONE), "TIFF", compression="group4")
    assert read(data, "fee.png" if kind != "fax" else "fee.tif")["text"] == "The fee is $48,250."


@pytest.mark.parametrize("way", ["upright", "upside down", "turned by its EXIF"])
def test_a_figure_is_highlighted_where_it_stands_in_the_picture(tmp_path, way):
    picture, exif = statement(), Image.Exif()
    if way == "upside down":
        picture = picture.rotate(180)
    elif way == "turned by its EXIF":
        picture, exif[EXIF_ORIENTATION] = picture.rotate(90, expand=True), 6
    (tmp_path / "photo.jpg").write_bytes(saved(picture, "JPEG", quality=90, exif=exif))
    files = Files(tmp_path)
    source = {"path": "photo.jpg", "page": 1, "text": files.read_file("photo.jpg")["text"]}
    [[box]] = files.show(source, ["5,025"])["boxes"]
    expected = [145 / 250, 92.5 / 120, 170 / 250, 102 / 120]
    if way == "upside down":
        expected = [1 - side for side in expected[2:] + expected[:2]]
    assert box == pytest.approx(expected, abs=0.02)

    (tmp_path / "photo.jpg").write_bytes(saved(sentence("Another page"), "JPEG"))
    assert files.show(source, ["5,025"]) is None


def pages_recognised(reported):
    return [text for text in reported if text.startswith("Recognising")]


def test_a_search_says_which_pages_it_left_out_and_the_next_goes_on(long_scan):
    reported = []
    found = long_scan.search_documents("dates", "scan.pdf", report=reported.append)
    assert found["passages"] == []
    assert "pages 4-5 are scanned and not yet recognised, and so not searched" in found["note"]
    assert "up to 3 pages" in found["note"]
    assert (
        pages_recognised(reported)[0] == "Recognising the text of scan.pdf, page 1 (1 of 3)…"
        and len(pages_recognised(reported)) == 3
    )
    assert "pages 4-5" in long_scan.search_files("*", contains="dates")["note"]

    found = long_scan.search_documents("dates", "scan.pdf", report=reported.append)
    assert [(each["page"], each["recognised"]) for each in found["passages"]] == [(5, True)]
    assert "not yet" not in found.get("note", "") and len(pages_recognised(reported)) == 5


def test_a_reading_recognises_only_the_pages_asked_for_and_says_how_to_go_on(long_scan):
    reported = []
    assert "figs" in long_scan.read_file("scan.pdf", pages="4", report=reported.append)["text"]
    assert len(pages_recognised(reported)) == 1
    note = long_scan.read_file("scan.pdf")["note"]
    assert "page 5 is scanned and not yet recognised" in note and 'Go on with pages="5"' in note


def test_stop_keeps_the_pages_that_were_finished(long_scan):
    stop = threading.Event()

    def stop_at_second_page(text):
        if text.startswith("Recognising") and "page 2" in text:
            stop.set()

    with pytest.raises(ValueError, match="stopped"):
        long_scan.read_file("scan.pdf", stop=stop, report=stop_at_second_page)
    reported = []
    assert "apples" in long_scan.read_file("scan.pdf", pages="1", report=reported.append)["text"]
    assert pages_recognised(reported) == []


def test_a_search_of_a_folder_full_of_scans_names_them_and_does_not_wait(long_scan, tmp_path):
    (tmp_path / "notes.txt").write_text("Buy plums.")
    reported = []
    found = long_scan.search_documents("plums", report=reported.append)
    assert pages_recognised(reported) == [] and [each["path"] for each in found["passages"]] == ["notes.txt"]
    assert "scan.pdf: pages 1-5" in found["note"] and "path set to that file" in found["note"]


def test_a_scan_is_compared_with_a_typed_version_but_not_while_half_recognised(long_scan, tmp_path, make_pdf):
    (tmp_path / "old.pdf").write_bytes(make_pdf("Notice is 60 days."))
    (tmp_path / "new.png").write_bytes(saved(sentence("Notice is 90 days.")))
    comparison = long_scan.compare_files("old.pdf", "new.png")
    [change] = comparison["changes"]
    assert "60" in change["removed"] and "90" in change["added"] and "misreading" in comparison["note"]
    with pytest.raises(ValueError, match=r"Nothing was compared.*pages 4-5.*compare again"):
        long_scan.compare_files("old.pdf", "scan.pdf")


def test_a_picture_without_text_is_tried_once_and_stays_a_picture(tmp_path):
    (tmp_path / "wall.png").write_bytes(saved(Image.new("RGB", (300, 200), "teal")))
    files, reported = Files(tmp_path), []
    for _ in range(2):
        assert files.read_file("wall.png", report=reported.append)["text"].startswith("[No text")
    assert len(pages_recognised(reported)) == 1


def test_deleting_what_was_parsed_deletes_the_recognised_text(tmp_path):
    (tmp_path / "files").mkdir()
    (tmp_path / "files/fee.png").write_bytes(saved(sentence("The fee is secret.")))
    files = Files(tmp_path / "files", cache=tmp_path / "cache")
    assert "secret" in files.read_file("fee.png")["text"]
    files.delete_parsed(tmp_path / "files/fee.png")
    assert list((tmp_path / "cache").glob("*.json")) == []


def test_a_page_past_its_time_limit_is_named_and_still_shown(read, monkeypatch):
    monkeypatch.setattr(scheduling, "RECOGNITION", replace(scheduling.RECOGNITION, seconds=0.01))
    reading = read(saved(statement()), "photo.png")
    assert "Page 1 of photo.png could not be recognised" in reading["note"]
    assert len(reading["_display"]["pictures"]) == 1


def test_an_opencv_that_needs_a_desktop_is_explained():
    error = ImportError("libGL.so.1: cannot open shared object file: No such file or directory")
    assert "opencv-python-headless" in jobs.explain_import_error(error)


def test_without_the_extra_a_scan_stays_a_picture_and_the_message_says_how_to_install(long_scan, monkeypatch):
    monkeypatch.setattr(scheduling, "is_installed", lambda: False)
    reading = long_scan.read_file("scan.pdf", pages="1")
    assert "[No text" in reading["text"] and len(reading["_display"]["pictures"]) == 1
    assert "pip install onnxruntime" in reading["note"]
    note = long_scan.search_documents("plums")["note"]
    assert "were not searched: read_file shows pages 1-5" in note and "ocr extra" in note
    with pytest.raises(ValueError, match=r"no text to compare.*ocr extra"):
        long_scan.compare_files("scan.pdf", "scan.pdf")


async def review_of(gemini, folder, answer):
    gemini.script(call("read_file", path="scan.pdf"))
    gemini.always = lambda _: say(answer)
    run = await Agent(gemini.spec, [Files(folder).read_file], review=True).ask("How did we do?")
    assert "inlineData" in str(gemini.requests[1])
    return next(event for event in run.log.events if event.type == "review")


async def test_a_clear_figure_gets_a_receipt_that_says_it_was_recognised(gemini, tmp_path):
    (tmp_path / "scan.pdf").write_bytes(scanned_pdf(statement()))
    review = await review_of(gemini, tmp_path, "Revenue in 2031 was 12,410. Gross profit in 2031 was 5,052.")
    right, wrong = (mark for mark in review.marks if "," in mark.text)
    assert (right.verdict, wrong.verdict) == ("matched", "near_miss")
    assert right.label == "Revenue, 2031, page 1 of scan.pdf (recognised from a picture)"


async def test_figures_in_a_coarse_scan_are_neither_green_nor_red(gemini, tmp_path):
    (tmp_path / "scan.pdf").write_bytes(scanned_pdf(statement(dpi=60)))
    review = await review_of(gemini, tmp_path, "Revenue in 2031 was 12,410. Gross profit in 2031 was 5,052.")
    marks = [mark for mark in review.marks if "," in mark.text]
    assert [(mark.verdict, mark.from_picture) for mark in marks] == [("unsourced", True)] * 2
    assert not review.feedback and "may be misread" in str(gemini.results())


@pytest.fixture
def photo(tmp_path) -> Path:
    (tmp_path / "camera").mkdir()
    (tmp_path / "files").mkdir()
    (tmp_path / "camera/bill.png").write_bytes(saved(sentence("The fee is $48,250.")))
    return tmp_path / "camera/bill.png"


@pytest.mark.parametrize("sees", [True, False])
async def test_an_attached_photo_can_be_read_and_cited_even_by_a_model_that_cannot_see(gemini, photo, sees):
    gemini.script(call("read_file", path="bill.png"), say("The fee is $48,250."))
    agent = Agent(gemini.spec, [Files(photo.parents[1] / "files").read_file], review=True)
    agent.providers[0].sees = sees
    run = await agent.ask("What is the fee?", attachments=[photo])
    asked = str(gemini.requests[0]["contents"])
    assert "read_file gives" in asked and ("inlineData" in asked) == sees
    [mark] = next(event for event in run.log.events if event.type == "review").marks
    assert mark.verdict == "matched" and "recognised from a picture" in mark.label


async def test_without_the_extra_a_photo_only_goes_to_a_model_that_sees(gemini, photo, monkeypatch):
    monkeypatch.setattr(scheduling, "is_installed", lambda: False)
    agent = Agent(gemini.spec, [Files(photo.parents[1] / "files").read_file])
    [attachment] = await agent.attach([photo])
    assert attachment.image and not attachment.file and not attachment.note
    agent.providers[0].sees = False
    with pytest.raises(ValueError, match=r"cannot see pictures.*ocr extra"):
        await agent.attach([photo])


def test_a_digit_that_two_boxes_share_is_read_once():
    row = [Box(0, 0, 50, 20), Box(42, 1, 80, 21), Box(100, 0, 150, 20)]
    next_row = Box(0, 17, 50, 37)
    joined = join_overlapping([*row, next_row])
    assert sorted((box.left, box.right) for box in joined) == [(0, 50), (0, 80), (100, 150)]


@pytest.mark.parametrize(
    ("figures", "doubtful"),
    [
        (["1,200", "3,400", "5.600"], ["5.600"]),
        (["1.200", "3.400", "5,600"], ["5,600"]),
        (["1,200", "3.45", "0.125"], []),
    ],
)
def test_a_point_among_commas_is_doubted(figures, doubtful):
    words = [RecognisedWord(text, 0, 1, 0, 10) for text in figures]
    mark_doubts_from_page(words)
    assert [word.text for word in words if word.is_doubtful] == doubtful
