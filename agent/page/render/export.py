"""Exports a conversation as one HTML file that opens offline.

The file holds the events as JSON, and the same scripts and stylesheets that draw them on the live page.
Its Content Security Policy lets it load nothing from the network.
"""

import base64
import hashlib
import html
import json
import re
from pathlib import Path

from ... import history
from ...events import UserMessage
from ...log import Log
from . import assets
from .present import OMITTED_FIELDS, present
from .sources import MakeTools, draw_cited_parts

PAGE_TEMPLATE = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; \
img-src data:; font-src data:; style-src 'unsafe-inline'; script-src 'nonce-{nonce}'">
<title>{title}</title>
{katex}
<style>{styles}</style>
<script type="importmap" nonce="{nonce}">{import_map}</script>
<script type="module" nonce="{nonce}">import "exported.js";</script>
<body class="gl gl-exported">
<script type="application/json" id="conversation">{conversation}</script>
</html>
"""
MAX_TITLE_CHARS = 80
LOG_FIELDS = OMITTED_FIELDS | {"at", "attachments"}  # those that `present` leaves out or changes
# One font's list of files in KaTeX's stylesheet. The group is the path of the first file, as in:
#   url(fonts/A.woff2) format("woff2"),url(fonts/A.woff) format("woff"),url(fonts/A.ttf) format("truetype")
FONT_SOURCES = re.compile(r"url\((fonts/[\w-]+\.woff2)\)[^;}]*")


def export_page(log: Log, make_tools: MakeTools | None = None) -> str:
    """Return the HTML of a page that shows the conversation. With tools, it holds the cited pages too."""
    conversation = conversation_json(log, make_tools)
    # Only scripts that carry the nonce may run. No text in the conversation can contain
    # the conversation's own hash, so nothing that a model or a tool wrote can carry it.
    nonce = hashlib.sha256(conversation.encode()).hexdigest()
    return PAGE_TEMPLATE.format(
        nonce=nonce,
        title=html.escape(page_title(log)),
        katex=embedded_katex() if has_formulas(conversation) else "",
        styles="".join(path.read_text("utf-8") for path in assets.stylesheets_in(assets.STATIC)),
        import_map=import_map(),
        conversation=conversation,
    )


def conversation_json(log: Log, make_tools: MakeTools | None) -> str:
    """The header and events as JSON, with "<" escaped so that no text can close the <script> around it."""
    events = present(log.events)
    conversation = {
        "header": log.header.model_dump(mode="json"),
        "events": events,
        "cited_views": draw_cited_parts(log.events, events, make_tools) if make_tools else [],
        # The viewer does not read these. With them, log/exported_page.py can rebuild the log exactly.
        "log_fields": [event.model_dump(mode="json", include=LOG_FIELDS) for event in log.events],
    }
    return json.dumps(conversation).replace("<", "\\u003c")


def page_title(log: Log) -> str:
    questions = history.of_type(UserMessage, log.events)
    if not questions:
        return "glassloop"
    first_question = " ".join(questions[0].text.split())
    return f"{first_question[:MAX_TITLE_CHARS]} · glassloop"


def has_formulas(conversation: str) -> bool:
    """Whether the JSON has a formula in a model's text or in a tool's result. KaTeX adds about 700 kB."""
    return '["math", ' in conversation or '"latex": ' in conversation


def embedded_katex() -> str:
    """The tags that hold KaTeX's script, stylesheet and fonts."""
    script_uri = data_uri("text/javascript", assets.KATEX_SCRIPT.read_bytes())
    stylesheet = FONT_SOURCES.sub(embed_font, assets.KATEX_STYLESHEET.read_text("utf-8"))
    return f"{assets.katex_meta_tag(script_uri)}<style>{stylesheet}</style>"


def embed_font(sources: re.Match[str]) -> str:
    font = assets.KATEX / sources[1]
    return f"url({data_uri('font/woff2', font.read_bytes())})"


def import_map() -> str:
    """The JSON that maps each module's file name, such as "dom.js", to a data URI of its source."""
    modules = {path.name: module_uri(path) for path in assets.scripts_in(assets.STATIC)}
    return json.dumps({"imports": modules})


def module_uri(path: Path) -> str:
    # A path cannot be relative to a data URI, so "./dom.js" becomes "dom.js", a name in the import map.
    source = path.read_bytes().replace(b' from "./', b' from "')
    return data_uri("text/javascript", source)


def data_uri(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"
