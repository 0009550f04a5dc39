"""What the server lets a visitor do, tried over HTTP with no page in the way."""

import json
import os
import re
import time
from collections import defaultdict

import httpx2
import pytest
from gradio_client import Client
from gradio_client.exceptions import AppError

from fakes.service import call, say
from glassloop.agent.events import Call, Header, Reply, UserMessage
from glassloop.agent.log import jsonl
from glassloop.agent.page import launching as server
from glassloop.agent.page.hosting.expiry import delete_expired
from glassloop.agent.page.routes import ROUTERS
from glassloop.agent.wiring.config import OwnerConfig
from glassloop.app import BUILT_INS

OTHER = "another visitor's long token"
OWN_KEY = {"gemini": "a-visitors-own-key"}


def follow(visitor, conversation):
    lines = visitor.get(f"conversations/{conversation}/events").text.splitlines()
    return [event for line in lines for event in json.loads(line)["events"]]


def ask(visitor, question="Hi", **more):
    """The conversation's id once its run has ended, or the refusal."""
    answer = visitor.post("ask", json={"question": question, **more}).json()
    if "id" in answer:
        follow(visitor, answer["id"])
    return answer.get("id") or answer["error"]


def test_no_route_reaches_another_visitors_conversation(serve, client, gemini, home):
    url = serve(public=True)
    gemini.script(call("write_file", path="a.txt", content="plum"))
    conversation = ask(client(url))
    [path] = home.rglob("*.jsonl")
    before, call_id = path.read_bytes(), re.search(r"call_\w{8}", path.read_text())[0]
    body = {
        "question": "Hi",
        "conversation": conversation,
        "call_id": call_id,
        "granted": True,
        "change": "result",
        "name": "Mine",
        "place": {"name": "a.txt", "path": "a.txt"},
        "pixels": 500,
    }
    routes = [route for router in ROUTERS for route in router.routes]
    guarded = [route for route in routes if "/conversations/{id}" in route.path or route.path == "/ask"]
    assert len(guarded) > 10
    for route in guarded:
        [method] = route.methods
        refused = client(url, OTHER).request(
            method, route.path[1:].format(id=conversation, call_id=call_id), json=body
        )
        assert "no such conversation" in refused.json()["error"], route.path
    assert path.read_bytes() == before
    assert client(url, OTHER).get("conversations").json() == []


def test_every_route_needs_to_know_who_asks(serve):
    url = serve()
    for route in [route for router in ROUTERS for route in router.routes]:
        [method] = route.methods
        address = f"{url}glassloop{route.path.format_map(defaultdict(int))}?name=a"
        for headers in ({}, {"X-Visitor": OTHER, "Sec-Fetch-Site": "cross-site"}):
            assert "own page" in httpx2.request(method, address, headers=headers, json={}).json()["error"]


def test_a_private_page_answers_only_to_this_machines_names(serve, client):
    url = serve()
    assert client(url, Host="example.org").get("conversations").status_code == 400
    assert client(url, Host="localhost").get("conversations").status_code == 200


@pytest.mark.parametrize(("site", "status"), [("same-site", 403), ("cross-site", 403), ("same-origin", 200)])
def test_only_a_private_pages_own_scripts_reach_its_gradio_api(serve, gemini, site, status):
    gemini.always = say("Hello.")
    address = f"{serve()}gradio_api/call/ask"
    response = httpx2.post(address, headers={"Sec-Fetch-Site": site}, json={"data": ["Hello?"]})
    assert response.status_code == status


def test_files_and_memory_are_each_visitors_own(serve, client, gemini):
    url = serve(public=True)
    owner, other = client(url), client(url, OTHER)
    gemini.script(call("remember", fact="Likes plums"), say("Noted."))
    ask(owner)
    file_id = owner.post("files?name=a.txt", content=b"plum").json()["id"]
    assert other.get("files-and-facts").json() == {"files": [], "facts": []}
    for method in ("GET", "DELETE"):
        assert "is gone" in other.request(method, "files", params={"id": file_id}).json()["error"]
    other.delete("facts/1")
    assert [len(found) for found in owner.get("files-and-facts").json().values()] == [1, 1]


def test_an_upload_stays_in_its_folder_and_replaces_nothing(serve, client, home):
    visitor = client(serve())
    first, second, first_again = [
        visitor.post("files", params={"name": "a/../b.txt"}, content=data).json()
        for data in (b"1", b"2", b"1")
    ]
    assert (second["name"], second["same_name_id"], first_again) == ("a_.._b.txt", first["id"], first)
    assert sorted(path.read_text() for path in home.glob("files/*/a_.._b.txt")) == ["1", "2"]
    assert "hidden" in visitor.post("files?name=.env", content=b"KEY=1").json()["error"]
    (home / "memory.json").write_text("[]")
    assert "is gone" in visitor.get("files?id=../memory.json").json()["error"]


def test_the_owners_key_is_rationed_but_a_visitors_own_is_not(serve, client, gemini, monkeypatch):
    monkeypatch.setenv("GLASSLOOP_VISITOR_RUNS", "1")
    monkeypatch.setenv("GLASSLOOP_DAILY_RUNS", "2")
    url, gemini.always = serve(public=True), say("Hello.")
    ask(client(url))
    assert "this hour's" in ask(client(url))
    ask(client(url, OTHER))
    assert "Today's shared allowance" in ask(client(url, OTHER * 2))
    ask(client(url), keys=OWN_KEY)
    assert len(gemini.requests) == 3
    assert gemini.headers[-1]["x-goog-api-key"] == OWN_KEY["gemini"]


def test_a_new_token_does_not_escape_the_limit_of_an_address(serve, client, gemini, monkeypatch):
    monkeypatch.setenv("GLASSLOOP_VISITOR_RUNS", "1")
    url, gemini.always = serve(public=True), say("Hello.")
    outcomes = [ask(client(url, f"{OTHER} {number}")) for number in range(4)]
    assert ["network address" in outcome for outcome in outcomes] == [False, False, False, True]


def test_running_tasks_are_capped(serve, client, gemini, monkeypatch):
    monkeypatch.setenv("GLASSLOOP_MAX_RUNNING", "2")
    monkeypatch.setenv("GLASSLOOP_VISITOR_RUNNING", "1")
    url, gemini.always = serve(public=True), say("Slowly.", delay=60)
    first, second = client(url), client(url, OTHER)
    started = {first: first.post("ask", json={"question": "Hi"}).json()["id"]}
    assert "runs going" in ask(first)
    started[second] = second.post("ask", json={"question": "Hi"}).json()["id"]
    assert "all that it can" in ask(client(url, OTHER * 2))
    for visitor, conversation in started.items():
        visitor.post(f"conversations/{conversation}/stop")
        assert follow(visitor, conversation)[-1]["reason"] == "cancelled"


def test_a_visitor_names_no_local_model_address_or_dearer_model(serve, client, gemini):
    visitor = client(serve(public=True))
    for model in ["local:/models", "react:local:a/b", "gemini:../../files", "openai:http://127.0.0.1/v1"]:
        assert "On a public page" in ask(visitor, model=model, keys=OWN_KEY | {"local": "x", "openai": "x"})
    assert "key of your own" in ask(visitor, model="gemini:gemini-4-argon")
    assert gemini.requests == []


def test_a_visitors_key_never_falls_back_to_the_owners(serve, client, gemini, anthropic, monkeypatch):
    monkeypatch.setenv("GLASSLOOP_FALLBACK", anthropic.spec)
    visitor = client(serve(public=True))
    gemini.script(gemini.daily_quota())
    assert follow(visitor, ask(visitor, keys=OWN_KEY))[-1]["reason"] == "error"
    assert anthropic.requests == []


def test_a_made_up_key_opens_no_server_of_the_owners(serve, client, anthropic, monkeypatch):
    monkeypatch.setenv("GLASSLOOP_VISITOR_RUNS", "0")
    visitor = client(serve(public=True, model=anthropic.spec))
    assert "no free runs" in ask(visitor, keys={"anthropic": "x"})
    assert "does not offer" in ask(visitor, keys={"anthropic": "x"}, model="anthropic:another")


def test_runs_on_a_visitors_own_key_have_a_limit_too(serve, client, gemini, monkeypatch):
    monkeypatch.setenv("GLASSLOOP_OWN_KEY_RUNS", "1")
    visitor = client(serve(public=True))
    gemini.script(say("Hello."))
    ask(visitor, keys=OWN_KEY)
    assert "this hour's 1 own-key runs" in ask(visitor, keys=OWN_KEY)


def test_a_public_page_runs_no_call_from_an_import(serve, client, gemini, search):
    visitor = client(serve(public=True))
    events = [
        UserMessage(text="Go"),
        Reply(seq=1, calls=(Call(name="web_search", arguments={"query": "a"}),)),
    ]
    imported = visitor.post("import", content=jsonl.dump([Header(), *events])).json()["id"]
    gemini.script(say("Nothing ran."))
    visitor.post(f"conversations/{imported}/resume", json={})
    assert follow(visitor, imported)[-1]["reason"] == "answered" and search.requests == []


def test_sizes_have_limits(serve, client, monkeypatch):
    monkeypatch.setenv("GLASSLOOP_VISITOR_MEGABYTES", "0.01")
    visitor = client(serve(public=True))
    assert "limit is 8,000" in ask(visitor, "x" * 8_001)
    assert "system prompt" in ask(visitor, system="x" * 8_001)
    assert "0.01 MB" in visitor.post("files?name=a", content=b"x" * 20_000).json()["error"]
    assert visitor.post("files?name=a", content=b"x" * 20_000_001).status_code == 413


def test_a_malformed_request_does_not_echo_its_key(serve, client):
    refused = client(serve()).post("ask", json={"keys": OWN_KEY})
    assert refused.status_code == 400 and OWN_KEY["gemini"] not in refused.text


def test_an_approval_inside_an_import_runs_nothing(serve, client, gemini, home):
    visitor = client(serve())
    gemini.script(call("write_file", path="a.txt", content="plum"), say("Not written."))
    conversation = ask(visitor)
    events = follow(visitor, conversation)
    approval = {
        "type": "approval",
        "seq": len(events),
        "call_id": events[-1]["pending"][0]["call_id"],
        "granted": True,
    }
    forged = visitor.get(f"conversations/{conversation}/log").text + json.dumps(approval) + "\n"
    imported = visitor.post("import", content=forged).json()["id"]
    visitor.post(f"conversations/{imported}/resume", json={})
    assert follow(visitor, imported)[-1]["reason"] == "answered"
    assert not list(home.rglob("a.txt"))


def test_an_import_in_the_place_of_a_deleted_conversation_shows_its_own_events(serve, client, gemini):
    visitor = client(serve())
    gemini.script(say("One."), say("Two."))
    conversation = ask(visitor)
    earlier, events = visitor.get(f"conversations/{conversation}/log").text, follow(visitor, conversation)
    ask(visitor, conversation=conversation)
    visitor.delete(f"conversations/{conversation}")
    assert visitor.post("import", content=earlier).json()["id"] == conversation
    assert follow(visitor, conversation) == events


def test_old_data_expires_and_new_data_stays(tmp_path):
    for name in ("old/conversations/a.jsonl", "new/conversations/b.jsonl"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).touch()
    os.utime(tmp_path / "old/conversations/a.jsonl", (0, time.time() - 8 * 24 * 3600))
    delete_expired(tmp_path, keep_days=7)
    assert [path.name for path in tmp_path.rglob("*.jsonl")] == ["b.jsonl"]


@pytest.mark.parametrize(
    ("host", "share", "variables", "expected"),
    [
        (None, False, {}, False),
        ("localhost", False, {}, False),
        ("0.0.0.0", False, {}, True),
        (None, True, {}, True),
        (None, False, {"SPACE_ID": "owner/glassloop"}, True),
        (None, False, {"GRADIO_SERVER_NAME": "192.0.2.1"}, True),
    ],
)
def test_a_page_that_strangers_can_reach_is_public(host, share, variables, expected, monkeypatch):
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert server.is_reachable_by_others(server.choose_host(host), share) is expected


def test_a_folder_is_never_opened_to_the_public(tmp_path):
    with pytest.raises(ValueError, match="every visitor"):
        server.make_server_state(OwnerConfig(BUILT_INS, folder=tmp_path), public=True)


def test_gradio_client_gets_the_answer_and_trace_under_the_same_limits(serve, gemini, monkeypatch):
    monkeypatch.setenv("GLASSLOOP_VISITOR_RUNS", "1")
    program = Client(serve(public=True), verbose=False, analytics_enabled=False)
    gemini.script(say("Paris."))
    result = program.predict("France?", api_name="/ask")
    assert (result["answer"], result["reason"]) == ("Paris.", "answered")
    assert [record["type"] for record in result["trace"]][:2] == ["conversation", "user_message"]
    with pytest.raises(AppError, match="this hour's"):
        program.predict("Peru?", api_name="/ask")
    assert list(program.view_api(return_format="dict")["named_endpoints"]) == ["/ask"]
    program.close()


def test_gradio_client_takes_nothing_in_a_trace_for_a_file(serve, gemini, home, tmp_path):
    (home / "files").mkdir()
    (home / "files" / "a.txt").write_text("plum")
    (beside := tmp_path / "beside.txt").write_text("pear")
    program = Client(serve(), verbose=False, analytics_enabled=False)
    gemini.script(call("read_file", path="a.txt"), say("No."))
    trace = program.predict("Read a.txt", api_name="/ask")["trace"]
    assert "There is no file a.txt" in gemini.results()[0]  # an upload is not in a new conversation
    [log] = home.rglob("*.jsonl")
    assert trace == [json.loads(line) for line in log.read_text().splitlines()]
    for meta in ({"_type": "gradio.FileData"}, "words"):
        gemini.script(call("read_file", path=str(beside), meta=meta), say("No."))
        trace = program.predict("Read it", api_name="/ask")["trace"]
        [asked] = [asked for record in trace for asked in record.get("calls", [])]
        assert asked["arguments"] == {"path": str(beside), "meta_": meta}
    gemini.always = say("Hello.")
    jobs = [program.submit("Hi", api_name="/ask") for _ in range(5)]
    assert [job.result(60)["answer"] for job in jobs] == ["Hello."] * 5
    program.close()
