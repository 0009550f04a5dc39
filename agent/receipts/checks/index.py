"""Looking facts up by their digits or by their words, so that a claim is not compared with every one."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal
from functools import cached_property

from ..reading.facts import Fact
from ..reading.numbers import EXACT, Figure, digits_of
from ..reading.piece_facts import find_facts
from ..reading.pieces import Piece
from ..reading.words import words_in
from .values import rounding_unit

FLOAT_MARGIN = 1e-12  # so that a fact at the very edge of a range is not lost to floating-point error


class FactIndex:
    def __init__(self, pieces: list[Piece], turn_start: int) -> None:
        self.pieces = pieces
        self.turn_start = turn_start  # the seq of the question that is being answered
        facts = find_facts(pieces)
        self.direct = [fact for fact in facts if fact.is_direct]
        self.statistics = [fact for fact in facts if fact.about.statistic]
        self.by_mantissa = sorted(facts, key=lambda fact: mantissa(fact.figure.number))
        self.mantissas = [mantissa(fact.figure.number) for fact in self.by_mantissa]
        self.by_word: defaultdict[str, list[Fact]] = defaultdict(list)
        self.by_digit_count: defaultdict[int, list[Fact]] = defaultdict(list)
        self.by_piece: defaultdict[Piece, list[Fact]] = defaultdict(list)
        for fact in facts:
            self.by_piece[fact.piece].append(fact)
            self.by_digit_count[len(digits_of(fact.figure.number))].append(fact)
            # A claim can name "Store 17" only by its number, since "store" may be in a thousand rows.
            for word in fact.about.identifiers or {*fact.about.label, fact.about.initials}:
                self.by_word[word].append(fact)
        self.identifiers = {each for fact in facts for each in fact.about.identifiers}
        # The words that tell one row of a table from another.
        self.row_words = {word for fact in facts if fact.about.row_id for word in fact.about.label}

    @cached_property
    def names_in_titles(self) -> frozenset[str]:
        """The words of web pages' titles that are names, since those pages never write them in lower case."""
        names: set[str] = set()
        for piece in self.pieces:
            if piece.source.link:
                title = piece.source.title
                text = re.sub(r"://\S+", "", f"{title} {piece.text}")
                lower_case = set(re.findall(r"\b[a-z]+\b", text))
                names |= words_in(title) - words_in(" ".join(lower_case))
        return frozenset(names)

    def with_digits_of(self, figure: Figure) -> list[Fact]:
        """The facts that may round to a figure's digits, wherever their decimal point is."""
        shift = -figure.number.adjusted() if figure.number else 0
        middle = mantissa(figure.number)
        reach = float(rounding_unit(figure, is_hedged=True).scaleb(shift, EXACT)) + FLOAT_MARGIN
        facts = []
        for factor in (0.1, 1, 10):  # 9.96 rounds to 10
            first = bisect_left(self.mantissas, (middle - reach) * factor)
            last = bisect_right(self.mantissas, (middle + reach) * factor)
            facts += self.by_mantissa[first:last]
        return list(dict.fromkeys(facts))

    def as_long_as(self, figure: Figure) -> list[Fact]:
        return self.by_digit_count.get(len(digits_of(figure.number)), [])

    def labelled_with(self, words: Iterable[str]) -> list[Fact]:
        """The facts whose label has any of the words or identifiers, in the order of the evidence."""
        facts = {fact for word in words for fact in self.by_word.get(word, ())}
        return sorted(facts, key=lambda fact: fact.order)

    def is_from_this_turn(self, piece: Piece) -> bool:
        return piece.seq >= self.turn_start


def mantissa(number: Decimal) -> float:
    """The 4.821 of 48,210."""
    return float(number.scaleb(-number.adjusted(), EXACT)) if number else 0.0
