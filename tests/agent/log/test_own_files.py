"""In a program, one set of file tools serves many conversations, and each reaches only its own files."""

import asyncio

import pytest

from fakes.client_files import FILES_OF_A, FILES_OF_B, readers_that_found, save_all, try_every_reader
from fakes.service import call, say
from glassloop.agent import Agent, Log, ScriptedModel, Specialist
from glassloop.agent.events import ToolResult
from glassloop.agent.log.file_store import make_safe_name
from glassloop.tools import Files, Tables


@pytest.fixture
def folder(tmp_path):
    save_all(tmp_path / "work", {"terms.txt": "Every fee is in euros."})
    return tmp_path / "work"


def make_readers(folder):
    files = Files(folder)
    tables = Tables(files)
    documents = [files.search_files, files.search_documents, files.read_file, files.compare_files]
    return [*documents, tables.describe_table, tables.query_tables]


async def test_a_conversation_reaches_the_folder_and_only_its_own_attachments(gemini, folder, tmp_path):
    agent = Agent(gemini.spec, make_readers(folder))
    try_every_reader(gemini, "a")
    await agent.ask("A?", attachments=save_all(tmp_path, FILES_OF_A))
    assert all(readers_that_found(gemini, "Quince"))

    try_every_reader(gemini, "a")
    await agent.ask("B?", attachments=save_all(tmp_path, FILES_OF_B))
    assert "Quince" not in str(gemini.requests[-1])
    assert "Damson" in gemini.results()[1] and "euros" in gemini.results()[1]


async def test_no_path_leads_to_the_copy_of_anothers_attachment(gemini, folder, tmp_path):
    agent = Agent(gemini.spec, make_readers(folder))
    gemini.script(say("Seen."))
    await agent.ask("A?", attachments=save_all(tmp_path, FILES_OF_A))
    [copy] = folder.rglob("a.txt")
    for path in (copy, copy.relative_to(folder), "@2/a.txt"):
        gemini.script(call("read_file", path=str(path)), say("No."))
        await agent.ask("B?")
        assert "Quince" not in gemini.results()[0]


async def test_a_stored_conversation_has_its_attachments_after_a_restart(gemini, folder, tmp_path, home):
    originals = save_all(tmp_path, FILES_OF_A)
    gemini.script(say("Seen."))
    run = await Agent(gemini.spec, make_readers(folder), folder=home).ask("A?", attachments=originals)
    for original in originals:
        original.write_text("Changed")
    try_every_reader(gemini, "a")
    await Agent(gemini.spec, make_readers(folder)).ask("Again?", Log.load(run.log.path))
    assert all(readers_that_found(gemini, "Quince"))


async def test_a_specialist_has_the_files_of_its_conversation(gemini, folder, tmp_path):
    reader = Specialist("reader", "Reads.", "Read the files.", tools=make_readers(folder))
    agent = Agent(gemini.spec, specialists=[reader])
    for files, may_read in [(FILES_OF_A, True), (FILES_OF_B, False)]:
        gemini.script(call("delegate", specialist="reader", task="Read."))
        gemini.script(call("read_file", path="a.txt"), say("Read."), say("Done."))
        await agent.ask("Go.", attachments=save_all(tmp_path, files))
        assert ("Quince" in gemini.results(-2)[0]) == may_read


async def test_conversations_that_run_at_once_do_not_share_a_file_of_one_name(folder, tmp_path):
    readers = make_readers(folder)
    both_running = asyncio.Barrier(2)

    async def wait() -> None:
        await both_running.wait()

    async def read_own(text):
        attachments = save_all(tmp_path / text, {"deal.txt": text})
        steps = ScriptedModel.call("wait"), ScriptedModel.call("read_file", path="deal.txt"), "Done."
        run = await Agent(ScriptedModel(*steps), [wait, *readers]).ask("Go.", attachments=attachments)
        results = [event for event in run.log.events if isinstance(event, ToolResult)]
        return results[-1].output["text"]

    assert await asyncio.gather(read_own("Quince"), read_own("Damson")) == ["Quince", "Damson"]


@pytest.mark.parametrize(
    ("text", "names"),
    [("Every fee is in euros.", ["terms.txt"]), ("Every fee is in francs", ["terms.txt", "@2/terms.txt"])],
)
async def test_an_attachment_is_renamed_only_if_it_differs_from_the_folders_file(
    folder, tmp_path, text, names
):
    steps = [ScriptedModel.call("search_files", pattern="*"), ScriptedModel.call("read_file", path=names[-1])]
    agent = Agent(ScriptedModel(*steps, "Done."), make_readers(folder))
    run = await agent.ask("Go.", attachments=save_all(tmp_path, {"terms.txt": text}))
    listing, reading = [event.output for event in run.log.events if isinstance(event, ToolResult)]
    assert [attachment.name for attachment in run.log.events[0].attachments] == names[-1:]
    assert str(listing).count("terms.txt") == len(names)
    assert reading["text"] == text


@pytest.mark.parametrize(
    ("name", "stored"), [("aux.csv", "_aux.csv"), ("NUL", "_NUL"), ("auxiliary.csv", "auxiliary.csv")]
)
def test_an_upload_never_keeps_the_name_of_a_windows_device(name, stored):
    assert make_safe_name(name) == stored
