"""MCP servers in processes of their own, through the real loop."""

import json
import os
import re
import shlex
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest
from jsonschema import Draft202012Validator

from fakes import mcp_odd, mcp_server
from fakes.paths import ROOT
from fakes.service import call, say, together
from fakes.tools import of_type, statuses
from glassloop.agent import Agent, Limits, mcp
from glassloop.agent.mcp import connection
from glassloop.agent.mcp.schemas import convert_parameters

SDK = {"command": sys.executable, "args": [mcp_server.__file__, "stdio"]}
ODD = {"command": sys.executable, "args": [mcp_odd.__file__]}
SIGNED_IN = {"headers": {"Authorization": f"Bearer {mcp_server.TOKEN}"}}


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def connect(tmp_path, stack):
    def start(text=None, encoding="utf-8", **entries):
        (tmp_path / "mcp.json").write_text(text or json.dumps({"mcpServers": entries}), encoding)
        servers = mcp.connect(tmp_path / "mcp.json", taken=["web_search"])
        stack.callback(servers.close)
        return servers

    return start


def listen(stack, kind, port=0):
    command = [sys.executable, mcp_server.__file__, kind, str(port)]
    process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
    stack.callback(process.kill)
    return int(process.stdout.readline())


async def outputs(service, servers, *turns, **options):
    service.script(*turns, say("Done."))
    run = await Agent(service.spec, servers.tools, approve_all=True, **options).ask("Go.")
    assert run.reason == "answered"
    results = {result.call_id: result.output for result in of_type(run.log, "tool_result")}
    return [results[each.id] for reply in of_type(run.log, "reply") for each in reply.calls]


async def test_a_call_waits_for_approval_and_is_then_traced_like_any_other(gemini, connect):
    agent = Agent(gemini.spec, connect(sums=SDK).tools)
    gemini.script(call("add", a=2, b=3, reasoning="To add."), say("5."))
    run = await agent.ask("2 + 3?")
    assert (run.reason, statuses(run.log)) == ("approval", [])
    run = await agent.decide(run.log, run.pending[0].call_id, granted=True)
    assert (run.reason, statuses(run.log), gemini.results()) == ("answered", ["ok"], ["5"])


async def test_a_server_gets_its_own_variables_and_no_model_key(gemini, connect, monkeypatch):
    monkeypatch.setenv("MINE", "secret-of-the-server")
    env = {"TOKEN": "${MINE}", "PORT": 80, "DEBUG": True, "MODE": "${NOT_SET:-calm}"}
    servers = connect(one=SDK | {"env": env}, nosy=SDK | {"env": {"KEY": "${env:GEMINI_API_KEY}"}})
    asked = together(*(call("variable", name=name) for name in [*env, "GEMINI_API_KEY", "MINE"]))
    *values, refusal, picture, wrong = await outputs(
        gemini, servers, asked, call("refuse"), call("picture"), call("add", a="two")
    )
    assert values == ["secret-of-the-server", "80", "true", "calm", "unset", "unset"]
    assert "The token [key hidden] has expired." in refusal
    assert picture == "[image/png data, not shown]"
    assert "valid integer" in wrong
    assert "GEMINI_API_KEY is never passed" in servers.problems[0]


@pytest.mark.parametrize(("kind", "path"), [("http", "mcp"), ("sse", "sse")])
async def test_a_remote_server_gets_its_headers_and_is_found_again(gemini, connect, stack, kind, path):
    port = listen(stack, kind)
    url = f"http://127.0.0.1:{port}/{path}?key=hidden-in-the-link"
    servers = connect(
        typed={"type": kind, "url": url} | SIGNED_IN,
        bare={"serverUrl": url} | SIGNED_IN,
        stranger={"url": url},
    )
    assert servers.problems == [
        "The MCP server 'stranger' did not start: it answered HTTP 401. Check the token in its headers."
    ]
    sums = together(call("typed_add", a=1, b=2), call("bare_add", a=3, b=4))
    *good, died, gone = await outputs(gemini, servers, sums, call("typed_die"), call("typed_add", a=1, b=1))
    assert good == ["3", "7"]
    assert "may or may not have taken effect" in died
    assert "is not available" in gone and "hidden-in-the-link" not in gone
    listen(stack, kind, port)
    assert await outputs(gemini, servers, call("typed_add", a=5, b=5)) == ["10"]


async def test_a_server_that_hangs_or_dies_breaks_nothing_else(gemini, connect):
    servers = connect(frail=SDK | {"args": [mcp_server.__file__, "noisy"]}, odd=ODD)
    hung, alive = await outputs(
        gemini, servers, call("hang"), call("add", a=1, b=1), limits=Limits(tool_seconds=1)
    )
    assert ("timed out" in hung, alive) == (True, "2")
    died, other, again = await outputs(
        gemini, servers, together(call("die"), call("empty")), call("add", a=2, b=2)
    )
    assert ("'frail' stopped" in died, json.loads(other)["name"], again) == (True, "empty", "4")


def test_servers_that_cannot_start_are_named_with_the_cause(connect, monkeypatch):
    monkeypatch.setattr(connection, "START_SECONDS", 2)
    crash = "import os, sys; sys.exit('Bad token ' + os.environ['TOKEN'])"
    servers = connect(
        good=ODD,
        off={"command": "no-such-program", "disabled": True},
        missing={"command": "no-such-program"},
        crashes={"command": sys.executable, "args": ["-c", crash], "env": {"TOKEN": "very-secret-token"}},
        silent={"command": sys.executable, "args": ["-c", "import sys; sys.stdin.read()"]},
        wrong={"command": "x", "args": "not a list"},
        blank={},
        asks={"command": "x", "env": {"TOKEN": "${input:api-key}"}},
    )
    causes = dict(
        re.match(r"The MCP server '(\w+)' did not start: (.*)", p).groups() for p in servers.problems
    )
    expected = {
        "missing": "no-such-program could not be used",
        "crashes": "Bad token [key hidden]",
        "silent": "no answer in 2 seconds",
        "wrong": "its args is wrong",
        "blank": 'needs a "command"',
        "asks": "${input:api-key} has no value",
    }
    assert causes.keys() == expected.keys()
    assert [cause for name, cause in causes.items() if expected[name] not in cause] == []
    assert len(servers.tools) == len(mcp_odd.TOOLS)


async def test_odd_names_on_every_page_reach_their_own_tools(service, connect):
    servers = connect(odd=ODD)
    names = [tool.name for tool in servers.tools]
    assert names[:6] == ["files_read_2", "files_read_3", "files_read", "_3d", "cafe", "unnamed"]
    assert "odd_web_search" in names and "web_search" not in names
    echoes = await outputs(service, servers, together(*map(call, names)))
    assert [json.loads(echo)["name"] for echo in echoes] == [tool["name"] for tool in mcp_odd.TOOLS]


async def test_odd_schemas_become_plain_ones_and_arguments_keep_their_names(gemini, connect):
    servers = connect(odd=ODD)
    for tool in servers.tools:
        Draft202012Validator.check_schema(tool.schema)
        assert tool.schema.keys() == {"type", "properties", "required"}
        assert "$ref" not in json.dumps(tool.schema)
    shown = {tool.name: tool.parameters for tool in servers.tools}
    assert shown["old_draft"]["required"] == ["n"]
    assert shown["old_draft"]["properties"]["bare"] == {"type": ["array", "null"], "items": {}}
    assert shown["references"]["properties"]["lost"] == {"description": "Kept."}
    assert shown["choice"]["required"] == ["kind"]
    assert shown["choice"]["properties"]["kind"] == {"anyOf": [{"enum": ["id"]}, {"enum": ["all"]}]}
    [echo] = await outputs(
        gemini, servers, call("arguments", _filter="a", page_size_="b", reasoning="c", function="d")
    )
    assert json.loads(echo)["arguments"] == {
        "$filter": "a",
        "page[size]": "b",
        "reasoning": "c",
        "function": "d",
    }


def test_references_that_double_at_each_level_stay_small():
    levels = {
        str(n): {"properties": {k: {"$ref": f"#/$defs/{n + 1}"} for k in (f"a{n}", f"b{n}")}}
        for n in range(40)
    }
    assert len(json.dumps(convert_parameters({"$ref": "#/$defs/0", "$defs": levels}))) < 20_000


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_an_editor_saves_it_is_read(connect, encoding):
    entry = json.dumps(
        ODD | {"type": "stdio", "env": {"LINK": "http://a/*b*/,]"}, "cwd": "${workspaceFolder}"}
    )
    servers = connect(f'// Mine\n{{"servers": {{/* é */ "odd": {entry},\n}}, "inputs": [],}}', encoding)
    assert (servers.problems, len(servers.tools)) == ([], len(mcp_odd.TOOLS))
    assert servers.started[0].config.env == {"LINK": "http://a/*b*/,]"}


@pytest.mark.parametrize(("text", "cause"), [('{\n"a" 1}', "line 2"), ("[]", "lists no servers")])
def test_a_wrong_file_is_refused_with_the_cause(connect, text, cause):
    with pytest.raises(ValueError, match=cause):
        connect(text)


def test_without_the_extra_the_way_to_install_it_is_named(connect, monkeypatch):
    monkeypatch.setitem(sys.modules, "mcp", None)
    with pytest.raises(ValueError, match="pip install"):
        connect(odd=ODD)


def test_the_terminal_uses_a_server_and_leaves_no_process(gemini, tmp_path):
    noisy = SDK | {"args": [mcp_server.__file__, "noisy"]}
    (tmp_path / "mcp.json").write_text(json.dumps({"mcpServers": {"sdk": noisy, "blank": {}}}))
    gemini.script(call("process_id"), say("Done."))
    app = ROOT / "app.py"
    done = subprocess.run(
        [sys.executable, app, "ask", "Go.", "--mcp", "mcp.json", "--yes"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stdout.strip()) == (0, "Done.")
    assert "'blank' did not start" in done.stderr and "Traceback" not in done.stderr
    assert not psutil.pid_exists(int(gemini.results()[0]))


async def test_the_published_time_server_converts_a_time(gemini, connect):
    if not (line := os.environ.get("GLASSLOOP_TEST_MCP_SERVER")):
        pytest.skip("GLASSLOOP_TEST_MCP_SERVER does not name the command of mcp-server-time.")
    command, *args = shlex.split(line)
    turn = call("convert_time", source_timezone="UTC", time="12:00", target_timezone="Asia/Kolkata")
    [output] = await outputs(gemini, connect(time={"command": command, "args": args}), turn)
    assert "T17:30:00+05:30" in json.loads(output)["target"]["datetime"]
