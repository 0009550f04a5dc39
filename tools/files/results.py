"""The result of `search_files`, and the descriptions of that and of what `write_file` did."""

from typing import Any

from ..advice import note_blocks

Json = dict[str, Any]

MAX_LISTED_FILES = 500
LIST_ALL_ADVICE = 'The pattern "*" alone lists them all.'


def summarize_listing(entries: list[Json], contains: str | None) -> Json:
    """Totals over the files that match, and then the first of those files."""
    found = [entry for entry in entries if entry.get("matching_lines")] if contains else entries
    result: Json = {
        "total_files": len(found),
        "total_lines": sum(entry.get("lines", 0) for entry in found),
        "total_bytes": sum(entry.get("bytes", 0) for entry in found),
    }
    if contains:
        result["total_matching_lines"] = sum(entry["matching_lines"] for entry in found)

    unreadable = [entry["path"] for entry in entries if "unreadable" in entry]
    notes = []
    if not found:
        notes.append(f"No file matches. {LIST_ALL_ADVICE}")
    if unreadable:
        notes.append(f"Could not read the text of {len(unreadable):,} file(s), such as {unreadable[0]}.")
    if scans := [entry for entry in entries if "pages_not_searched" in entry]:
        example = f"{scans[0]['path']}, pages {scans[0]['pages_not_searched']}"
        notes.append(
            f"Pages that are pictures were not searched in {len(scans):,} file(s), such as {example}."
        )
    if len(found) > MAX_LISTED_FILES:
        notes.append(f"The first {MAX_LISTED_FILES} files are listed; the totals count all.")
    if notes:
        result["note"] = " ".join(notes)
    return result | {"files": found[:MAX_LISTED_FILES]}


def note_deleted_files(result: Json, names: list[str]) -> Json:
    """Say which of the conversation's files were left out, so that finding nothing is not misread."""
    if not names:
        return result
    note = f"Left out, because they were deleted or replaced: {', '.join(names)}."
    return result | {"note": f"{note} {result.get('note', '')}".strip()}


def describe_listing(listing: Json) -> Json:
    """A table of the files, another of their matching lines, and the totals."""
    files, matches = [], []
    for entry in listing["files"]:
        files.append({name: value for name, value in entry.items() if name != "matches"})
        matches += [{"path": entry["path"]} | match for match in entry.get("matches", [])]
    blocks = [table_block(title, rows) for title, rows in [("Files", files), ("Lines", matches)] if rows]
    if files:
        totals = {name: value for name, value in listing.items() if name.startswith("total_")}
        blocks.append({"type": "fields", "fields": totals})
    return {"blocks": blocks + note_blocks(listing.get("note", "").replace(LIST_ALL_ADVICE, ""))}


def table_block(title: str, records: list[Json]) -> Json:
    columns = list(dict.fromkeys(name for record in records for name in record))
    rows = [[record.get(name, "") for name in columns] for record in records]
    return {"type": "table", "title": title, "columns": columns, "rows": rows}


def describe_writing(result: Json) -> Json:
    file = {"type": "file", "title": "Wrote", "name": result["written"]}
    return {"blocks": [file, {"type": "fields", "fields": result}]}
