"""Pictures and scans that `read_file` reads reach the model upright, scaled and without metadata."""

import base64
import io

import pytest
from PIL import ExifTags, Image

from fakes.service import call, say
from glassloop.agent import Agent
from glassloop.tools import Files

TURN_CLOCKWISE = 6  # a value of EXIF's orientation


@pytest.fixture
def sent_pictures(gemini, tmp_path):
    """A function that has the model read a file, and returns the pictures that the model is then sent."""

    async def read(name):
        gemini.script(call("read_file", path=name), say("Seen."))
        await Agent(gemini.spec, [Files(tmp_path).read_file]).ask("What does it show?")
        encoded = [uri.partition(",")[2] for uri in gemini.pictures(gemini.requests[-1])]
        return [Image.open(io.BytesIO(base64.b64decode(each))) for each in encoded]

    return read


async def test_a_photo_is_turned_and_scaled_and_loses_its_metadata(sent_pictures, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = TURN_CLOCKWISE
    exif[ExifTags.Base.Artist] = "Private"
    Image.new("RGB", (4000, 2000), "red").save(tmp_path / "photo.jpg", exif=exif)
    [picture] = await sent_pictures("photo.jpg")
    assert picture.size == (784, 1568)
    assert not picture.getexif()


@pytest.mark.parametrize("name", ["scan.tiff", "scan.pdf"])
async def test_each_page_of_a_scan_is_sent(sent_pictures, tmp_path, name):
    black, white = Image.new("L", (200, 300), 0), Image.new("L", (200, 300), 255)
    black.save(tmp_path / name, save_all=True, append_images=[white])
    pictures = await sent_pictures(name)
    assert [picture.convert("L").getpixel((100, 100)) for picture in pictures] == [0, 255]


@pytest.mark.parametrize(
    ("name", "mode"),
    [
        ("a.png", "RGBA"),
        ("a.gif", "P"),
        ("a.webp", "RGB"),
        ("a.bmp", "RGB"),
        ("a.tif", "CMYK"),
        ("a.tif", "I;16"),
    ],
)
async def test_each_kind_of_picture_is_sent(sent_pictures, tmp_path, name, mode):
    Image.new(mode, (30, 20)).save(tmp_path / name)
    assert [picture.size for picture in await sent_pictures(name)] == [(30, 20)]


async def test_a_phone_s_jpeg_that_holds_a_second_picture_is_sent(sent_pictures, tmp_path):
    photo, preview = Image.new("RGB", (30, 20)), Image.new("RGB", (3, 2))
    photo.save(tmp_path / "a.jpg", "MPO", save_all=True, append_images=[preview])
    assert [picture.size for picture in await sent_pictures("a.jpg")] == [(30, 20)]
