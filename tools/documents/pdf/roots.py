"""Writing a root on one line, with brackets round what stands under its bar, as "√(x+1)"."""

from itertools import groupby

from .characters import TextLayer
from .geometry import Box, bounding_box
from .phrases import join_words
from .symbols import clean_text
from .words import Word, make_word, word_from_characters

ROOT_SIGN = "√"
# LibreOffice draws an empty index as "❑".
SIGNS_BY_INDEX = {"": ROOT_SIGN, "❑": ROOT_SIGN, "2": ROOT_SIGN, "3": "∛", "4": "∜"}
MAX_GAP_TO_BAR_EMS = 0.35


def join_roots(layer: TextLayer, words: list[Word], rules: list[Box]) -> tuple[list[Word], list[Box]]:
    """Replace the words of each simple root by one word. Also return the places of the other roots."""
    unread = []
    for index in find_signs(layer, words):
        sign = layer.ink(index)
        bar = find_bar(sign, layer.font(index).size, rules)
        if bar is None:  # a sign that was typed, as in "√2", has no bar and so no reach to lose
            continue
        area = Box(sign.left, bar.top, bar.right, sign.bottom)
        has_inner_bar = any(
            rule is not bar and area.holds_center_of(rule) and rule.left > sign.left for rule in rules
        )
        joined = None if has_inner_bar else join_root(layer, words, index, area)
        if joined:
            words = joined
        else:
            unread.append(area)
    return words, unread


def find_signs(layer: TextLayer, words: list[Word]) -> list[int]:
    """The index of each root sign in the text layer, where TeX's large ones are stored as letters."""
    indexes = []
    for word in words:
        if ROOT_SIGN in word.text:
            for character in layer.characters(word.start, word.end):
                if clean_text(character.text, layer.font(character.index).name) == ROOT_SIGN:
                    indexes.append(character.index)
    return indexes


def find_bar(sign: Box, size: float, rules: list[Box]) -> Box | None:
    """The rule that begins at the top right corner of a root sign."""

    def distance(rule: Box) -> float:
        return max(abs(rule.left - sign.right), abs(rule.center_y - sign.top))

    return min(
        (rule for rule in rules if distance(rule) < size * MAX_GAP_TO_BAR_EMS), key=distance, default=None
    )


def join_root(layer: TextLayer, words: list[Word], sign_index: int, area: Box) -> list[Word] | None:
    """The page's words with this root as one, or None if it is not simple. `area` is all that it covers."""
    sign_right = layer.ink(sign_index).right
    kept: list[Word] = []
    parts: dict[str, list[Word]] = {"sign": [], "index": [], "operand": []}
    position = 0

    def part_of(index: int) -> str:
        ink = layer.ink(index)
        if index == sign_index:
            return "sign"
        if not area.holds_center_of(ink):
            return ""
        return "operand" if ink.center_x > sign_right else "index"

    for word in words:
        is_near = word.overlap_x(area) > 0 and word.top < area.bottom and word.bottom > area.top
        if not is_near or word.start < 0 or not any(map(part_of, range(word.start, word.end))):
            kept.append(word)
            continue
        # A word may begin before the sign, or go on after the end of the bar.
        characters = layer.characters(word.start, word.end)
        for part, run in groupby(characters, key=lambda character: part_of(character.index)):
            piece = word_from_characters(layer, list(run))
            if part:
                parts[part].append(piece)
                position = len(kept)
            else:
                kept.append(piece)

    sign = SIGNS_BY_INDEX.get("".join(word.text for word in parts["index"]))
    operand = sorted(parts["operand"], key=lambda word: word.left)
    if not sign or not operand or not parts["sign"]:
        return None
    text = f"{sign}({join_words(operand)})"
    main = max(operand, key=lambda word: word.font.size)
    kept.insert(position, make_word(text, bounding_box([area, *parts["sign"]]), main.baseline, main.font))
    return kept
