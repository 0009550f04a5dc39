"""Running headers, footers and page numbers. They are told from the body by comparing nearby pages.

Pages are compared by their plain text, so that one page can be laid out without its neighbours.
"""

import re
from dataclasses import dataclass, field
from itertools import pairwise

from .figures import SCALE_PATTERN
from .geometry import Box
from .lines import TextLine, group_by_baseline
from .phrases import SMALLER_SIZE_RATIO, Phrase
from .symbols import UNKNOWN_PATTERN

MAX_MARGIN_LINES = 3
MAX_MARGIN_PHRASES = 4
MAX_MARGIN_WORDS = 15  # in one phrase
MARGIN_SHARE = 0.12  # of the page's height
EDGE_SHARE = 0.04
MIN_GAP_TO_BODY_EMS = 0.8
MAX_DRIFT = 3
NUMBER_PATTERN = re.compile(r"(\d+)")
WHOLE_NUMBER_PATTERN = re.compile(r"(?<![\w.,/])(?<!\d-)\d{1,4}(?![\d.,)/]|-\d)")  # not "3." or "3-1"
# A line that is only a page number: "12", "- 12 -", "A-8", "iv" or "Page 3 of 15".
ONLY_PAGE_NUMBER_PATTERN = re.compile(
    r"[-–\s]*(page )?([A-Z] ?[-–] ?)?(\d{1,4}|[ivx]{1,5})( ?(of|/) ?\d+)?[-–\s]*", re.IGNORECASE
)
# "A - 3", "F-12" or "II-4", but not the end of "Form 10-K - 3".
PREFIXED_NUMBER_PATTERN = re.compile(r"(?<!\S)(?P<prefix>[A-Z]|[IVX]{2,4}) ?[-–‑] ?(?P<number>\d{1,4})\b")
# A number that follows "page", or that begins or ends a phrase.
PAGE_NUMBER_PATTERN = re.compile(
    r"(?i)\bpage (\d{1,4})\b|^\W*([1-9]\d{0,3})(?![.,)\w])|(?<![\w.,/])([1-9]\d{0,3})\W*$"
)


@dataclass
class PageEdges:
    """The first and last lines of a page, each list from the page's edge inwards."""

    page: Box
    top: list[TextLine]
    bottom: list[TextLine]


@dataclass(slots=True)
class PlainLine:
    text: str
    baseline: float


@dataclass
class PlainEdges:
    """The same as `PageEdges`, from a page's plain text."""

    top: list[PlainLine] = field(default_factory=list)
    bottom: list[PlainLine] = field(default_factory=list)


@dataclass
class Margins:
    header: list[TextLine]
    footer: list[TextLine]
    page_number: str  # as it is printed, such as "12" or "A-3". Empty if the page has none.


def find_edges(phrases: list[Phrase], page: Box) -> PageEdges:
    lines = group_by_baseline(phrases)
    count = MAX_MARGIN_LINES + 2  # the lines after a margin show how far it is from the body
    return PageEdges(page, lines[:count], lines[::-1][:count])


def find_plain_edges(lines: list[PlainLine]) -> PlainEdges:
    """`lines` are in the order of drawing, in which one line of the page may come in several pieces."""
    rows: list[list[PlainLine]] = []
    for line in sorted(lines, key=lambda line: line.baseline):
        if rows and line.baseline - rows[-1][0].baseline < MAX_DRIFT:
            rows[-1].append(line)
        else:
            rows.append([line])
    top, bottom = rows[:MAX_MARGIN_LINES], rows[::-1][:MAX_MARGIN_LINES]
    return PlainEdges([join_pieces(row) for row in top], [join_pieces(row) for row in bottom])


def join_pieces(pieces: list[PlainLine]) -> PlainLine:
    text = UNKNOWN_PATTERN.sub(" ", " ".join(piece.text for piece in pieces))
    return PlainLine(" ".join(text.split()), pieces[0].baseline)


def find_margins(edges: PageEdges, nearby: dict[int, PlainEdges]) -> Margins:
    """`nearby` holds pages by their distance from this one: -1 for the page before, and 0 for itself."""
    header = running_lines(edges.top, edges.page, {n: page.top for n, page in nearby.items()})
    footer = running_lines(edges.bottom, edges.page, {n: page.bottom for n, page in nearby.items()})
    footer = [line for line in reversed(footer) if line not in header]
    return Margins(header, footer, printed_number(edges, nearby))


def running_lines(lines: list[TextLine], page: Box, nearby: dict[int, list[PlainLine]]) -> list[TextLine]:
    count = 0
    for index, line in enumerate(lines[:MAX_MARGIN_LINES]):
        if not is_running(line, page, nearby):
            break
        if is_set_apart(lines[index:], page) or ONLY_PAGE_NUMBER_PATTERN.fullmatch(line.text):
            count = index + 1
    return lines[:count]


def is_running(line: TextLine, page: Box, nearby: dict[int, list[PlainLine]]) -> bool:
    is_in_margin = distance_from_edge(line, page) < MARGIN_SHARE
    is_page_number = bool(ONLY_PAGE_NUMBER_PATTERN.fullmatch(line.text))
    if is_page_number and "page" in line.text.lower():
        return True
    if is_page_number and is_in_margin and abs(line.center_x - page.center_x) < line.size * 2:
        return True
    is_sentence = any(len(phrase.words) > MAX_MARGIN_WORDS for phrase in line.phrases)
    if is_sentence or len(line.phrases) > MAX_MARGIN_PHRASES:
        return False
    # A statement that runs over several pages repeats its scale, which its table needs on each.
    if SCALE_PATTERN.search(line.text):
        return False
    own = next((plain for plain in nearby[0] if abs(plain.baseline - line.baseline) < MAX_DRIFT), None)
    if own is None:
        return False
    for distance, others in nearby.items():
        for other in others:
            if distance == 0 or not repeats(own.text, other.text, distance):
                continue
            # A page that was printed from the web has its number wherever its text ends.
            if is_page_number and own.text != other.text:
                return True
            if is_in_margin and abs(own.baseline - other.baseline) < MAX_DRIFT:
                return True
    return False


def distance_from_edge(line: TextLine, page: Box) -> float:
    """From the top or the bottom, as a share of the page's height."""
    return min(line.center_y - page.top, page.bottom - line.center_y) / max(page.height, 1)


def repeats(text: str, other: str, distance: int) -> bool:
    """Whether two texts are the same, but for numbers that go up with the page."""
    parts, other_parts = NUMBER_PATTERN.split(text), NUMBER_PATTERN.split(other)
    # Plain text has its spaces in different places from page to page.
    if [part.replace(" ", "") for part in parts[::2]] != [part.replace(" ", "") for part in other_parts[::2]]:
        return False
    numbers = zip(parts[1::2], other_parts[1::2], strict=True)
    return all(
        one == two or (len(one + two) < 10 and int(two) - int(one) == distance) for one, two in numbers
    )


def is_set_apart(lines: list[TextLine], page: Box) -> bool:
    """Whether the first line stands out from the next by its distance or, at the very edge, by its size."""
    gaps = [max(one.top - other.bottom, other.top - one.bottom) for one, other in pairwise(lines)]
    if not gaps:
        return False
    # A browser prints its header and footer in small type, with no room between them and the body.
    if distance_from_edge(lines[0], page) < EDGE_SHARE and lines[0].size < lines[1].size * SMALLER_SIZE_RATIO:
        return True
    # A table's headings may be repeated on each page, but they keep the spacing of its rows.
    is_table_row = (
        len(lines[0].phrases) > 1 and len(lines[1].phrases) > 1 and gaps[0] < min(gaps[1:], default=0) * 2
    )
    return gaps[0] > lines[0].size * MIN_GAP_TO_BODY_EMS and not is_table_row


def printed_number(edges: PageEdges, nearby: dict[int, PlainEdges]) -> str:
    """The number at the page's edge from which the most nearby pages count on, if any do."""
    others = {distance: plain_edge_numbers(page) for distance, page in nearby.items() if distance != 0}
    best, most_votes = None, 0
    for number in sorted(edge_numbers(edges)):
        votes = sum(number + distance in numbers for distance, numbers in others.items())
        if votes > most_votes:
            best, most_votes = number, votes
    return "" if best is None else with_prefix(best, edges)


def with_prefix(number: int, edges: PageEdges) -> str:
    """An appendix counts its pages anew, so its page "A - 3" is not the document's page 3."""
    for line in edges.top[:2] + edges.bottom[:2]:
        for match in PREFIXED_NUMBER_PATTERN.finditer(line.text):
            if int(match["number"]) == number:
                return f"{match['prefix']}-{number}"
    return str(number)


def plain_edge_numbers(edges: PlainEdges) -> set[int]:
    """Plain text does not show where phrases end, so a number also counts if it is a word of a short line."""
    numbers = set()
    for line in edges.top[:2] + edges.bottom[:2]:
        numbers |= page_numbers_in(line.text)
        figures = WHOLE_NUMBER_PATTERN.findall(line.text)
        if len(line.text.split()) <= MAX_MARGIN_WORDS and len(figures) <= MAX_MARGIN_PHRASES:
            numbers.update(map(int, figures))
    return numbers


def edge_numbers(edges: PageEdges) -> set[int]:
    numbers = set()
    for line in edges.top[:2] + edges.bottom[:2]:
        if len(line.phrases) <= MAX_MARGIN_PHRASES:
            for phrase in line.phrases:
                numbers |= page_numbers_in(phrase.text)
    return numbers


def page_numbers_in(text: str) -> set[int]:
    return {int("".join(groups)) for groups in PAGE_NUMBER_PATTERN.findall(text)}
