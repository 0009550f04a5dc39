"""Changes the names of an MCP server's tools and arguments into names that every vendor accepts."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from unicodedata import normalize

MAX_NAME_CHARS = 64


def choose_tool_names(tools: Sequence[tuple[str, str]], taken: Collection[str]) -> list[str]:
    """Return a name for each (server, tool). One that is shared or taken gets its server's name in front."""
    uses = Counter(taken) + Counter(tool for _, tool in tools)
    names = [tool if uses[tool] == 1 else f"{server}_{tool}" for server, tool in tools]
    return make_valid_and_unique(names, taken)


def make_valid_and_unique(names: Sequence[str], taken: Collection[str] = ()) -> list[str]:
    """Return a valid name for each name, in the same order, with no two alike and none in `taken`."""
    results = [make_valid(name) for name in names]
    # The names that were already valid go first, so that they are the ones that stay unchanged.
    unchanged = [index for index, name in enumerate(names) if results[index] == name]
    changed = [index for index, name in enumerate(names) if results[index] != name]
    used = set(taken)
    for index in unchanged + changed:
        results[index] = make_unique(results[index], used)
        used.add(results[index])
    return results


def make_valid(name: str) -> str:
    """For example, "files/read" becomes "files_read", "café" becomes "cafe" and "3d" becomes "_3d"."""
    ascii_name = normalize("NFKD", name).encode("ascii", "ignore").decode()
    valid = re.sub(r"[^\w-]+", "_", ascii_name) or "unnamed"
    if not re.match("[A-Za-z_]", valid):
        valid = f"_{valid}"
    return valid[:MAX_NAME_CHARS]


def make_unique(name: str, used: set[str]) -> str:
    """Add "_2", "_3" and so on until the name is free."""
    candidate = name
    number = 2
    while candidate in used:
        suffix = f"_{number}"
        candidate = name[: MAX_NAME_CHARS - len(suffix)] + suffix
        number += 1
    return candidate
