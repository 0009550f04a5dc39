"""The numbers that Word puts before paragraphs. A file does not store them, so they are counted here.

A paragraph names a list (`num`) and a depth. A list names a definition (`abstractNum`), which has a level
(`lvl`) for each depth. Lists with the same definition share their counts.
"""

import re
from collections import defaultdict

from .list_numbers import format_list_number
from .office import EMPTY_ELEMENT, Xml, attribute_at, is_on
from .symbol_fonts import format_bullet

FIRST_ITEMS = {
    "lowerLetter": "a",
    "upperLetter": "A",
    "lowerRoman": "i",
    "upperRoman": "I",
    "decimalZero": "01",
}
PLACEHOLDER_PATTERN = re.compile(r"%(\d)")  # "%1.%2" is written as "7.2"
NO_LIST = "0"

Levels = dict[int, Xml]  # by depth, from 0
Counts = dict[int, int]  # the last number used at each depth


class WordNumbering:
    def __init__(self, numbering: Xml) -> None:
        self.numbering = numbering
        self.counts: defaultdict[str, Counts] = defaultdict(dict)  # by the definition's id
        self.started: set[tuple[str, int]] = set()  # each list and depth that has had an item

    def next_label(self, list_id: str, depth: int) -> str:
        """Count one more item, and return what stands before its text, such as "7.2 "."""
        lists = self.numbering.xpath("num[@numId=$id]", id=list_id)
        if list_id == NO_LIST or not lists:
            return ""
        definition_id = self.definition_id(lists[0])
        defined = self.numbering.xpath("abstractNum[@abstractNumId=$id]/lvl", id=definition_id)
        overridden = lists[0].iter("lvl")
        levels = {int(level.get("ilvl")): level for level in [*defined, *overridden]}
        if level_setting(levels, depth, "numFmt") == "bullet":
            font = attribute_at(levels[depth], "rPr/rFonts", "ascii")
            return format_bullet(level_setting(levels, depth, "lvlText"), font) + " "

        counts = self.counts[definition_id]
        count_item(counts, levels, depth)
        restart = attribute_at(lists[0], f"lvlOverride[@ilvl='{depth}']/startOverride")
        if restart and (list_id, depth) not in self.started:
            counts[depth] = int(restart)
        self.started.add((list_id, depth))
        return format_label(counts, levels, depth)

    def definition_id(self, numbered_list: Xml) -> str:
        """The id of a list's definition. One that only links to a list style gives that style's."""
        own_id = attribute_at(numbered_list, "abstractNumId")
        links = self.numbering.xpath("abstractNum[@abstractNumId=$id]/numStyleLink/@val", id=own_id)
        if not links:
            return own_id
        return str(self.numbering.xpath("string(*[styleLink/@val=$link]/@abstractNumId)", link=links[0]))


def count_item(counts: Counts, levels: Levels, depth: int) -> None:
    """Count an item at this depth, and make the deeper levels start again."""
    if depth in counts:
        counts[depth] += 1
    for each_depth in range(depth + 1):
        counts.setdefault(each_depth, int(level_setting(levels, each_depth, "start", "0")))
    for deeper in [each for each in counts if each > depth]:
        # A level restarts after any item above it, unless `lvlRestart` says how high that item must be.
        if depth < int(level_setting(levels, deeper, "lvlRestart", "9")):
            del counts[deeper]


def format_label(counts: Counts, levels: Levels, depth: int) -> str:
    uses_only_digits = is_on(levels.get(depth, EMPTY_ELEMENT), "isLgl")  # Word's "legal style"

    def format_placeholder(placeholder: re.Match[str]) -> str:
        its_depth = int(placeholder[1]) - 1
        number_format = "decimal" if uses_only_digits else level_setting(levels, its_depth, "numFmt")
        if number_format == "none":
            return ""
        return format_list_number(counts.get(its_depth, 1), FIRST_ITEMS.get(number_format, "1"))

    label = PLACEHOLDER_PATTERN.sub(format_placeholder, level_setting(levels, depth, "lvlText"))
    return f"{label} ".lstrip()


def level_setting(levels: Levels, depth: int, name: str, default: str = "") -> str:
    return attribute_at(levels.get(depth, EMPTY_ELEMENT), name, default=default)
