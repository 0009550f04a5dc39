"""How many miscopied figures do receipts catch, and how many right ones do they mark?

    python benchmarks/receipts.py [--faults]

The answers are model-written and model-labelled. In them, «a figure» rightly repeats a source, ‹a figure›
miscopies one, and ⟨a figure⟩ is the writer's own. Any other number is furniture, such as a date.
"""

import argparse
import random
import re
import time
import tomllib
from collections import Counter
from pathlib import Path

from glassloop.agent.events import (
    Call,
    Reply,
    Request,
    Started,
    Stopped,
    ToolResult,
    ToolStarted,
    UserMessage,
)
from glassloop.agent.receipts import evidence

SETS = {"tuning": "receipts_tuning.toml", "held out": "receipts_held_out.toml"}
LABELLED = re.compile("«(?P<right>.*?)»|‹(?P<miscopy>.*?)›|⟨(?P<own>.*?)⟩")
ROWS = [
    ("Miscopies caught (target 98%)", "miscopy", {"near_miss", "unsourced"}),
    ("  of which loudly, beside the source's value", "miscopy", {"near_miss"}),
    ("Right figures wrongly marked (target under 2%)", "right", {"near_miss", "unsourced"}),
    ("Right figures linked to a source", "right", {"matched"}),
    ("Own figures wrongly called miscopies", "own", {"near_miss"}),
    ("Own figures wrongly given a source", "own", {"matched"}),
]


def conversation(question, calls):
    events = [UserMessage(text=question)]
    for each in calls:
        call = Call(name=each["name"], arguments=each.get("arguments", {}))
        result = ToolResult(call_id=call.id, status=each.get("status", "ok"), output=each["output"])
        events += [Reply(calls=(call,)), result]
    return events


def judge(events, labelled):
    """Each labelled figure as (label, verdict, text), then any furniture that was flagged."""
    text = LABELLED.sub(lambda match: match[match.lastgroup], labelled)
    marks = evidence(events, Reply(seq=len(events), text=text)).marks
    left = set(marks)
    for index, match in enumerate(LABELLED.finditer(labelled)):
        start, end = match.start() - 2 * index, match.end() - 2 * (index + 1)
        inside = {mark for mark in marks if mark.start < end and start < mark.end}
        left -= inside
        verdicts = {mark.verdict for mark in inside}
        worst = next(
            (each for each in ("near_miss", "unsourced", "matched") if each in verdicts), "passed over"
        )
        yield match.lastgroup, worst, text[start:end]
    yield from (("furniture", mark.verdict, mark.text) for mark in left if mark.verdict != "matched")


def score(name, show_faults):
    scenes = tomllib.loads(Path(__file__).with_name(SETS[name]).read_text("utf-8"))["scene"]
    ideal = {"right": "matched", "miscopy": "near_miss", "own": "unsourced"}
    counts = Counter()
    print(f"\n{name}: {sum(len(scene['answers']) for scene in scenes)} answers")
    for scene in scenes:
        events = conversation(scene["question"], scene["calls"])
        for answer in scene["answers"]:
            for label, verdict, text in judge(events, answer):
                counts[label, verdict] += 1
                if show_faults and verdict != ideal.get(label):
                    print(f"  {label} {text!r} was {verdict}, in {answer[:90]!r}")
    for title, label, verdicts in ROWS:
        total = sum(count for (each, _), count in counts.items() if each == label)
        part = sum(counts[label, verdict] for verdict in verdicts)
        print(f"{title:48} {part:4} of {total:<4} {part / total:6.1%}")
    print(f"{'Furniture flagged':48} {counts['furniture', 'near_miss'] + counts['furniture', 'unsourced']:4}")


def opening(figures):
    """Receipts for every answer of a 2,000-event conversation: a 6 kB page a turn, and ten of 1 MB."""
    rng, events, answers = random.Random(0), [], []

    def sentence():
        return f"The survey of {rng.randint(1950, 2024)} counted {rng.randint(100, 10**7):,} of them, as the "

    for turn in range(223):
        prose = "office said in its report on the matter. " * 150
        text = "".join((sentence() + prose)[: 12_000 // figures - 1] + " " for _ in range(figures // 2))
        text *= 170 if turn % 23 == 0 else 1
        page = {"link": f"https://example.org/{turn}", "title": "Survey", "text": text}
        question, step, result = conversation("How many?", [{"name": "fetch_page", "output": page}])
        request, started = Request(model="m", splice={}), ToolStarted(call_id=result.call_id)
        events += [question, Started(model="m"), request, step, started, result, request]
        reply = f"{text[:90]} {sentence()} about 4 million, up {rng.random():.1%}. See {page['link']}"
        answers.append(Reply(seq=len(events), text=reply))
        events += [answers[-1], Stopped(reason="answered")]
    start = time.process_time()
    marks = sum(len(evidence(events, answer).marks) for answer in answers)
    seconds = time.process_time() - start
    print(f"{len(events):,} events, {marks:,} marks, {figures} figures a page: {seconds:.2f} s of CPU")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument(
        "--faults", action="store_true", help="list each figure that missed its ideal verdict"
    )
    show_faults = parser.parse_args().faults
    for name in SETS:
        score(name, show_faults)
    print()
    opening(figures=30)
    opening(figures=120)
