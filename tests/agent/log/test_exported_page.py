"""Reading a conversation back from its exported page."""

import quopri

import pytest

from fakes.paths import STORED_LOGS
from glassloop.agent.events import UserMessage
from glassloop.agent.log import Log, jsonl
from glassloop.agent.log.exported_page import parse_log_or_page
from glassloop.agent.page.render.export import export_page


@pytest.fixture
def page():
    return export_page(Log.load(STORED_LOGS / "format-2.jsonl")).encode()


@pytest.mark.parametrize("name", ["format-1.jsonl", "format-2.jsonl"])
def test_a_page_holds_the_whole_log(name):
    log = Log.load(STORED_LOGS / name)
    assert parse_log_or_page(export_page(log).encode()) == (log.header, log.events)


def test_html_in_a_question_is_neither_a_page_nor_the_end_of_one():
    log = Log()
    log.append(UserMessage(text='<html></script><script id="conversation">{}</script>' + "é" * 2_000_000))
    for exported in (jsonl.dump([log.header, *log.events]), export_page(log)):
        assert parse_log_or_page(exported.encode()) == (log.header, log.events)


def test_loading_a_page_never_writes_to_it(page, tmp_path):
    file = tmp_path / "run.jsonl"
    file.write_bytes(page)
    Log.load(file).append(UserMessage(text="And now?"))
    assert file.read_bytes() == page


def test_a_page_that_cannot_be_read_says_why(page):
    with pytest.raises(jsonl.BadLog, match="cut short"):
        parse_log_or_page(page[:-200])
    for other in (b"<!DOCTYPE html><HTML><p>Hello", b"MIME-Version: 1.0\n\n" + quopri.encodestring(page)):
        with pytest.raises(jsonl.BadLog, match="holds no conversation"):
            parse_log_or_page(other)
