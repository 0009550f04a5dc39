"""Score a model on a sample of the Berkeley Function Calling Leaderboard, through glassloop's providers.

    python benchmarks/bfcl.py [FOLDER] [--model SPEC] [--sample N] [--seed N]

The first reply is scored. Text ReAct makes one call a reply, so in `parallel` each of its calls is answered
with "Done." and all the calls that it makes before it answers are scored.
"""

import argparse
import asyncio
import json
import random
import re
import sys
from pathlib import Path

from glassloop.agent import Agent, Tool
from glassloop.agent.events import UserMessage
from glassloop.agent.job import Job
from glassloop.agent.log import Log
from glassloop.agent.model import Fault
from glassloop.agent.model_requests import prepare_provider, request_reply
from glassloop.agent.providers import default_spec
from glassloop.agent.providers.react import ReAct
from glassloop.agent.tool_calls import answer_calls

CATEGORIES = ("simple_python", "multiple", "parallel", "irrelevance")
TYPES = {"dict": "object", "float": "number", "tuple": "array"}
MAX_STEPS = 9  # the data asks for eight parallel calls at most


def read(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def portable(name):
    return name.replace(".", "_")


def json_schema(schema):
    """The data names its types as Python does, and has keywords of its own."""
    kept = {key: schema[key] for key in ("description", "enum", "required", "default") if key in schema}
    if schema.get("type", "any") != "any":
        kept["type"] = TYPES.get(schema["type"], schema["type"])
    if "items" in schema:
        kept["items"] = json_schema(schema["items"])
    if "properties" in schema:
        kept["properties"] = {name: json_schema(value) for name, value in schema["properties"].items()}
    return kept


def tools_of(case):
    return [
        Tool(portable(f["name"]), f["description"], json_schema(f["parameters"]), lambda **_: "Done.")
        for f in case["function"]
    ]


def is_accepted(value, accepted):
    """Text matches whatever its case, spacing and punctuation, as in the leaderboard's own checker."""
    match value, accepted:
        case str(), str():
            return normalise(value) == normalise(accepted)
        case list(), list():
            return len(value) == len(accepted) and all(map(is_accepted, value, accepted))
        case dict(), dict():
            return fits(value, accepted)
    return value == accepted and isinstance(value, bool) == isinstance(accepted, bool)


def normalise(text):
    return re.sub(r"[ ,./\-_*^]", "", text).lower().replace("'", '"')


def fits(arguments, accepted):
    """`accepted` lists the values that each argument may have. An empty text lets it be left out."""
    if not arguments.keys() <= accepted.keys():
        return False
    for name, options in accepted.items():
        if name not in arguments:
            if "" not in options:
                return False
        elif not any(is_accepted(arguments[name], option) for option in options):
            return False
    return True


def is_right(calls, expected):
    """Whether the calls pair off with the expected ones, in any order."""
    if not calls or len(calls) != len(expected):
        return len(calls) == len(expected)
    first, *others = calls
    return any(
        portable(name) == first.name
        and fits(first.inputs, accepted)
        and is_right(others, expected[:index] + expected[index + 1 :])
        for index, one in enumerate(expected)
        for name, accepted in one.items()
    )


async def calls_for(spec, case, parallel):
    agent, log = Agent(spec, tools_of(case)), Log.create(None)
    job = Job(log, agent.providers, agent.tools, agent.system, agent.limits)
    provider, calls = agent.providers[0], []
    with log.writing():
        log.append(UserMessage(text="\n\n".join(message["content"] for message in case["question"][0])))
        await prepare_provider(job, provider)
        for _ in range(MAX_STEPS if parallel and isinstance(provider, ReAct) else 1):
            reply = await request_reply(job, job.prompt)
            repeated = any((a.name, a.inputs) == (b.name, b.inputs) for a in reply.calls for b in calls)
            calls += reply.calls
            if not reply.calls or repeated:
                break
            await answer_calls(job, reply.calls)
    return calls


def shuffled(folder, category, seed):
    path = folder / f"BFCL_v4_{category}.jsonl"
    if not path.exists():
        sys.exit(f"There is no {path}. Give the folder that holds bfcl/.")
    cases = read(path)
    return random.Random(seed).sample(cases, len(cases))


async def run(folder, spec, sample, seed):
    """The verdicts by category. The categories take turns, so a run that is cut short is still a sample."""
    verdicts = {category: [] for category in CATEGORIES}
    answers = {line["id"]: line["ground_truth"] for f in folder.glob("possible_answer/*") for line in read(f)}
    for cases in zip(*(shuffled(folder, category, seed)[:sample] for category in CATEGORIES), strict=True):
        for category, case in zip(CATEGORIES, cases, strict=True):
            try:
                calls = await calls_for(spec, case, category == "parallel")
                right = is_right(calls, answers.get(case["id"], []))
                seen = [(call.name, call.inputs) for call in calls]
            except Fault as fault:
                if fault.outage:
                    sys.exit(f"{fault.message} {fault.advice}")
                right, seen = False, fault.message
            verdicts[category].append(right)
            print(f"{case['id']} {'right' if right else 'WRONG'} {seen!a}", file=sys.stderr, flush=True)
    return verdicts


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", nargs="?", type=Path, default=Path("../shared/data"))
    parser.add_argument("--model", default=default_spec())
    parser.add_argument("--sample", type=int, help="cases from each category; all by default")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    verdicts = asyncio.run(run(options.folder / "bfcl", options.model, options.sample, options.seed))
    print(options.model)
    for category, marks in (verdicts | {"all": [mark for row in verdicts.values() for mark in row]}).items():
        print(f"{category:<15}{sum(marks)}/{len(marks)}")


if __name__ == "__main__":
    main()
