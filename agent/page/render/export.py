"""A conversation as one HTML file that opens offline."""

import base64
import hashlib
import html
import json
from pathlib import Path

from ... import history
from ...events import UserMessage
from ...log import Log
from .assets import STATIC, katex_tags
from .present import present

PAGE = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; base-uri 'none'; \
img-src data:; font-src data:; style-src 'unsafe-inline'; script-src 'nonce-{nonce}'">
<title>{title}</title>
{katex}
<style>{styles}</style>
<script type="importmap" nonce="{nonce}">{modules}</script>
<script type="module" nonce="{nonce}">import "exported.js";</script>
<body class="gl gl-exported">
<script type="application/json" id="conversation">{conversation}</script>
</html>
"""
MEDIA_TYPES = {".js": "text/javascript", ".woff2": "font/woff2"}
LONGEST_TITLE = 80


def export_page(log: Log) -> str:
    shown = {"header": log.header.model_dump(mode="json"), "events": present(log.events)}
    conversation = json.dumps(shown).replace("<", "\\u003c")  # so that it can never close its element
    questions = [" ".join(message.text.split()) for message in history.of_type(UserMessage, log.events)]
    has_formulas = '["math", ' in conversation or '"latex": ' in conversation
    return PAGE.format(
        nonce=hashlib.sha256(conversation.encode()).hexdigest(),  # no text can hold its own digest
        title=html.escape(f"{questions[0][:LONGEST_TITLE]} · glassloop" if questions else "glassloop"),
        katex=katex_tags(lambda file: data_uri(file, file.read_bytes())) if has_formulas else "",
        styles="".join(file.read_text("utf-8") for file in sorted(STATIC.glob("*.css"))),
        modules=json.dumps({"imports": {file.name: module(file) for file in sorted(STATIC.glob("*.js"))}}),
        conversation=conversation,
    )


def module(file: Path) -> str:
    """Nothing can be relative to a data URI, so the module imports by the names in the import map."""
    return data_uri(file, file.read_bytes().replace(b' from "./', b' from "'))


def data_uri(file: Path, content: bytes) -> str:
    return f"data:{MEDIA_TYPES[file.suffix]};base64,{base64.b64encode(content).decode()}"
