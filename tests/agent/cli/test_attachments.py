"""In the terminal, a conversation reaches its own attachments, what it wrote and the --files folder."""

from fakes.client_files import FILES_OF_A, FILES_OF_B, readers_that_found, save_all, try_every_reader
from fakes.service import call, say


def attach(folder, files):
    return [f"--attach={path}" for path in save_all(folder, files)]


def test_a_conversation_keeps_its_attachments_and_no_other_reaches_them(glassloop, gemini, folder):
    gemini.script(say("Seen."))
    first = glassloop("ask", "A?", *attach(folder, FILES_OF_A))

    save_all(folder / "my notes", {"terms.txt": "Every fee is in euros."})
    try_every_reader(gemini, "a")
    glassloop("ask", "B?", "--files", "my notes", *attach(folder, FILES_OF_B))
    assert "Quince" not in str(gemini.requests[-1])
    assert "Damson" in gemini.results()[1] and "euros" in gemini.results()[1]

    (folder / "a.txt").write_text("Changed")
    try_every_reader(gemini, "a")
    glassloop("ask", "Again?", "--continue", first.id)
    assert all(readers_that_found(gemini, "Quince"))
    assert "Damson" not in str(gemini.requests[-1])
    assert glassloop("verify", first.id).out.count("holds") == 10  # two are the attachments' own texts


def test_a_fork_has_what_its_parent_wrote_and_a_new_conversation_does_not(glassloop, gemini):
    gemini.script(call("write_file", path="plan.md", content="Quince"), say("Written."))
    lines = glassloop("ask", "Write.", "--yes", "--json").lines
    [result] = [line for line in lines if line["type"] == "tool_result"]

    gemini.script(call("read_file", path="plan.md"), say("Read."))
    glassloop("fork", lines[0]["id"], "--call", result["call_id"], "--result", "Saved")
    assert "Quince" in gemini.results()[-1]

    gemini.script(call("read_file", path="plan.md"), say("No."))
    glassloop("ask", "Read.")
    assert "Quince" not in str(gemini.requests[-1])
