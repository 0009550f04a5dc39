"""Giving each figure of an answer its verdict: a source, the answer's own working, or a fault."""

import itertools
import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from functools import cache

from ..results.verdicts import Operand
from .arithmetic import ROOMY, shown, values
from .claims import CONSTANTS, Claim, before, claim, claims
from .figures import EXACT, Figure
from .ledger import Index, Sighting
from .likeness import digits, last_place, significant, wrong_share
from .miscopies import lookalikes, miscopy
from .sources import Source, squeeze
from .sums import Equation, Trust, equations
from .tracing import matching, signed, trace_figure
from .turn import Finding, Turn
from .unwritten import (
    CHANGE,
    CHANGED,
    DIFFERENCE,
    MEAN,
    TOTAL,
    Guess,
    explained,
    goes_the_other_way,
    guess,
    guesses,
    slack,
    stated_change,
)
from .wording import label
from .working import Recomputed, compare, outcomes

NEARBY = 12  # figures on each side
UNSOURCED = Finding("unsourced")


class Check:
    """`text` is the answer with its furniture blanked, and `stated` the figures that get a verdict."""

    def __init__(self, text: str, stated: list[Claim], turn: Turn) -> None:
        self.text, self.claims, self.turn = text, stated, turn
        self.at = {each.figure.start: each for each in stated}
        self.traced = {each.figure: trace_figure(each, turn) for each in stated}
        self.findings = {figure: found for figure, found in self.traced.items() if found}
        self.equations = list(equations(text))
        self.operands: dict[Figure, set[Decimal]] = {}  # each with the results that it is said to give
        for each in self.equations:
            results = {figure.bare for figure in each.result.figures} if each.result else set()
            for figure in (figure for side in each.sums if side.is_sum for figure in side.figures):
                self.operands.setdefault(figure, set()).update(results)
        self.worked: set[Figure] = set()  # the results of written sums
        self.results, self.result_of = Index(), dict[Source, Finding]()
        self.unsourced_inputs = cache(self._unsourced_inputs)

    def run(self) -> dict[Figure, Finding]:
        # A result may come before its working, so later rounds use what the first one found.
        for _ in range(3):
            known = dict(self.findings)
            self.one_round()
            if known == self.findings:
                break
        for each in self.claims:
            found = self.findings.get(each.figure)
            if not found or (found.verdict == "unsourced" and each.figure not in self.worked):
                found = self.unexplained(each, found)
            if found and found.verdict == "matched" and found.source:
                found = replace(found, rests_on=self.unsourced_inputs(found.source))
            if found:
                self.findings[each.figure] = found
        return self.findings

    def one_round(self) -> None:
        waiting = iter(self.claims)
        upcoming = next(waiting, None)
        for equation in (*self.equations, None):
            last = (equation.result or equation.sums[-1]) if equation else None
            while upcoming and (not last or upcoming.figure.start < last.tokens[0].start):
                self.explain(upcoming)
                upcoming = next(waiting, None)
            if equation and equation.result:
                for outcome in outcomes(equation, self.text, self.is_rounded):
                    self.record(outcome, equation)
            elif equation:
                self.offer(equation)

    def is_rounded(self, figure: Figure) -> bool:
        if found := self.findings.get(figure):
            return found.rounded
        inexact = (
            len(significant(figure.bare)) > 2 or figure.scale or re.search(r"\.(33|67|66|17|83)", figure.text)
        )
        return "." in figure.text and bool(inexact)

    def record(self, outcome: Recomputed, equation: Equation) -> None:
        figure, traced = outcome.figure, self.traced.get(outcome.figure)
        direct = traced and traced.source and traced.source.terse and traced.verdict == "matched"
        if outcome.state == "unsure" or (direct and (outcome.state == "right" or traced.source.maths)):  # type: ignore[union-attr]
            return
        found = self.from_sum(figure, shown(outcome.sum, self.text), outcome.sum.figures, outcome.value)
        if outcome.state == "wrong":
            first, last = outcome.sum.tokens[0], outcome.sum.tokens[-1]
            written = self.text[min(first.start, figure.start) : max(last.end, figure.end)]
            if squeeze(written) in squeeze(self.turn.question):  # the user's own sum, under discussion
                return
            if self.blame_operand(equation, outcome):
                found = UNSOURCED
            elif (
                (stated := self.at.get(figure.start))
                and (copy := miscopy(stated, self.turn))
                and copy.source
                and copy.source.maths
            ):
                found = copy
            else:
                found = replace(found, verdict="slip", rests_on=())
        self.worked.add(figure)
        if figure.start in self.at or found.verdict == "slip":
            self.keep(figure, found, outcome.value)

    def blame_operand(self, equation: Equation, outcome: Recomputed) -> bool:
        """If a source's figure in place of an operand makes the sum right, that operand was miscopied."""
        for figure in outcome.sum.figures[:20]:
            found, stated = self.findings.get(figure), self.at.get(figure.start)
            if not stated or (found and found.is_sound and not found.rounded):
                continue
            for _, seen in lookalikes(stated, self.turn):
                true = figure._replace(values=(seen.figure.bare.scaleb(figure.scale, EXACT),))
                tokens = [t._replace(figure=true) if t.figure == figure else t for t in outcome.sum.tokens]
                mended = Equation([replace(outcome.sum, tokens=tokens)], equation.result, Trust.NONE)
                states = [each.state for each in outcomes(mended, self.text, self.is_rounded)]
                if (
                    states
                    and set(states) == {"right"}
                    and len(digits(outcome.figure.bare)) + len(digits(figure.bare)) > 4
                ):
                    self.findings[figure] = Finding("near_miss", seen.source, signed(seen), seen.figure.start)
                    self.worked.add(figure)
                    return True
        return False

    def offer(self, equation: Equation) -> None:
        """A sum with no equals sign explains a figure nearby that has its value."""
        side = equation.sums[-1]
        worked = [(side, value) for value in values(side, self.text, self.is_rounded)]
        is_range = side.shape == "n-n" and " " not in self.text[side.tokens[0].end : side.tokens[-1].start]
        if not worked or is_range:
            return
        for each in self.around(side.tokens[0].start):
            figure, found = each.figure, self.findings.get(each.figure)
            if (
                figure in self.worked
                or figure in side.figures
                or each.year
                or len(significant(figure.bare)) < 2
            ):
                continue
            if not found or found.verdict == "unsourced" or (found.verdict == "matched" and found.rounded):
                outcome = compare(figure, worked, self.text, Trust.NONE, signed=False)
                if outcome.state == "right":
                    self.record(outcome, equation)

    def from_sum(self, figure: Figure, working: str, operands: Sequence[Figure], value: Decimal) -> Finding:
        """A sum's result is as sound as its operands."""
        parts, rests_on = [], []
        for operand in operands:
            found = self.findings.get(operand) or UNSOURCED
            if (
                not found.is_sound
                and not operand.scale
                and operand.bare in CONSTANTS
                and found.verdict != "slip"
            ):
                parts.append(Operand(text=operand.text, verdict="matched", label="A constant"))
                continue
            call = found.source.call if found.source else None
            parts.append(
                Operand(
                    text=operand.text,
                    verdict=found.verdict,
                    label=label(found),
                    call_id=call.id if call else None,
                )
            )
            inputs = self.unsourced_inputs(found.source) if found.source else ()
            rests_on += [*found.rests_on, *inputs] if found.is_sound or found.rests_on else [operand.text]
        sound = all(part.verdict in ("matched", "derived") for part in parts)
        return Finding(
            "derived" if sound else "unsourced",
            found=written_like(value, figure),
            rounded=abs(value) != figure.bare or any(map(self.is_rounded, operands)),
            working=working,
            operands=tuple(parts),
            rests_on=tuple(dict.fromkeys(rests_on))[:10],
        )

    def keep(self, figure: Figure, found: Finding, value: Decimal) -> None:
        """Later uses of a result are matched against it as against a source."""
        if self.findings.get(figure) == found:
            return
        self.findings[figure] = found
        source = Source(self.text, "the working")
        source.__dict__["scales"] = frozenset({3, 6, 9})
        self.result_of[source] = found
        exact = [] if found.verdict == "slip" else [abs(value).scaleb(figure.scale, ROOMY)]
        self.results.add([Sighting(each, figure, source) for each in {figure.values[0], figure.bare, *exact}])

    def explain(self, each: Claim) -> None:
        figure, traced, found = each.figure, self.traced[each.figure], self.findings.get(each.figure)
        if figure in self.worked or each.year or (found and found.verdict == "derived"):
            return
        if traced and traced.source and (traced.source.terse or not traced.source.call):
            return
        if inherited := self.inherited(each):
            self.findings[figure] = inherited
            if inherited.verdict != "unsourced":
                return
        if (traced and not traced.rounded) or each.constant or (each.slight and not each.stressed):
            return
        around = self.around(figure.start)
        changes = stated_change(each, sorted(around, key=lambda other: other.figure.start))
        circular = {figure.bare, *self.operands.get(figure, ())}  # a sum cannot vouch for its own operand
        nearest: dict[Decimal, Figure] = {}
        for other in around:
            if self.findings.get(other.figure, UNSOURCED).is_sound and not (other.year or other.constant):
                nearest.setdefault(other.figure.bare, other.figure)
        pool = [other for bare, other in nearest.items() if bare not in circular]
        fit = next((change for change in changes if self.fits(figure, change, 1)), None)
        if fit and goes_the_other_way(each, fit):
            return
        if not traced:
            # The words have said what is worked out from these two, so no other sum of them may explain it.
            ends = {operand.bare for change in changes for operand in change.operands}
            for others in (guesses(each, pool), self.along_rows(each)):
                fit = fit or explained(each, (g for g in others if {f.bare for f in g.operands} != ends))
        if fit:
            value = Decimal(f"{fit.value:.12g}")
            self.keep(figure, self.from_sum(figure, fit.working, fit.operands, value), value)
        elif (
            changes
            and not traced
            and not any(
                self.fits(figure, change, 10 if each.hedged and figure.bare % 10 == 0 else 2)
                for change in changes
            )
        ):
            change = min(changes, key=lambda change: abs(abs(change.value) - float(figure.bare)))
            wrong = self.from_sum(
                figure, change.working, change.operands, Decimal(f"{abs(change.value):.12g}")
            )
            if wrong.verdict == "derived" or not self.turn.sources[1:]:
                self.findings[figure] = replace(wrong, verdict="slip", rests_on=())

    def fits(self, figure: Figure, change: Guess, halves: int) -> bool:
        room = float(last_place(figure.bare)) * halves / 2 + slack(change, self.is_rounded) + 1e-9
        return any(
            abs(abs(change.value) * shift - float(figure.bare)) <= room
            for shift in ((1, 1e-3, 1e-6) if figure.scale else (1,))
        )

    def inherited(self, each: Claim) -> Finding | None:
        options = []
        for seen, exact in matching(each, self.results, self.turn):
            found, traced = self.result_of[seen.source], self.traced[each.figure]
            if seen.figure == each.figure or found is not self.findings.get(seen.figure):
                continue
            later = seen.figure.start < each.figure.start
            # A wrong result is repeated only by the same digits, and only if no source has them.
            if found.verdict in ("slip", "near_miss") and (
                traced or not exact or len(significant(seen.value)) < 3
            ):
                continue
            if (traced and not traced.rounded and not (later and exact and found.is_sound)) or (
                each.slight and not (exact and later and each.stressed)
            ):
                continue
            options.append(
                (
                    found.is_sound,
                    exact,
                    later,
                    seen.figure.start,
                    replace(found, rounded=found.rounded or not exact),
                )
            )
        return max(options, key=lambda option: option[:4])[-1] if options else None

    def along_rows(self, each: Claim) -> Iterator[Guess]:
        """ "Sales grew 7.3%" may be worked from the row that is called sales."""
        changed = CHANGED.search(self.text, max(each.figure.start - 80, 0), each.figure.end + 30)
        rules = [CHANGE, DIFFERENCE][not each.figure.percent :] * bool(changed)
        rules += [MEAN] * ("avera" in each.words) + [TOTAL] * bool({"total", "combi"} & each.words)
        rows = (
            {id(row): row for word in sorted(each.words) for row in self.turn.rows.get(word, [])[:20]}
            if rules
            else {}
        )
        for row in sorted(rows.values(), key=lambda row: -len(row[0].words & each.words) / len(row[0].words))[
            :4
        ]:
            for pair in itertools.pairwise(row):
                # An operand's place in its source must not be taken for a place in the answer.
                a, b = (seen.figure._replace(start=-1 - seen.figure.start) for seen in pair)
                for figure, seen in zip((a, b), pair, strict=True):
                    self.findings[figure] = Finding("matched", seen.source, figure.text, seen.figure.start)
                for rule in rules if a.percent == b.percent <= each.figure.percent else ():
                    if rule is CHANGE:
                        yield guess(each, rule, b, a)
                    if rule is CHANGE or a.percent == each.figure.percent:
                        yield guess(each, rule, a, b)

    def around(self, index: int) -> list[Claim]:
        """The figures near a place, the nearest first, and those before it sooner than those after."""
        middle = bisect_left(self.claims, index, key=lambda each: each.figure.start)
        near = self.claims[max(middle - NEARBY, 0) : middle + NEARBY]
        return sorted(near, key=lambda each: max(index - each.figure.start, (each.figure.start - index) * 2))

    def unexplained(self, each: Claim, found: Finding | None) -> Finding | None:
        figure, turn = each.figure, self.turn
        counted = each.slight and any(source.counts.intersection(each.nouns) for source in turn.sources)
        constant = each.constant or (
            figure in self.operands and figure.bare in CONSTANTS and not figure.scale
        )
        if (
            constant
            or (each.slight and not (each.stressed or counted))
            or (each.year and figure.bare == turn.answer.at.year)
        ):
            return None
        fault = None if found else miscopy(each, turn, figure in self.operands) or self.misquoted(each)
        return fault or found or replace(UNSOURCED, from_picture=turn.saw_picture)

    def misquoted(self, each: Claim) -> Finding | None:
        """The result that was just worked out, given again with a wrong digit."""
        figure = each.figure
        if re.search(r"\d[^=\n]{0,20}=\W{0,4}\Z", before(self.text, figure)):
            return None  # the result of another sum, which could not be read
        earlier = [
            o.figure
            for o in self.around(figure.start)
            if o.figure.start < figure.start and o.figure in self.worked
        ]
        for result in earlier[:1]:
            found = self.findings.get(result, UNSOURCED)
            years = [
                set(re.findall(r"20\d\d", self.text[max(f.start - 80, 0) : f.end + 20]))
                for f in (figure, result)
            ]
            same = (result.percent, result.scale or figure.scale) == (
                figure.percent,
                figure.scale or result.scale,
            ) and years[0] <= years[1]
            if (
                same
                and found.verdict == "derived"
                and len(digits(figure.bare)) == len(digits(result.bare))
                and wrong_share(figure.bare, result.bare, 4)
            ):
                return replace(found, verdict="slip")
        return None

    def _unsourced_inputs(self, source: Source) -> tuple[str, ...]:
        """What the model put into a calculation that nothing before it gave, nor the answer's working."""
        if not source.inputs:
            return ()
        earlier = replace(self.turn, start=min(self.turn.start, source.seq), end=source.seq)
        loose: list[str] = []
        for each in claims(re.sub(r",(?!\d{3}\b)", ", ", source.inputs))[:100]:
            bare = each.figure.bare
            # A rate goes into a sum as 1.05 or 0.95.
            rates = [claim(Figure(0, 0, "", (abs(bare - 1) * 100,), True), "")] if 0 < bare < 2 else []
            found = next(filter(None, (trace_figure(one, earlier) for one in (each, *rates))), None)
            if found and found.source:
                loose += (
                    self.unsourced_inputs(found.source)
                    if self.turn.start <= found.source.seq > source.seq - 200
                    else ()
                )
            elif bare not in CONSTANTS and not any(
                self.result_of[seen.source].is_sound for seen, _ in matching(each, self.results, self.turn)
            ):
                loose.append(each.figure.text)
        return tuple(dict.fromkeys(loose))[:10]


def written_like(value: Decimal, figure: Figure) -> str:
    """The value in the figure's own dress, with enough places to tell the two apart."""
    places = max(-int(figure.bare.as_tuple().exponent), 2 if abs(value) >= 1 else 2 - value.adjusted())
    if not value or not -12 < value.adjusted() < 60:
        return f"{value:.6g}" if value else "0"
    number = f"{value:{',' if ',' in figure.text or abs(value) >= 10**4 else ''}.{min(places, 40)}f}"
    suffix = "%" if figure.percent else re.sub(r"^[\d.,{}]+", "", figure.text) if figure.scale else ""
    return number.rstrip("0").rstrip(".") + suffix
