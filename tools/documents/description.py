"""Describing the results of reading, searching and comparing: what people see, and what receipts may cite.

`docs/tools.md` explains the fields of a description.
"""

import re
from collections import Counter
from typing import Any

from ..advice import without_advice
from .wording import pluralize

Json = dict[str, Any]

# At least 30 characters, so that a short heading stays with the sentence after it.
SENTENCE_PATTERN = re.compile(r".{30,}?[.!?]\s|.+", re.DOTALL)
BRIEF_SENTENCES = 2
MAX_BRIEF_SENTENCE_CHARS = 600
STEM_CHARS = 5


def describe_reading(reading: Json) -> Json:
    name, text = reading["path"], reading["text"]
    lines = f"lines {reading['start_line']:,} to {reading['end_line']:,} of {reading['total_lines']:,}"
    size = {key: reading[key] for key in ("holds", "total_lines") if key in reading}
    return {
        "blocks": [
            *quiet_blocks(name, reading.get("holds"), lines, without_advice(reading.get("note", ""))),
            {"type": "text", "text": text},
            *picture_blocks(reading, name),
        ],
        "sources": [*section_sources(reading, name), {"name": f"the size of {name}", "text": size}],
        "brief": text or "The file is empty.",
    }


def describe_search(found: Json) -> Json:
    sources = [passage_source(passage["path"], passage) for passage in found["passages"]]
    blocks = [{"type": "text", "title": source["name"], "text": source["text"]} for source in sources]
    summary = f"{pluralize(len(sources), 'passage')} from {found['searched']}"
    brief = best_sentences(found.get("query", ""), sources)
    return {
        "blocks": blocks + quiet_blocks(summary, without_advice(found.get("note", ""))),
        "sources": sources,
        "searched": found.get("_display", {}).get("searched", []),
        "brief": brief or f"Nothing was found. {found.get('note', '')} {found.get('advice', '')}".strip(),
    }


def describe_comparison(comparison: Json) -> Json:
    old_path, new_path, total = comparison["old_path"], comparison["new_path"], comparison["total_changes"]
    summary = f"{pluralize(total, 'change')} from {old_path} to {new_path}"
    sources, rows = [], []
    brief = [summary]
    for change in comparison["changes"]:
        sources += [passage_source(old_path, passage) for passage in change["old"]]
        sources += [passage_source(new_path, passage) for passage in change["new"]]
        old_pages, new_pages = list_pages(change["old"]), list_pages(change["new"])
        if change.get("moved"):
            rows.append([old_pages, f"Moved: {change['removed']}", new_pages, f"Moved: {change['added']}"])
            brief.append(f'Page {new_pages}: "{change["added"]}" moved here from page {old_pages}')
        else:
            rows.append([old_pages, change["removed"], new_pages, change["added"]])
            brief.append(f'Page {new_pages}: "{change["removed"]}" became "{change["added"]}"')
    blocks = []
    if rows:
        blocks.append(
            {"type": "table", "columns": ["Old page", "Removed", "New page", "Added"], "rows": rows}
        )
    return {
        "blocks": blocks + quiet_blocks(summary, without_advice(comparison.get("note", ""))),
        "sources": [*sources, {"name": "the comparison", "text": {"total_changes": total}}],
        "brief": "\n".join(brief),
    }


def quiet_blocks(*remarks: str | None) -> list[Json]:
    """One line of small print for the remarks, or no block if there are none."""
    text = " · ".join(remark for remark in remarks if remark)
    return [{"type": "text", "text": text, "quiet": True}] if text else []


def picture_blocks(reading: Json, name: str) -> list[Json]:
    """A block for each picture or scanned page, marked to go to the model."""
    blocks = []
    for picture in reading.get("_display", {}).get("pictures", []):
        title = f"{name}, page {picture['page']}"
        blocks.append(
            {"type": "image", "title": title, "alt": title, "image": picture["image"], "for_model": True}
        )
    return blocks


def section_sources(reading: Json, name: str) -> list[Json]:
    """A source for each page or section. A text file, or a result that a person edited, is one source."""
    display = reading.get("_display")
    if not display:
        source = make_source(name, {}, reading["text"], "page")
        if "holds" not in reading and reading.get("total_lines"):
            first, last, total = reading["start_line"], reading["end_line"], reading["total_lines"]
            source["extent"] = {"unit": "line", "first": first, "last": last, "total": total}
        return [source]
    sources = []
    for section in display["parts"]:
        pointer = {"$at": ["output", "text"], "span": section["span"]}  # so that the text is stored once
        sources.append(make_source(name, section, pointer, display["unit"]) | {"extent": section["extent"]})
    return sources


def passage_source(name: str, passage: Json) -> Json:
    unit = "page"
    if "slide" in passage:
        unit = "slide"
    elif "sheet" in passage:
        unit = "sheet"
    return make_source(name, passage, passage["text"], unit)


def make_source(path: str, place: Json, text: Any, unit: str) -> Json:
    """A source with a name such as "report.pdf, page 3", "a.xlsx, sheet Costs" or "a.docx, Fees › Late"."""
    page = place.get("page")
    if not page:
        name = path
    elif isinstance(page, int) or unit == "sheet":
        name = f"{path}, {unit} {page}"
    else:
        name = f"{path}, {place.get('title') or page}"
    source = {"name": name, "path": path, "page": page, "printed": place.get("printed", ""), "text": text}
    return source | {key: place[key] for key in ("title", "recognised", "doubtful") if key in place}


def list_pages(passages: list[Json]) -> str:
    return ", ".join(name_place(passage) for passage in passages)


def name_place(passage: Json) -> str:
    """The number of its page or slide, or else its sheet or its headings."""
    page = passage["page"]
    return str(page) if isinstance(page, int) else str(passage.get("title") or page)


def best_sentences(query: str, sources: list[Json]) -> str:
    """The sentences most like the query. Given a whole passage, a small model answers from its start."""
    source_names = {}
    for source in sources:
        for sentence in SENTENCE_PATTERN.findall(source["text"]):
            source_names[sentence] = source["name"]
    shared_stems = {sentence: word_stems(sentence) & word_stems(query) for sentence in source_names}
    sentences_with_stem = Counter(stem for stems in shared_stems.values() for stem in stems)

    def score(sentence: str) -> float:
        # A word that few sentences have counts for more.
        return sum(1 / sentences_with_stem[stem] for stem in shared_stems[sentence])

    lines = []
    for sentence in sorted(source_names, key=score, reverse=True)[:BRIEF_SENTENCES]:
        text = " ".join(sentence.split())[:MAX_BRIEF_SENTENCE_CHARS]
        lines.append(f"[{source_names[sentence]}] {text}")
    return "\n".join(lines)


def word_stems(text: str) -> set[str]:
    return {word[:STEM_CHARS] for word in re.findall(r"\w{3,}", text.casefold())}
