"""What people and receipts are told of a reading, a search and a comparison."""

import re
from collections import Counter
from typing import Any

from .wording import pluralize

Json = dict[str, Any]
SENTENCE = re.compile(r".{30,}?[.!?]\s|.+", re.DOTALL)  # a short heading stays with what follows it


def source(name: str, place: Json, text: Any, unit: str = "page") -> Json:
    page = place.get("page")
    where = (
        f", {unit} {page}"
        if isinstance(page, int) or (page and unit == "sheet")
        else f", {page}" * bool(page)
    )
    return {
        "name": name + where,
        "path": name,
        "page": page,
        "printed": place.get("printed", ""),
        "text": text,
    }


def passage_source(name: str, passage: Json) -> Json:
    return source(
        name, passage, passage["text"], next((u for u in ("slide", "sheet") if u in passage), "page")
    )


def aside(*remarks: str | None) -> list[Json]:
    text = " · ".join(filter(None, remarks))
    return [{"type": "text", "text": text, "quiet": True}] if text else []


def parts_of(result: Json, name: str) -> tuple[list[Json], list[Json]]:
    """A block for each picture, and a source for each part. An edited result has lost its parts."""
    if not (shown := result.get("_display")):
        return [], [source(name, {}, result["text"])]
    images = [
        {
            "type": "image",
            "title": (title := f"{name}, page {each['page']}"),
            "alt": title,
            "image": each["image"],
            "for_model": True,
        }
        for each in shown["pictures"]
    ]
    sources = [
        source(name, part, {"$at": ["output", "text"], "span": part["span"]}, shown["unit"])
        for part in shown["parts"]
    ]
    return images, sources


def describe_reading(reading: Json) -> Json:
    name, text = reading["path"], reading["text"]
    images, sources = parts_of(reading, name)
    lines = f"lines {reading['start_line']:,} to {reading['end_line']:,} of {reading['total_lines']:,}"
    size = {key: reading[key] for key in ("holds", "total_lines") if key in reading}
    return {
        "blocks": [
            *aside(name, reading.get("holds"), lines, reading.get("note")),
            {"type": "text", "text": text},
            *images,
        ],
        "sources": [*sources, {"name": f"the size of {name}", "text": size}],
        "brief": text or "The file is empty.",
    }


def describe_search(found: Json) -> Json:
    sources = [passage_source(passage["path"], passage) for passage in found["passages"]]
    blocks = [{"type": "text", "title": each["name"], "text": each["text"]} for each in sources]
    summary = f"{pluralize(len(sources), 'passage')} from {found['searched']}"
    return {
        "blocks": blocks + aside(summary, found.get("note")),
        "sources": sources,
        "brief": gist(found.get("query", ""), sources) or f"Nothing was found. {found.get('note', '')}",
    }


def gist(query: str, sources: list[Json]) -> str:
    """The two sentences most like the query. Given a whole passage, a small model answers from its start."""

    def stems(text: str) -> set[str]:
        return {word[:5] for word in re.findall(r"\w{3,}", text.casefold())}

    names = {said: each["name"] for each in sources for said in SENTENCE.findall(each["text"])}
    shared = {said: stems(said) & stems(query) for said in names}
    uses = Counter(stem for each in shared.values() for stem in each)
    best = sorted(names, key=lambda said: -sum(1 / uses[stem] for stem in shared[said]))[:2]
    return "\n".join(f"[{names[said]}] {' '.join(said.split())[:600]}" for said in best)


def describe_comparison(found: Json) -> Json:
    sources, rows = [], []
    for change in found["changes"]:
        sources += [
            passage_source(found[f"{side}_path"], each) for side in ("old", "new") for each in change[side]
        ]
        old, new = (", ".join(str(each["page"]) for each in change[side]) for side in ("old", "new"))
        rows.append([old, change["removed"], new, change["added"]])
    summary = f"{pluralize(found['total_changes'], 'change')} from {found['old_path']} to {found['new_path']}"
    table = {"type": "table", "columns": ["Old page", "Removed", "New page", "Added"], "rows": rows}
    return {
        "blocks": [table] * bool(rows) + aside(summary, found.get("note")),
        "sources": [*sources, {"name": "the comparison", "text": {"total_changes": found["total_changes"]}}],
        "brief": "\n".join(
            [summary, *(f'Page {new}: "{removed}" became "{added}"' for _, removed, new, added in rows)]
        ),
    }
