"""Scripts and styles as single strings, so that a page needs no further request."""

import json
import re
from pathlib import Path

STATIC = Path(__file__).with_name("static")
IMPORT = re.compile(r'^import [^;]+ from "(.+)";\n', re.MULTILINE)


def script(entry: Path, call: str, data: object) -> str:
    """A module and all that it imports, joined in one scope, and then `call` with `data` as JSON text."""
    sources: dict[Path, str] = {}

    def add(path: Path) -> None:
        source = path.read_text("utf-8")
        for name in IMPORT.findall(source):
            if (needed := (path.parent / name).resolve()) not in sources:
                add(needed)
        sources[path] = re.sub(r"^export ", "", IMPORT.sub("", source), flags=re.MULTILINE)

    add(entry)
    # A string with no "<" in it can never close the script element.
    text = json.dumps(json.dumps(data)).replace("<", "\\u003c")
    return f'(() => {{\n"use strict";\n{"".join(sources.values())}\n{call}({text});\n}})();'


def styles(*folders: Path) -> str:
    return "".join(path.read_text("utf-8") for folder in folders for path in sorted(folder.glob("*.css")))
