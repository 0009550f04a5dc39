"""One client's side of speed.py, in a process of its own: speed_clients.py CLIENT MEASURE URL

Each client is used as its own manual shows, with the same tools. Peers are imported late, since they live
in another environment and since a cold start must pay only for its own imports.
"""

import asyncio
import json
import os
import sys
import time

MODEL = "gemini-3-flash-preview"
KEY = "not-a-real-key"
MAX_STEPS = 200
stamps = []


def look_up(number: int) -> str:
    """Fetch a record.

    Args:
        number: Which record.
    """
    stamps.append(time.process_time())
    return f"Record {number}: " + "Twenty-five letters long\n" * 40


def block(number: int) -> str:
    """Fetch a record slowly, holding the thread.

    Args:
        number: Which record.
    """
    stamps.append(time.perf_counter())
    time.sleep(0.2)
    stamps.append(time.perf_counter())
    return f"Record {number}: done"


async def wait(number: int) -> str:
    """Fetch a record slowly, without holding the thread.

    Args:
        number: Which record.
    """
    stamps.append(time.perf_counter())
    await asyncio.sleep(0.2)
    stamps.append(time.perf_counter())
    return f"Record {number}: done"


def glassloop(vendor, tools):
    from glassloop.agent import Agent, Limits

    limits, folder = Limits(steps=MAX_STEPS), os.environ["GLASSLOOP_HOME"]
    agent = Agent(f"{vendor}:{MODEL}", tools, limits=limits, folder=folder, review=True)

    def ask(question):
        run = agent.ask_sync(question)
        assert run.log.path.read_text().count("\n") == len(run.log.events) + 1
        assert run.log.events[-2].type == "review"
        return run.text or run.detail

    return ask


def smolagents(url, tools):
    """It does not stream, which is its default and its quickest."""
    from smolagents import LogLevel, OpenAIModel, ToolCallingAgent, tool

    model = OpenAIModel(MODEL, api_base=f"{url}/v1", api_key=KEY)
    return ToolCallingAgent(
        list(map(tool, tools)), model, max_steps=MAX_STEPS, verbosity_level=LogLevel.OFF
    ).run


def pydantic_ai(url, tools):
    from pydantic_ai import Agent, UsageLimits
    from pydantic_ai.models.google import GoogleModel
    from pydantic_ai.providers.google import GoogleProvider

    agent = Agent(GoogleModel(MODEL, provider=GoogleProvider(api_key=KEY, base_url=url)), tools=tools)
    limits = UsageLimits(request_limit=MAX_STEPS)

    async def watch(_, events):  # a watcher makes it stream, as glassloop does
        async for _ in events:
            pass

    return lambda question: agent.run_sync(question, usage_limits=limits, event_stream_handler=watch).output


def raw_httpx(url, tools):
    """The floor: no SDK, no validation, no log, and one call at a time."""
    import httpx

    client = httpx.Client(base_url=url)
    schema = {"type": "object", "properties": {"number": {"type": "integer"}}}
    declared = [{"name": f.__name__, "description": f.__doc__, "parametersJsonSchema": schema} for f in tools]

    def ask(question):
        contents = [{"role": "user", "parts": [{"text": question}]}]
        for _ in range(MAX_STEPS):
            body = {"contents": contents, "tools": [{"functionDeclarations": declared}]}
            with client.stream(
                "POST", f"/v1beta/models/{MODEL}:streamGenerateContent", json=body
            ) as response:
                chunks = [json.loads(line.removeprefix("data:")) for line in response.iter_lines() if line]
            part = chunks[0]["candidates"][0]["content"]["parts"][0]
            if not (call := part.get("functionCall")):
                return part["text"]
            result = {"id": call["id"], "name": call["name"], "response": {"output": look_up(**call["args"])}}
            contents.append({"role": "model", "parts": [part]})
            contents.append({"role": "user", "parts": [{"functionResponse": result}]})
        return "It never finished."

    return ask


CLIENTS = {
    "glassloop, Gemini": lambda _, tools: glassloop("gemini", tools),
    "glassloop, OpenAI": lambda _, tools: glassloop("openai", tools),
    "smolagents": smolagents,
    "pydantic-ai": pydantic_ai,
    "raw httpx": raw_httpx,
}


def run(ask, tool, rounds, width=1):
    stamps.clear()
    answer = ask(f"SCRIPT {tool.__name__} {rounds} {width}")
    assert answer == "That is all.", answer


def steps(make):
    """Milliseconds of CPU, in every thread. A step is one request and what follows from it."""
    ask, found, growths = make([look_up, block]), {}, []
    run(ask, look_up, 3)
    for rounds, runs in ((10, 10), (100, 3)):
        start = time.process_time()
        for _ in range(runs):
            run(ask, look_up, rounds)
            assert len(stamps) == rounds
            if rounds == 100:
                growths.append((time.process_time() - stamps[90]) / (stamps[10] - stamps[0]))
        found[f"{rounds} steps"] = (time.process_time() - start) / runs / (rounds + 1) * 1000
    # The middle one: a full garbage collection costs several steps, and may fall in either stretch.
    return found | {"growth": sorted(growths)[1]}


def parallel(make, tools):
    found = {}
    for tool in tools:
        run(make([tool]), tool, 1, width=8)
        assert len(stamps) == 16
        found[tool.__name__] = (max(stamps) - min(stamps)) * 1000
    return found


if __name__ == "__main__":
    client, measure, url = sys.argv[1:]

    def make(tools):
        return CLIENTS[client](url, tools)

    if measure == "cold":
        run(make([look_up, block]), look_up, 0)
    elif measure == "steps":
        print(json.dumps(steps(make)))
    else:  # smolagents has no async tools
        print(json.dumps(parallel(make, [block] if client == "smolagents" else [block, wait])))
