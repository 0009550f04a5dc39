"""Labels the rows of a statement, so that a filter or a join on a label means exactly one row."""

from collections import Counter
from dataclasses import dataclass

from ..loading.total_labels import LIKELY_TOTAL_PATTERN
from .figures import without_footnote_marks

NO_LABEL = "(no label)"
ORDINAL_ENDINGS = {1: "st", 2: "nd", 3: "rd"}


@dataclass
class RowLabel:
    text: str  # as it is printed, without footnote marks
    subheading: str  # the nearest above it, unless a total stands between them
    is_subheading: bool

    @property
    def is_total(self) -> bool:
        """A total often has no label, or repeats its subheading."""
        if self.is_subheading:
            return False
        text = self.text.casefold()
        if text.startswith(("opening", "beginning")):  # the pattern takes any balance for a total
            return False
        return not text or text == self.subheading.casefold() or bool(LIKELY_TOTAL_PATTERN.search(text))


def read_labels(texts: list[str], rows: list[list[str]]) -> list[RowLabel]:
    """`rows` has the cells beside each label. A row with none is a subheading, and one with dashes is not."""
    labels = []
    subheading = ""
    for text, cells in zip(texts, rows, strict=True):
        text = without_footnote_marks(text)
        if not any(cells):
            subheading = text.rstrip(": ")
        label = RowLabel(text, subheading, is_subheading=not any(cells))
        labels.append(label)
        if label.is_total:
            subheading = ""
    return labels


def distinct_names(labels: list[RowLabel]) -> list[str]:
    """A label that is repeated gets its subheading before it and, if that is not enough, its number after."""
    rows = {index: label for index, label in enumerate(labels) if not label.is_subheading}
    text_counts = Counter(label.text.casefold() for label in rows.values())
    names = [label.text for label in labels]
    for index, label in rows.items():
        names[index] = label.text or NO_LABEL
        if label.subheading and (text_counts[label.text.casefold()] > 1 or not label.text):
            names[index] = f"{label.subheading}: {names[index]}"

    name_counts = Counter(names[index].casefold() for index in rows)
    seen: Counter[str] = Counter()
    for index in rows:
        name = names[index].casefold()
        seen[name] += 1
        if name_counts[name] > 1:
            names[index] += f" ({ordinal(seen[name])})"
    return names


def ordinal(number: int) -> str:
    ending = "th" if number % 100 in (11, 12, 13) else ORDINAL_ENDINGS.get(number % 10, "th")
    return f"{number}{ending}"
