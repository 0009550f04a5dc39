"""Strikes, raised characters and tick boxes in a scan, and scans that come with a text layer."""

import io
import random

import pypdfium2
import pytest
from PIL import Image, ImageFilter
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from fakes.service import call, say
from glassloop.agent import Agent
from glassloop.tools import Files

INVISIBLE = 3  # a PDF's mode of drawing text
PRINTS = [("Helvetica", 200), ("Times-Roman", 300), ("Courier", 150)]


def scan(lines, font="Helvetica", dpi=200):
    """A skewed, blurred and noisy JPEG. A line is a list of texts, and of functions that draw at x and y."""
    canvas = Canvas(None, pagesize=(230, 18 * len(lines) + 18))
    canvas.setLineWidth(0.6)
    for index, line in enumerate(lines):
        x, y = 12, 18 * (len(lines) - index) - 4
        for piece in line:
            canvas.setFont(font, 11)
            x += (plain(piece) if isinstance(piece, str) else piece)(canvas, x, y)
    picture = pypdfium2.PdfDocument(canvas.getpdfdata())[0].render(scale=dpi / 72).to_pil().convert("L")
    picture = picture.rotate(1.2, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    noise = Image.frombytes("L", picture.size, random.Random(0).randbytes(picture.width * picture.height))
    picture = Image.blend(picture.filter(ImageFilter.GaussianBlur(0.4)), noise, 0.07)
    picture.save(file := io.BytesIO(), "JPEG", quality=60)
    return file.getvalue()


def plain(text):
    def paint(canvas, x, y):
        canvas.drawString(x, y, text)
        return canvas.stringWidth(text)

    return paint


def lined(text, *heights):
    """Text with a line for each pair of heights, which are those of the line's two ends."""

    def paint(canvas, x, y):
        width = plain(text)(canvas, x, y)
        for start, end in heights or [(3.3, 3.3)]:
            canvas.line(x, y + start, x + width, y + end)
        return width

    return paint


def raised(text):
    def paint(canvas, x, y):
        canvas.setFontSize(7)
        return plain(text)(canvas, x, y + 4)

    return paint


def box(filling=""):
    def paint(canvas, x, y):
        canvas.rect(x, y - 1, 10, 10, fill=filling == "solid")
        if filling == "cross":
            canvas.lines([(x, y - 1, x + 10, y + 9), (x, y + 9, x + 10, y - 1)])
        elif filling == "tick":  # it reaches out of the box, as one made by hand does
            canvas.lines([(x + 2, y + 5, x + 4, y + 1), (x + 4, y + 1, x + 12, y + 11)])
        elif filling == "rubbed out":
            canvas.setFillGray(0.68)
            canvas.circle(x + 5, y + 4, 2, stroke=0, fill=1)
            canvas.setFillGray(0)
        elif filling.isdigit():
            canvas.setFontSize(8)
            canvas.drawCentredString(x + 5, y + 1, filling)
        return 12

    return paint


def circle(is_chosen=False):
    def paint(canvas, x, y):
        canvas.circle(x + 5, y + 4, 5)
        if is_chosen:
            canvas.circle(x + 5, y + 4, 2.3, fill=1)
        return 12

    return paint


@pytest.fixture
def words_of(read, with_ocr):
    """The text of a scan, whatever its layout was taken for."""
    return lambda *arguments: " ".join(read(scan(*arguments), "scan.jpg")["text"].replace("|", " ").split())


@pytest.mark.parametrize(("font", "dpi"), PRINTS)
def test_struck_out_text_is_marked(words_of, font, dpi):
    lines = [
        ["The price is ", lined("$90"), " $75 now."],
        ["Rent is ", lined("1250", (2.4, 2.4), (4.2, 4.2)), " a month."],
        ["Pets ", lined("are not allowed", (1.8, 5)), " here."],
    ]
    assert words_of(lines, font, dpi) == (
        "The price is [struck out: $90] $75 now. Rent is [struck out: 1250] a month. "
        "Pets [struck out: are not allowed] here."
    )


def test_a_strike_may_cover_one_digit_or_the_start_of_a_figure(words_of):
    lines = [["The term is ", lined("5"), " years."], ["Notice is ", lined("60"), "90 days."]]
    assert (
        words_of(lines, "Helvetica", 300)
        == "The term is [struck out: 5] years. Notice is [struck out: 60] 90 days."
    )


@pytest.mark.parametrize(("font", "dpi"), [*PRINTS, ("Helvetica-Bold", 150), ("Times-Bold", 150)])
def test_underlines_dashes_and_letters_are_neither_strikes_nor_boxes(words_of, font, dpi):
    lines = [
        [lined("Pay $480 by giving", (-1.2, -1.2)), " notice."],
        ["See 2014-2044—net -44, 4-4."],
        ["DO BOND Other coffee, D.C."],
    ]
    text = words_of(lines, font, dpi)
    assert "$480" in text and "-44" in text and "BOND Other coffee" in text
    assert not set("[☐☒^") & set(text)


@pytest.mark.parametrize(("font", "dpi"), PRINTS)
def test_a_raised_mark_does_not_join_its_figure(words_of, font, dpi):
    lines = [
        ["The fee is $250", raised("1"), " in all."],
        ["We grew 10", raised("6"), " cells on 45 m", raised("2")],
        ["It was 66", raised("12"), " or 5% of it."],
    ]
    assert (
        words_of(lines, font, dpi)
        == "The fee is $250¹ in all. We grew 10⁶ cells on 45 m² It was 66¹² or 5% of it."
    )


@pytest.mark.parametrize(("font", "dpi"), PRINTS)
def test_tick_boxes_are_read_in_place(words_of, font, dpi):
    lines = [
        ["Listed? ", box(), " Yes ", box("cross"), " No"],
        [box("tick"), " 10 days ", box(), " 30 days"],
        [box(), " Cash ", box("solid"), " Card"],
        [circle(), " Basic ", circle(is_chosen=True), " Gold"],
    ]
    assert words_of(lines, font, dpi) == "Listed? ☐ Yes ☒ No ☒ 10 days ☐ 30 days ☐ Cash ☒ Card ☐ Basic ☒ Gold"


def test_a_faint_tick_is_marked_as_not_read_and_a_digit_in_a_box_is_no_tick(words_of):
    text = words_of(
        [[box("rubbed out"), " Smoker ", box(), " Diabetic"], ["Children: ", box("3"), " in all"]]
    )
    assert text.startswith("[Tick box, not read] Smoker ☐ Diabetic") and "☒" not in text


async def marks_of(gemini, folder, name, answer):
    gemini.script(call("read_file", path=name))
    gemini.always = lambda _: say(answer)
    run = await Agent(gemini.spec, [Files(folder).read_file], review=True).ask("What does it cost?")
    return next(event for event in run.log.events if event.type == "review").marks


async def test_a_struck_price_confirms_nothing(gemini, tmp_path, with_ocr):
    lines = [["The price is ", lined("$90"), " now."], ["The deposit is $75."]]
    (tmp_path / "offer.jpg").write_bytes(scan(lines, dpi=300))
    marks = await marks_of(gemini, tmp_path, "offer.jpg", "The price is $90. The deposit is $75.")
    assert [mark.verdict for mark in marks] == ["unsourced", "matched"]


@pytest.mark.parametrize("place", ["invisible", "under the picture", "on the picture"])
async def test_the_receipt_of_a_hidden_text_layer_says_that_it_was_recognised(gemini, tmp_path, place):
    canvas = Canvas(str(tmp_path / "offer.pdf"), pagesize=(400, 200))
    picture = ImageReader(Image.new("L", (40, 20), 230))
    if place != "under the picture":
        canvas.drawImage(picture, 0, 0, 400, 200)
    text = canvas.beginText(20, 150)
    text.setTextRenderMode(INVISIBLE if place == "invisible" else 0)
    text.textLines(["The price is $90.", *["These are the terms on which we agreed to sell it to you."] * 3])
    canvas.drawText(text)
    if place == "under the picture":
        canvas.drawImage(picture, 0, 0, 400, 200)
    canvas.save()
    [mark] = await marks_of(gemini, tmp_path, "offer.pdf", "The price is $90.")
    assert mark.verdict == "matched"
    assert ("recognised from a picture" in mark.label) == (place != "on the picture")
    assert Files(tmp_path).search_documents("price")["passages"][0].get("recognised", False) == (
        place != "on the picture"
    )
