"""Matching file names to a glob: as in .gitignore, but in any case and with `{a,b}` for alternatives."""

import re
from collections.abc import Callable
from unicodedata import normalize

# A pattern past these limits could take very long to match.
MAX_PATTERN_CHARS = 200
MAX_STARS = 8
MAX_BRACES = 2
ALTERNATIVES_PATTERN = re.compile(r"\{([^{}]*,[^{}]*)\}")  # "{csv,tsv}"


def compile_glob(pattern: str) -> Callable[[str], bool]:
    """A function that says whether a name matches. `*.py` matches at any depth."""
    from pathspec import GitIgnoreSpec

    pattern = normalize("NFC", pattern).strip().lower().replace("\\", "/").removeprefix("./")
    if len(pattern) > MAX_PATTERN_CHARS or pattern.count("*") > MAX_STARS or pattern.count("{") > MAX_BRACES:
        raise ValueError('That pattern is too complex. Give a simple one, such as "*.py".')
    if ".." in pattern.split("/"):
        raise ValueError('That pattern leads out of the folder. Give a relative one, such as "*.py".')
    globs = ["*"] if pattern in ("", ".", "/") else expand_alternatives(pattern)
    # In .gitignore, a line that begins with # is a comment, and one that begins with ! is an exception.
    lines = [f"\\{glob}" if glob.startswith(("#", "!")) else glob for glob in globs]
    try:
        spec = GitIgnoreSpec.from_lines(lines)
    except (ValueError, re.error):
        raise ValueError('That is not a valid glob. Give a simple one, such as "*.py".') from None

    def matches(name: str) -> bool:
        name = normalize("NFC", name).lower()
        return name == pattern or spec.match_file(name)  # so that "report [final].txt" matches itself

    return matches


def expand_alternatives(pattern: str) -> list[str]:
    """Turn "*.{csv,tsv}" into "*.csv" and "*.tsv"."""
    braces = ALTERNATIVES_PATTERN.search(pattern)
    if not braces:
        return [pattern]
    before, after = pattern[: braces.start()], pattern[braces.end() :]
    globs = []
    for alternative in braces[1].split(","):
        globs += expand_alternatives(before + alternative.strip() + after)
    return globs
