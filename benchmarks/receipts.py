"""How often do receipts fault right arithmetic, and how often do they miss a planted fault in it?

    GLASSLOOP_DATA=folder python benchmarks/receipts.py [--faults]

GSM8K's solutions are real models' working. TAT-QA's tables and derivations are real, and are put into set
sentences here. receipts_statements.py and receipts_prose.py measure figures that are copied from reports.
"""

import argparse
import json
import math
import os
import random
import re
import time
from collections import Counter
from pathlib import Path

from glassloop.agent.events import Call, Reply, ToolResult, UserMessage
from glassloop.agent.receipts import evidence

LABELLED = re.compile("‹(?P<miscopy>.*?)›|«(?P<sum>.*?)»")
NUMBER = r"\d[\d,]*(?:\.\d+)?(?<!,)"
ARITHMETIC = re.compile(r"[-+*/(). \d]+")


def turn(question, source):
    call = Call(name="read")
    result = ToolResult(call_id=call.id, status="ok", output=source)
    return [UserMessage(text=question), *([Reply(calls=(call,)), result] if source else [])]


def marks(events, text):
    return evidence(events, Reply(seq=len(events), text=text)).marks


def value(arithmetic):
    try:
        return eval(arithmetic) if ARITHMETIC.fullmatch(arithmetic) and "**" not in arithmetic else None
    except (SyntaxError, TypeError, ZeroDivisionError):
        return None


def gsm8k(rows):
    """Solutions whose every annotated sum is right. The question is the only source."""
    for row in rows:
        sums = re.findall(rf"<<([^=>]*)=[^>]*>>(-?(?:{NUMBER}|\.\d+))", row["solution"])
        pairs = [(value(left), float(right.replace(",", ""))) for left, right in sums]
        if pairs and all(true is not None and math.isclose(true, said, abs_tol=0.01) for true, said in pairs):
            answer = re.sub(rf"(= ?\$?)<<[^>]*[-+*/][^>]*>>({NUMBER})", r"\1«\2»", row["solution"])
            yield turn(row["question"], None), re.sub("<<.*?>>", "", answer)


def tatqa(rows):
    for row in rows:
        source = "\n".join([*row["paragraphs"], *(" | ".join(cells) for cells in row["table"])])
        on_page = set(re.findall(NUMBER, source))
        for asked in row["questions"]:
            sum_, percent = asked["derivation"].strip(), asked["scale"] == "percent"
            subject = re.sub(r"^What (?:is|was|were|are) |\?", "", asked["question"]).strip()
            unit = "%" if percent else f" {asked['scale']}".rstrip()
            true = value(re.sub("[,$]", "", sum_).replace("[", "(").replace("]", ")"))
            if asked["answer_type"] == "arithmetic" and true is not None:
                if any(abs(true * times - float(asked["answer"])) < 0.006 for times in (1, 100)):
                    copied = re.sub(
                        NUMBER, lambda m, seen=on_page: f"‹{m[0]}›" if m[0] in seen else m[0], sum_
                    )
                    sign = "-" if true < 0 else ""
                    result = f"{sign}«{abs(asked['answer']):,}»{unit}"
                    yield turn(asked["question"], source), f"To find {subject}: {copied} = {result}."
            elif asked["answer_type"] == "span" and re.fullmatch(rf"\$?{NUMBER}", span := asked["answer"][0]):
                copied = re.sub(NUMBER, r"‹\g<0>›", span)
                yield (
                    turn(asked["question"], source),
                    f"According to the report, {subject} was {copied}{unit}.",
                )


def garbled(figure, rng):
    """One digit changed, or two swapped. The last of a long decimal is spared, as rounding may change it."""
    places = [at for at, char in enumerate(figure) if char.isdigit() and figure[: at + 1].strip("0.")]
    places = places[: min(max(len(places) - ("." in figure), 1), 6)]
    at, letters = rng.choice(places or [0]), list(figure)
    other = places[places.index(at) - 1] if at in places[1:] else at
    if rng.random() < 0.4 and letters[at] not in (letters[other], "0"):
        letters[at], letters[other] = letters[other], letters[at]
    else:
        letters[at] = rng.choice("123456789".replace(letters[at], ""))
    return "".join(letters)


def score(name, answers, show_faults):
    rng, counts = random.Random(0), Counter()
    for events, labelled in answers:
        text = LABELLED.sub(lambda match: match[match.lastgroup], labelled)
        found = marks(events, text)
        counts.update(mark.verdict for mark in found)
        counts.update(answers=1, figures=len(found), red=any(mark.is_wrong for mark in found))
        faults = [
            (mark.start, text, mark.label) for mark in found if mark.verdict not in ("matched", "derived")
        ]
        for index, match in enumerate(LABELLED.finditer(labelled)):
            kind, start = match.lastgroup, match.start() - 2 * index
            if kind == "miscopy" and (
                len(re.sub(r"\D", "", match[kind]).strip("0")) < 3 or re.fullmatch(r"20\d\d", match[kind])
            ):
                continue
            planted = text[:start] + garbled(match[kind], rng) + text[start + len(match[kind]) :]
            red = [mark for mark in marks(events, planted) if mark.is_wrong]
            hit = any(mark.start <= start < mark.end for mark in red)
            counts.update({kind: 1, f"{kind} red": hit})
            faults += [] if hit else [(start, planted, f"MISSED {kind} of {match[kind]} ({len(red)} red)")]
        for at, where, why in faults if show_faults else ():
            print(f"  {where[max(at - 60, 0) : at]}▶{where[at : at + 25]}".replace("\n", "⏎"), "::", why[:90])
    shares = {
        "right answers with a red mark": ("red", "answers"),
        "figures unexplained": ("unsourced", "figures"),
        "planted miscopies red": ("miscopy red", "miscopy"),
        "planted wrong sums red": ("sum red", "sum"),
    }
    for title, (part, whole) in shares.items():
        if counts[whole] and (part != "unsourced" or len(events) > 1):
            print(
                f"{name}: {title:30} {counts[part]:5} of {counts[whole]} {counts[part] / counts[whole]:6.1%}"
            )


def timing(rows):
    """A table in the answer, a tenth of it miscopied, against 500 bytes of source for each row."""
    rng = random.Random(0)
    lines = [
        f"Store {n} | {rng.randint(10**4, 10**7)} | {rng.randint(100, 99999) / 100}" for n in range(rows * 19)
    ]
    picked = [line.split(" | ") for line in rng.sample(lines, rows)]
    table = "\n".join(f"| {a} | {garbled(b, rng) if rng.random() < 0.1 else b} | {c} |" for a, b, c in picked)
    source, start = "\n".join(lines), time.process_time()
    marks(turn("List the sales.", source), table)
    print(f"{rows:,} rows against {len(source) / 1e6:.1f} MB: {time.process_time() - start:.1f} s of CPU")


def opening(turns):
    """Every answer of a log with no stored verdicts, in which each turn reads a page of 120 figures."""
    rng, events, answers = random.Random(0), [], []
    for _ in range(turns):
        page = " ".join(
            f"The office's survey counted {rng.randint(100, 10**7):,} of them." for _ in range(120)
        )
        events += turn("How many?", page)
        answers.append(Reply(seq=len(events), text=f"{page[:90]}, about 4 million, up {rng.random():.1%}."))
        events.append(answers[-1])
    start = time.process_time()
    for answer in answers:
        evidence(events, answer)
    print(f"Opening {turns} turns: {time.process_time() - start:.1f} s of CPU")


CORPORA = {"gsm8k": (gsm8k, "gsm8k-solutions.jsonl"), "tatqa": (tatqa, "tatqa.jsonl")}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("parts", nargs="*", default=[*CORPORA, "time"])
    parser.add_argument("--tuning", action="store_true", help="score the half that was used in development")
    parser.add_argument("--faults", action="store_true", help="list each figure that missed its verdict")
    options, data = parser.parse_args(), os.environ.get("GLASSLOOP_DATA")
    for part in options.parts:
        if part == "time":
            for size in (1, 2):
                timing(1_000 * size)
                opening(200 * size)
        elif data:
            answers, name = CORPORA[part]
            lines = Path(data, "answers", name).read_text("utf-8").splitlines()
            score(part, answers(map(json.loads, lines[options.tuning :: 2])), options.faults)
        else:
            print(f"{part}: skipped, since GLASSLOOP_DATA does not name the folder of corpora.")
