"""Where the viewer's scripts, stylesheets and copy of KaTeX are. The live page and exports both use them."""

from pathlib import Path

STATIC = Path(__file__).with_name("static")
KATEX = STATIC / "katex"
KATEX_SCRIPT = KATEX / "katex.min.js"
KATEX_STYLESHEET = KATEX / "katex.min.css"


def scripts_in(folder: Path) -> list[Path]:
    """The JavaScript modules directly in a folder. KaTeX is in a subfolder, so it is not among them."""
    return sorted(folder.glob("*.js"))


def stylesheets_in(folder: Path) -> list[Path]:
    """The stylesheets directly in a folder, in the order in which a page must apply them."""
    return sorted(folder.glob("*.css"))


def katex_meta_tag(script_url: str) -> str:
    """The tag that tells static/formula.js where to load KaTeX from, once it has a formula to typeset."""
    return f'<meta name="katex" content="{script_url}">'
