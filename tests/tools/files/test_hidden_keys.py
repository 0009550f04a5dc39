"""Writing a file whose keys were hidden from the model."""

from fakes.service import call, say
from glassloop.agent import Agent
from glassloop.tools import Files


async def test_hiding_a_key_never_changes_the_file_that_holds_it(gemini, tmp_path):
    files = Files(tmp_path)
    key = "AIza" + "x" * 35
    file = tmp_path / "app.ini"
    file.write_text(f"key = {key}\nport = 1\n")
    write = call("write_file", path="app.ini", content="key = [key hidden]\nport = 2\n")
    gemini.script(call("read_file", path="app.ini"), write, say("Done."))
    await Agent(gemini.spec, [files.read_file, files.write_file], approve_all=True).ask("Use port 2.")
    assert file.read_text() == f"key = {key}\nport = 2\n"
    assert key not in str(gemini.requests)
