"""On the page, a file belongs to a conversation, an attachment is one version of it, and Delete deletes."""

import json
import os
import time

import pytest

from fakes.client_files import FILES_OF_A, FILES_OF_B, readers_that_found, save_all, try_every_reader
from fakes.service import call, say
from fakes.visitor import of_type
from glassloop.agent.page.hosting.expiry import SECONDS_PER_DAY, delete_expired_data
from glassloop.agent.wiring.config import OwnerConfig
from glassloop.app import BUILT_INS

FEES_QUERY = call("query_tables", sql="SELECT Fee FROM 'a.csv'")


def upload_all(owner, files):
    return [owner.upload(name, data) for name, data in files.items()]


def download_card(owner, conversation, result_index=0):
    call_id = of_type(owner.follow(conversation), "tool_result")[result_index]["call_id"]
    return owner.get(f"conversations/{conversation}/calls/{call_id}/file?format=csv")


def cells_of(response):
    return response.content.decode("utf-8-sig").split()


def cached_files(home):
    return {*home.rglob("cache/text/*"), *home.rglob("cache/tables/*")}


def make_older(home, days):
    for path in home.rglob("*"):
        earlier = path.stat().st_mtime - days * SECONDS_PER_DAY
        os.utime(path, (time.time(), earlier))


@pytest.mark.parametrize("public", [False, True])
def test_a_conversation_keeps_its_attachments_and_no_other_reaches_them(serve, gemini, public):
    owner = serve(public=public)
    gemini.script(say("Seen."))
    first = owner.ask(attachments=upload_all(owner, FILES_OF_A))

    try_every_reader(gemini, "a")
    owner.ask(attachments=upload_all(owner, FILES_OF_B))
    assert "Quince" not in str(gemini.requests[-1])
    assert "Damson" in gemini.results()[1]

    try_every_reader(gemini, "a")
    owner.ask(conversation=first)
    assert all(readers_that_found(gemini, "Quince"))
    assert "Damson" not in str(gemini.requests[-1])


def test_no_path_leads_to_anothers_attachment(serve, gemini, home):
    owner = serve()
    file_id, _ = upload_all(owner, FILES_OF_A)
    own_ids = upload_all(owner, FILES_OF_B)
    for path in (file_id, f"@1/{file_id}", f"../{file_id}", str(home / "files" / file_id)):
        gemini.script(call("read_file", path=path), say("No."))
        owner.ask(attachments=own_ids)
        assert "Quince" not in gemini.results()[0]


def test_every_conversation_reaches_the_files_folder(serve, gemini, tmp_path):
    save_all(tmp_path, FILES_OF_A)
    owner = serve(folder=tmp_path)
    upload_all(owner, FILES_OF_B)
    try_every_reader(gemini, "a")
    owner.ask()
    assert all(readers_that_found(gemini, "Quince"))
    assert "Damson" not in str(gemini.requests[-1])


def test_a_write_neither_shows_nor_replaces_anothers_file_of_that_name(serve, gemini):
    owner = serve()
    conversations = {}
    for text in ("Quince", "Damson"):
        gemini.script(call("write_file", path="plan.md", content=text), say("Written."))
        conversations[text] = owner.decide(owner.ask(), True)
    assert "Quince" not in str(owner.follow(conversations["Damson"]))
    for text, conversation in conversations.items():
        gemini.script(call("read_file", path="plan.md"), say("Read."))
        owner.ask(conversation=conversation)
        assert json.loads(gemini.results()[-1])["text"] == text


def test_a_fork_inherits_the_files_that_its_parent_had_at_that_point(serve, gemini):
    owner = serve()
    gemini.script(say("Seen."), say("Seen too."))
    parent = owner.ask(attachments=upload_all(owner, FILES_OF_A))
    owner.ask(conversation=parent, attachments=upload_all(owner, FILES_OF_B))
    try_every_reader(gemini, "a")
    owner.act(parent, "fork", change="question", seq=0, text="And now?")
    assert all(readers_that_found(gemini, "Quince"))
    assert "Damson" not in str(gemini.requests[-1])


def test_two_versions_in_one_conversation_have_two_names(serve, gemini):
    owner = serve()
    gemini.script(say("Seen."), call("compare_files", old_path="a.txt", new_path="a (2).txt"), say("Done."))
    conversation = owner.ask(attachments=[owner.upload("a.txt", "Due in May")])
    owner.ask(conversation=conversation, attachments=[owner.upload("a.txt", "Due in June")])
    assert "Attached: a (2).txt" in str(gemini.requests[-1])
    assert "May" in gemini.results()[0] and "June" in gemini.results()[0]


def test_a_card_gives_the_version_that_it_showed_until_that_is_deleted(serve, gemini):
    owner = serve()
    old_id = owner.upload("a.csv", "Fee\n100\n")
    gemini.script(FEES_QUERY, say("Done."))
    conversation = owner.ask(attachments=[old_id])
    owner.upload("a.csv", "Fee\n200\n")
    assert cells_of(download_card(owner, conversation)) == ['"Fee"', "100"]

    owner.delete("files", params={"id": old_id})
    assert "a.csv is gone" in download_card(owner, conversation).json()["error"]
    gemini.script(FEES_QUERY, say("It is gone."))
    owner.ask(conversation=conversation)
    assert "a.csv is gone" in gemini.results()[-1]


def test_cards_give_what_they_showed_after_the_conversation_rewrites_the_file(serve, gemini):
    owner = serve(approve_all=True)
    writes = [call("write_file", path="a.csv", content=f"Fee\n{fee}\n") for fee in (100, 200)]
    gemini.script(writes[0], FEES_QUERY, writes[1], FEES_QUERY, say("Done."))
    conversation = owner.ask()
    fees = [cells_of(download_card(owner, conversation, index))[1] for index in range(4)]
    assert fees == ["100", "100", "200", "200"]


def test_a_card_says_that_its_rows_are_gone_once_a_file_in_the_folder_changes(serve, gemini, tmp_path):
    (tmp_path / "a.csv").write_text("Fee\n100\n")
    owner = serve(folder=tmp_path)
    gemini.script(FEES_QUERY, say("Done."))
    conversation = owner.ask()
    assert cells_of(download_card(owner, conversation)) == ['"Fee"', "100"]
    (tmp_path / "a.csv").write_text("Fee\n200\n")
    assert "That result is gone" in download_card(owner, conversation).json()["error"]


def test_deleting_a_file_deletes_its_text_and_tables_and_nobody_elses(serve, gemini, home, make_pdf):
    owner = serve()
    gemini.script(say("Seen."))
    owner.ask(attachments=upload_all(owner, {"b.pdf": make_pdf("Damson"), "b.csv": "Fee\n5082\n"}))
    others = cached_files(home)
    file_ids = upload_all(owner, {"a.pdf": make_pdf("Quince"), "a.csv": "Fee\n7741\n"})
    gemini.script(call("search_documents", query="Quince"), FEES_QUERY, say("Done."))
    owner.ask(attachments=file_ids)
    assert {path.parent.name for path in cached_files(home) - others} == {"text", "tables"}

    for file_id in file_ids:
        owner.delete("files", params={"id": file_id}).raise_for_status()
    assert cached_files(home) == others
    assert not list(home.rglob("a.*"))
    owner.listed()  # brings the index of conversations up to date
    assert not [path for path in home.glob("cache/*.*") if b"7741" in path.read_bytes()]


def test_deleting_a_file_deletes_cache_entries_that_do_not_name_their_file(serve, home):
    owner = serve()
    (home / "cache").mkdir()
    save_all(home / "cache" / "text", {f"{'a' * 64}.json": "Quince"})
    save_all(home / "cache" / "tables", {f"{'a' * 32}.parquet": "Quince"})
    owner.delete("files", params={"id": owner.upload("a.txt", "Quince")})
    assert cached_files(home) == set()


def test_rewriting_a_file_in_the_folder_deletes_its_old_tables(serve, gemini, home, tmp_path):
    (tmp_path / "a.csv").write_text("Fee\n100\n")
    owner = serve(folder=tmp_path)
    gemini.script(FEES_QUERY, call("write_file", path="a.csv", content="Fee\n200\n"), say("Done."))
    conversation = owner.ask()
    assert cached_files(home)
    owner.decide(conversation, True)
    assert cached_files(home) == set()


@pytest.mark.parametrize("renewal", ["upload", "attach"])
def test_a_file_that_is_uploaded_or_attached_again_expires_later(serve, home, renewal):
    owner = serve(public=True)
    renewed_id, _ = upload_all(owner, FILES_OF_A)
    make_older(home, days=6)
    if renewal == "upload":
        assert owner.upload("a.txt", FILES_OF_A["a.txt"]) == renewed_id
    else:
        owner.get("files/about", params={"id": renewed_id}).raise_for_status()
    make_older(home, days=2)
    delete_expired_data(home, OwnerConfig(BUILT_INS), keep_days=7)
    assert [file["id"] for file in owner.get("files-and-facts").json()["files"]] == [renewed_id]


def test_a_file_that_expires_takes_its_newer_tables_with_it(serve, gemini, home):
    owner = serve(public=True)
    gemini.script(FEES_QUERY, say("Done."))
    owner.ask(attachments=upload_all(owner, FILES_OF_A))
    assert cached_files(home)
    os.utime(next(home.rglob("a.csv")), (0, 0))
    delete_expired_data(home, OwnerConfig(BUILT_INS), keep_days=7)
    assert cached_files(home) == set()
