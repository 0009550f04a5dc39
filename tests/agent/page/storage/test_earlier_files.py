"""Conversations from the time when all of them shared one folder of files keep the files that they used.

tests/data/shared-files is a data folder that commit 4741626 wrote, through its page and a scripted model.
"""

import json
import os
import shutil

import pytest

from fakes.paths import ROOT
from fakes.service import call, say
from fakes.visitor import of_type

ATTACHED = "6c358c18ff1d078f"  # lease.txt was attached and read
READ = "09a6015358ba891b"  # with no attachment, it listed every file, queried sales.csv and found memo.txt
WROTE = "fa95be1ed83b3874"  # it wrote notes/plan.md
REPLACED = (
    "c1536c82bcb67232"  # prices.csv was attached and queried, and then replaced by a file of the same size
)
STORED = ROOT / "tests" / "data" / "shared-files"


@pytest.fixture
def owner(serve, home):
    shutil.copytree(STORED, home, dirs_exist_ok=True)
    visitor = serve()
    # Git does not keep the times of files.
    for file in (home / "files").rglob("*"):
        os.utime(file, (0, 0))
    replaced_at = visitor.follow(REPLACED)[-1]["at"] + 1
    os.utime(home / "files" / "prices.csv", (replaced_at, replaced_at))
    return visitor


def download_chip(owner, conversation):
    question = owner.follow(conversation)[0]
    file = question["attachments"][0]["file"]
    return owner.get("files", params={"id": file["id"], "size": file["size"], "attached_at": question["at"]})


def download_card(owner, conversation, result_index=0):
    call_id = of_type(owner.follow(conversation), "tool_result")[result_index]["call_id"]
    return owner.get(f"conversations/{conversation}/calls/{call_id}/file?format=csv")


@pytest.mark.parametrize(
    ("conversation", "names"),
    [(ATTACHED, ["lease.txt"]), (READ, ["memo.txt", "sales.csv"]), (WROTE, ["notes/plan.md"])],
)
def test_it_goes_on_with_the_files_that_it_used_and_no_others(owner, gemini, home, conversation, names):
    # The fake refuses signatures that another process made, so the follow-up goes to another model.
    for _ in range(2):  # the second time, the log has both old and new events
        gemini.script(call("search_files", pattern="*"), say("Those."))
        owner.ask(conversation=conversation, model="gemini:gemini-3.1-flash-lite")
        assert [file["path"] for file in json.loads(gemini.results()[-1])["files"]] == names
    log_name = f"conversations/{conversation}.jsonl"
    assert (home / log_name).read_bytes().startswith((STORED / log_name).read_bytes())


def test_its_chips_and_cards_give_what_was_shown(owner):
    assert download_chip(owner, ATTACHED).text == "The rent is 950 a month.\n"
    assert download_card(owner, READ, 1).content.decode("utf-8-sig").split() == ['"Total"', "200"]
    assert download_card(owner, WROTE).text == "Call the agent.\n"


def test_its_chip_and_card_do_not_give_a_file_that_replaced_theirs(owner):
    assert "may be gone" in download_chip(owner, REPLACED).json()["error"]
    assert "is gone" in download_card(owner, REPLACED).json()["error"]


def test_verify_finds_a_file_that_was_read_without_being_attached(owner):
    checks = owner.post(f"conversations/{READ}/verify").json()["checks"]
    assert [check["verdict"] for check in checks if check["tool"] == "query_tables"] == ["holds"]


def test_an_upload_that_no_conversation_used_is_listed_and_can_be_attached(owner, gemini):
    ids = {file["name"]: file["id"] for file in owner.get("files-and-facts").json()["files"]}
    assert len(ids) == 6
    gemini.script(call("read_file", path="unused.txt"), say("It is 40."))
    owner.ask(attachments=[ids["unused.txt"]])
    assert "The fee is 40" in gemini.results()[0]


def test_uploading_one_of_its_files_again_makes_no_second_copy(owner):
    stored = owner.post("files?name=lease.txt", content=b"The rent is 950 a month.\n").json()
    assert stored == {"id": "lease.txt", "name": "lease.txt", "same_name_id": None}
    assert download_chip(owner, ATTACHED).status_code == 200
