"""Pictures in questions and results reach each vendor's model."""

import pytest
from PIL import Image

from fakes.service import call, say
from fakes.tools import types
from glassloop.agent import Agent, Log, Tool
from glassloop.agent.results.picture_worker import prepare_picture


@pytest.fixture
def photo(tmp_path):
    Image.new("RGB", (40, 30), "red").save(tmp_path / "photo.jpg")
    return tmp_path / "photo.jpg"


SCAN = prepare_picture(Image.new("RGB", (30, 40), "blue"))


def scan() -> dict:
    return {"page": 1, "_display": {"image": SCAN}}


SCANNER = Tool.of(scan, describe=lambda _: {"blocks": [{"type": "image", "image": SCAN, "for_model": True}]})


@pytest.mark.parametrize("way", ["", "react:"])
async def test_a_question_s_picture_and_a_result_s_reach_the_model(service, way, photo, home):
    service.script(say("Action: scan") if way else call("scan"), say("Red, then blue."))
    run = await Agent(way + service.spec, [SCANNER], folder=home).ask("Colours?", attachments=[photo])
    (attached,) = run.log.events[0].pictures
    assert [service.pictures(body) for body in service.requests] == [[attached], [attached, SCAN]]
    assert list(Log.load(run.log.path).bodies()) == service.requests
    assert run.log.path.read_text().count(attached.partition(",")[2]) == 1


@pytest.mark.parametrize(
    ("status", "said"),
    [
        (400, "this model does not support image input"),
        (
            400,
            "Failed to deserialize the JSON body: messages[1]: unknown variant `image_url`, expected `text`",
        ),
        (400, "Invalid content type. image_url is only supported by certain models."),
        (404, "No endpoints found that support image input"),
        (500, "image input is not supported - hint: you may need to provide the mmproj"),
    ],
)
async def test_a_server_that_refuses_pictures_says_so_and_the_chat_goes_on(openai, photo, status, said):
    openai.script(openai.error(status, said), say("Hello."))
    run = await Agent(openai.spec).ask("What is this?", attachments=[photo])
    assert "cannot take this picture" in run.detail and "retry" not in types(run.log)
    await Agent(openai.spec).ask("Hi", run.log)
    assert openai.pictures(openai.requests[1]) == []
