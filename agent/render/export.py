"""A conversation as one HTML file that opens offline."""

import base64
import hashlib

from ..log import Log
from .assets import STATIC, script, styles
from .present import present

PAGE = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'">
<title>glassloop</title>
<style>{styles}</style>
<body class="gl gl-exported">
<script>{script}</script>
</html>
"""


def export_page(log: Log) -> str:
    conversation = {"header": log.header.model_dump(mode="json"), "events": present(log.events)}
    code = script(STATIC / "exported.js", "showExported", conversation)
    digest = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    return PAGE.format(digest=digest, styles=styles(STATIC), script=code)
