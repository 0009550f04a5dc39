"""The two tools, and the way from a name in a query to a table that is ready for it."""

import hashlib
import json
import os
import re
import shutil
import threading
import time
import weakref
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import Any, Literal, get_args
from unicodedata import normalize

from .. import workers
from ..files.errors import explain_file_errors
from ..files.tools import Files
from ..saving import code_version
from ..traits import examples_of, traits
from . import limits
from .description import describe_result, describe_tables, in_brief
from .limits import LOADING, MOST_TABLES, QUERYING, SUFFIXES, WORKBOOKS
from .names import choices_in, listed, literal, mentions, quoted, tables_in, tokens

Json = dict[str, Any]
Chart = Literal["bar", "line", "scatter", "histogram"]
Place = tuple[str, Path, str]  # a file's name, the file, and a sheet if one was named
WITH_SHEET = re.compile(rf"(.+?(?:{'|'.join(map(re.escape, WORKBOOKS))}))[/#:!.]+(.+)", re.I)
READ_ONLY = {"private": True, "repeatable": True, "checkable": True, "receive": "receive"}
MOST_CACHED = 400


class Tables:
    """SQL over the tables among `files`. Each is read once, and kept in `cache`."""

    def __init__(self, files: Files, cache: Path | None = None) -> None:
        self.files, self.cache = files, cache
        self._sheet_names: dict[tuple[Path, tuple[int, ...]], list[str]] = {}

    @traits(**READ_ONLY, describe=describe_tables, examples=examples_of("describe_table"))
    def describe_table(
        self, path: str, read_as: str = "", *, stop: threading.Event | None = None
    ) -> dict[str, Any]:
        """List a data file's tables, columns, types, ranges and first rows, before you query it."""
        if not (place := self._find(path, stop)):
            raise ValueError(self._no_table(path))
        name, file, sheet = place
        sheets, tables = [sheet] if sheet else self._sheets_of(file, stop) or [""], []
        for each in sheets[:MOST_TABLES]:
            try:
                table = self._load((name, file, each), choices_in(read_as), stop)
                tables.append(workers.run(QUERYING, "describe", {"table": table}, stop=stop))
            except ValueError as refusal:
                if len(sheets) == 1 or " cannot be read: " not in str(refusal):
                    raise
                empty: Json = {"row_count": 0, "notes": [str(refusal)], "columns": [], "rows": []}
                tables.append({"name": f"{name}/{each}"} | empty)
        return {"path": name, **({"sheets": sheets} if any(sheets) else {}), "tables": tables}

    @traits(**READ_ONLY, describe=describe_result, download="download", examples=examples_of("query_tables"))
    def query_tables(
        self, sql: str, chart: Chart | None = None, read_as: str = "", *, stop: threading.Event | None = None
    ) -> dict[str, Any]:
        """Total, filter, rank, join or chart the user's CSV, Excel, JSON Lines or Parquet files with SQL.

        Tell the user of `notes` that bear on the answer.

        Args:
            sql: One DuckDB SELECT, such as SELECT Region, sum("Net pay") AS Pay FROM 'a.csv' GROUP BY 1.
                A sheet is 'b.xlsx/Sheet2'.
            chart: Draws the rows. Select x, an optional series label, then numbers.
            read_as: Only as a message offers, such as Date=day_first. Ask the user if unsure.
        """
        if chart and chart not in get_args(Chart):
            raise ValueError(f"The chart must be one of: {', '.join(get_args(Chart))}.")
        job = self._prepare(sql, read_as, stop)
        result = workers.run(QUERYING, "query", job | {"chart": chart}, stop=stop)
        result["_display"]["sql"] = sql
        return {"tables": [table["name"] for table in job["tables"]], **result}

    def download(self, arguments: dict[str, Any], format: str) -> bytes:
        """The whole result of a call of `query_tables`, from the files as they are now."""
        if format not in ("csv", "xlsx"):
            raise ValueError("A result downloads as csv or xlsx.")
        job = self._prepare(str(arguments.get("sql")), str(arguments.get("read_as") or ""), None)
        with self._scratch() as scratch:
            workers.run(QUERYING, "export", job | {"format": format, "file": f"{scratch}/result"})
            return Path(scratch, "result").read_bytes()

    def receive(self, file: Path) -> dict[str, str] | None:
        """What the model is told of an attached table."""
        name = next((name for name, each in self._listing() if each == file.resolve()), None)
        if not name or file.suffix.lower() in (".txt", ".json"):  # these are seldom tables
            return None
        try:
            return {"note": in_brief(self.describe_table(name)["tables"])}
        except ValueError as refusal:
            return {"note": str(refusal)}

    def _prepare(self, sql: str, read_as: str, stop: threading.Event | None) -> Json:
        """Load each table that a query names, and point the query at its view."""
        if len(sql) + len(read_as) > limits.LONGEST_SQL:
            raise ValueError(f"The query is over the limit of {limits.LONGEST_SQL:,} characters.")
        sql = sql[: max((token.end() for token in tokens(sql) if token[0] != ";"), default=0)]
        named, choices = list(mentions(sql)), choices_in(read_as)
        if len({mention.name for mention in named}) > 2 * MOST_TABLES:
            raise ValueError(f"A query may name up to {2 * MOST_TABLES} tables.")
        tables: dict[Place, Json] = {}
        for name, start, end in reversed(named):
            if not (place := self._find(name, stop)):
                if sql[start] == "'":
                    raise ValueError(self._no_table(name))
                continue
            table = tables[place] = tables.get(place) or self._load(place, choices, stop) | {"views": []}
            if "." not in name:  # left as it is, so that a name from a WITH clause would come first
                table["views"].append(["main", quoted(name)])
                sql = f"{sql[:start]} {quoted(name)}{sql[end:]}"
            else:  # as in DuckDB, 'sales.csv' goes by sales elsewhere in the query, unless spelled out
                view = quoted(name if f'{name}".' in sql else place[2] or place[1].stem)
                table["views"].append([f"t{start}", view])
                sql = f"{sql[:start]} t{start}.{view}{sql[end:]}"
        known = {
            f"column {column['name'].lower()}" for table in tables.values() for column in table["columns"]
        }
        for key in choices:
            if key.startswith("column ") and not any(key.endswith(f".{k[7:]}") or key == k for k in known):
                raise ValueError(
                    f"read_as names no {key}. There are: {listed(sorted(k[7:] for k in known), 60)}."
                )
        available = (
            [] if tables and all("." in m.name for m in named) else [name for name, _ in self._listing()]
        )
        return {"sql": sql, "tables": list(tables.values())[::-1], "available": available[:500]}

    def _listing(self) -> list[tuple[str, Path]]:
        return [
            (name, file) for name, file in self.files.folders.listing() if file.suffix.lower() in SUFFIXES
        ]

    def _no_table(self, name: str) -> str:
        return f"There is no table {name[:200]}. {tables_in([name for name, _ in self._listing()])}"

    def _find(self, written: str, stop: threading.Event | None) -> Place | None:
        """A path; or a file's name in any case and without its ending; either with a sheet; or a sheet."""
        path, sheet = found.groups() if (found := WITH_SHEET.fullmatch(written)) else (written, "")
        with explain_file_errors(path, "read"):
            name, file = self.files.folders.find(path)
        if file and file.is_file() and file.suffix.lower() in SUFFIXES:
            return name, file, sheet
        listing = self._listing()
        books = [(name, file) for name, file in listing if file.suffix.lower() in WORKBOOKS][:MOST_TABLES]
        places = [
            (name, file, sheet)
            for name, file in listing
            if slug(path) in map(slug, (name, file.name, file.stem, name.removesuffix(file.suffix)))
        ]
        places = [place for place in places if place[1].suffix != ".txt"] or places
        places = places or [
            (name, file, each)
            for name, file in books
            for each in self._sheets_of(file, stop)
            if slug(written) in (slug(each), slug(f"{file.stem} {each}"))
        ]
        if len(places) > 1:
            names = [literal(f"{name}/{sheet}".rstrip("/")) for name, _, sheet in places]
            raise ValueError(f"{written} could be {listed(names)}. Write the one that you mean.")
        return places[0] if places else None

    def _load(self, place: Place, choices: dict[str, str], stop: threading.Event | None) -> Json:
        name, file, wanted = place
        sheets = self._sheets_of(file, stop)
        fitting = [s for s in sheets if s == wanted] or [
            s for s in sheets if not wanted or slug(s) == slug(wanted)
        ]
        if wanted and not fitting:
            raise ValueError(f"{name} has no sheet {wanted}. Its sheets are: {listed(sheets, 50)}.")
        sheet = fitting[0] if fitting else ""
        name += f"/{sheet}" * (len(sheets) > 1)
        job = {"file": str(file), "name": name, "sheet": sheet, "choices": choices}
        facts = job, version_of(file), code_version(Path(__file__).parent)
        key = hashlib.sha256(repr(facts).encode()).hexdigest()[:32]
        parquet, account = self._folder / f"{key}.parquet", self._folder / f"{key}.json"
        others = [f"This is the first sheet. The others are: {listed(sheets[1:], 12)}."] * (not wanted)
        others = others if len(sheets) > 1 else []
        if not (parquet.exists() and account.exists()):
            with self._scratch() as scratch:
                try:
                    workers.run(
                        LOADING,
                        "load",
                        job | {"scratch": scratch, "target": str(self._folder / key)},
                        stop=stop,
                    )
                except ValueError as refusal:
                    raise ValueError(" ".join([str(refusal), *others])) from None
        for used in (parquet, account):
            os.utime(used)
        table = json.loads(account.read_text())
        return {
            "name": name,
            "parquet": str(parquet),
            "columns": table["columns"],
            "notes": others + table["notes"],
        }

    def _sheets_of(self, file: Path, stop: threading.Event | None) -> list[str]:
        if file.suffix.lower() not in WORKBOOKS:
            return []
        key = (file, version_of(file))
        if key not in self._sheet_names:
            self._sheet_names[key] = workers.run(LOADING, "sheets", {"file": str(file)}, stop=stop)
        return self._sheet_names[key]

    @cached_property
    def _folder(self) -> Path:
        if self.cache:
            return Path(self.cache).resolve()
        folder = mkdtemp(prefix="glassloop-tables-")
        weakref.finalize(self, shutil.rmtree, folder, ignore_errors=True)
        return Path(folder).resolve()

    @contextmanager
    def _scratch(self) -> Iterator[str]:
        """Room for one job, made by dropping the tables that were used longest ago."""
        self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with suppress(OSError):  # another call may be tidying too
            size, kept = 0, sorted(self._folder.glob("?" * 32 + ".*"), key=os.path.getmtime, reverse=True)
            for count, file in enumerate(kept):
                size += file.stat().st_size
                in_use = time.time() - file.stat().st_mtime < 60
                if (size > limits.LARGEST_CACHE or count >= MOST_CACHED) and not in_use:
                    file.unlink()
            for left in self._folder.glob("scratch*"):  # by a process that was killed
                if time.time() - left.stat().st_mtime > 24 * 3600:
                    shutil.rmtree(left)
        with TemporaryDirectory(prefix="scratch", dir=self._folder, ignore_cleanup_errors=True) as scratch:
            yield scratch


def slug(name: str) -> str:
    return re.sub(r"[\W_]+", "_", normalize("NFC", name)).strip("_").lower()


def version_of(file: Path) -> tuple[int, ...]:
    with explain_file_errors(file.name, "read"), file.open("rb"):
        facts = file.stat()
    limit = limits.LARGEST_HELD if file.suffix.lower() in WORKBOOKS else limits.LARGEST_FILE
    if facts.st_size > limit:
        raise ValueError(f"{file.name} is over the limit of {limit // 10**6:,} MB. Split it.")
    return facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns, facts.st_ino
