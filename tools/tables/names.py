"""The tables that a query names, and the choices that come with it."""

import glob
import re
from collections.abc import Iterator
from typing import NamedTuple

PART = r"""(?:'(?:[^']|'')*'|"(?:[^"]|"")*"|`[^`]*`|\w+)"""
TOKEN = re.compile(rf"--[^\n]*|/\*.*?\*/|\$\$.*?\$\$|{PART}(?:\.{PART})*|\S", re.S)
BEFORE_A_TABLE = {"from", "join", "pivot", "unpivot", "describe", "summarize", "table"}
AFTER_THE_TABLES = {"select", "where", "group", "order", "having", "window", "qualify", "with", "values"}
CHOICES = "day_first|month_first|decimal_point|decimal_comma|number|date|text"
CHOICE = re.compile(
    rf"\s*(?:(header|totals|encoding)\s*=\s*([\w-]+)|(?:(.+?)\s*=\s*)??({CHOICES}))\s*(?:[;,]|$)", re.I
)


class Mention(NamedTuple):
    name: str
    start: int
    end: int


def tokens(sql: str) -> list[re.Match[str]]:
    return [token for token in TOKEN.finditer(sql) if not token[0].startswith(("--", "/*"))]


def parts(token: str) -> list[str]:
    return [p[1:-1].replace(p[0] * 2, p[0]) if p[0] in "'\"`" else p for p in re.findall(PART, token)]


def mentions(sql: str) -> Iterator[Mention]:
    """DuckDB's own parser will not list the tables of a PIVOT, nor of a join whose columns it cannot see."""
    found = tokens(sql)
    words = ["(", *(token[0].lower() for token in found), ")"]
    clauses, expected = ["select"], False  # the clause that is open at each depth of brackets
    defining: dict[int, list[str]] = {}
    defined: list[list[str]] = []  # by a WITH clause, which within itself may still name the file
    for token, before, word, after in zip(found, words, words[1:], words[2:], strict=False):
        if word == "(":
            clauses.append("from" if expected else "")
        elif word == ")":
            clauses, expected = clauses[:-1] or [""], False
            defined += [defining.pop(len(clauses))] if len(clauses) in defining else []
        elif word in BEFORE_A_TABLE:  # but not as in extract(year FROM day), or IS DISTINCT FROM
            expected = before != "distinct" and (bool(clauses[-1]) or before == "(")
            clauses[-1] = "from" if expected else clauses[-1]
        elif word in AFTER_THE_TABLES:
            clauses[-1], expected = word, False
        else:
            if expected and after != "(" and parts(word) and parts(word) not in defined:
                yield Mention(".".join(parts(token[0])), *token.span())
            if clauses[-1] == "with" and before in ("with", "recursive", ","):
                defining[len(clauses)] = parts(word)
            expected = word == "," and clauses[-1] == "from"


def choices_in(read_as: str) -> dict[str, str]:
    """From "Date=day_first; header=3" to {"column date": "day_first", "header": "3"}."""
    choices, place = {}, 0
    while read_as[place:].strip():
        if not (found := CHOICE.match(read_as, place)):
            raise ValueError(
                f'read_as takes "COLUMN=CHOICE; ...", with {CHOICES.replace("|", ", ")}; '
                'or "header=LINE" (0 for none), "totals=keep" or "encoding=NAME".'
            )
        setting, value, column, choice = (part and part.strip("'\"").lower() for part in found.groups())
        choices[setting or (f"column {column}" if column else choice)] = value or choice
        place = found.end()
    return choices


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def exactly(file: object) -> str:
    """DuckDB takes every path for a pattern."""
    return literal(glob.escape(str(file)))


def listed(items: list[str], most: int = 5) -> str:
    return ", ".join(items[:most]) + (f" and {len(items) - most:,} more" if len(items) > most else "")


def tables_in(files: list[str]) -> str:
    return f"The tables are: {listed(list(map(literal, files)), 30) or 'none'}."
