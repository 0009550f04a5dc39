"""SQL as text: quoting names and values, and finding the tables that a query names."""

import glob
import re
from typing import NamedTuple

# 'a string', "a name", `a name` or a bare word.
NAME_PART = r"""(?:'(?:[^']|'')*'|"(?:[^"]|"")*"|`[^`]*`|\w+)"""
TOKEN_PATTERN = re.compile(
    rf"""
      --[^\n]* | /\*.*?\*/              # a comment
    | \$\$.*?\$\$                       # a string between dollar signs
    | {NAME_PART}(?:\.{NAME_PART})*     # a name, such as book."Q1 goals"
    | \S                                # any other character
    """,
    re.DOTALL | re.VERBOSE,
)
KEYWORDS_BEFORE_TABLE = {"from", "join", "pivot", "unpivot", "describe", "summarize", "table"}
OTHER_CLAUSES = {"select", "where", "group", "order", "having", "window", "qualify", "with", "values"}


class TableReference(NamedTuple):
    """A table's name without its quotes, and where it stands in the query."""

    name: str
    start: int
    end: int


def find_table_references(sql: str) -> list[TableReference]:
    """The names that stand where a table does, apart from those that a WITH clause defines.

    DuckDB's own parser will not list the tables of a PIVOT, nor of a join whose columns it cannot see.
    """
    tokens = tokenize(sql)
    words = ["(", *(token[0].lower() for token in tokens), ")"]
    references = []
    clauses = ["select"]  # the clause that is open at each depth of brackets
    expects_table = False
    # A WITH name counts only once its brackets close. Inside them, the same name still means the file.
    names_being_defined: dict[int, list[str]] = {}
    defined_names: list[list[str]] = []

    for token, previous, word, following in zip(tokens, words, words[1:], words[2:], strict=False):
        if word == "(":
            clauses.append("from" if expects_table else "")
        elif word == ")":
            clauses = clauses[:-1] or [""]
            expects_table = False
            if len(clauses) in names_being_defined:
                defined_names.append(names_being_defined.pop(len(clauses)))
        elif word in KEYWORDS_BEFORE_TABLE:
            # No table follows the FROM of extract(year FROM day), or of IS DISTINCT FROM.
            is_in_query = bool(clauses[-1]) or previous == "("
            expects_table = is_in_query and previous != "distinct"
            if expects_table:
                clauses[-1] = "from"
        elif word in OTHER_CLAUSES:
            clauses[-1] = word
            expects_table = False
        else:
            name = split_name(word)
            if expects_table and name and following != "(" and name not in defined_names:
                references.append(TableReference(".".join(split_name(token[0])), *token.span()))
            if clauses[-1] == "with" and previous in ("with", "recursive", ","):
                names_being_defined[len(clauses)] = name
            expects_table = word == "," and clauses[-1] == "from"
    return references


def tokenize(sql: str) -> list[re.Match[str]]:
    """The tokens of a query, without its comments."""
    return [token for token in TOKEN_PATTERN.finditer(sql) if not token[0].startswith(("--", "/*"))]


def lowercase_tokens(sql: str) -> list[str]:
    return [token[0].lower() for token in tokenize(sql)]


def names_in(sql: str) -> set[str]:
    """Every word of a query that could be a column's name, in lower case."""
    names = set()
    for token in lowercase_tokens(sql):
        if not token.startswith("'"):
            names.update(split_name(token))
    return names


def possible_column_names(sql: str) -> set[str]:
    """The words of a query, in lower case, other than those that name a table, a function or an alias."""
    table_starts = {reference.start for reference in find_table_references(sql)}
    words = ["" if token.start() in table_starts else token[0].lower() for token in tokenize(sql)]
    names = set()
    aliases = set()
    for previous, word, following in zip(["", *words], words, [*words[1:], ""], strict=False):
        parts = split_name(word)
        if not parts or word.startswith("'") or following == "(":
            continue
        if previous in ("as", ")"):
            aliases.add(parts[-1])
        elif parts[-1] not in aliases:
            names.add(parts[-1])
    return names


def split_name(token: str) -> list[str]:
    """The parts of a dotted name, without their quotes."""
    return [unquote(part) for part in re.findall(NAME_PART, token)]


def unquote(part: str) -> str:
    quote = part[0]
    if quote not in "'\"`":
        return part
    return part[1:-1].replace(quote * 2, quote)


def strip_final_semicolon(sql: str) -> str:
    """The query without the semicolons and comments at its end, so that it can stand as a subquery."""
    ends = [token.end() for token in tokenize(sql) if token[0] != ";"]
    return sql[: max(ends, default=0)]


def quote_name(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def quote_text(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def quote_path(file: object) -> str:
    """A path as a string that matches only that file. DuckDB takes every path for a glob pattern."""
    return quote_text(glob.escape(str(file)))
