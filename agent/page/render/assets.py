"""The files that draw a log: our own scripts and styles, and KaTeX, which comes with Gradio."""

import re
from collections.abc import Callable
from importlib.metadata import distribution
from pathlib import Path

STATIC = Path(__file__).with_name("static")
GRADIO_SCOPE = re.compile(r"\.gradio-container[\d-]+ ")
FONT_FILES = re.compile(r"url\(\./([\w-]+\.woff2)\)[^;}]*")


def katex_tags(address: Callable[[Path], str] = lambda file: f"assets/{file.name}") -> str:
    """What formula.js needs in a page's head. By default the files are where Gradio serves them."""
    folder = Path(str(distribution("gradio").locate_file("gradio/templates/frontend/assets")))
    [script], [styles] = folder.glob("katex-*.js"), folder.glob("katex-*.css")
    unscoped = GRADIO_SCOPE.sub("", styles.read_text("utf-8"))  # dialogs and exports are outside that scope
    rules = FONT_FILES.sub(lambda found: f"url({address(folder / found[1])})", unscoped)
    return f'<meta name="katex" content="{address(script)}"><style>{rules}</style>'
