"""Keeping other web sites away from a private page's API.

Gradio trusts any page that is served from this machine, whatever its port. Such a page could ask a question
with the owner's key, and read the owner's remembered facts in the answer.
"""

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send


class RefuseOtherSites:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and "/gradio_api/" in scope["path"] and is_from_other_site(scope):
            refusal = PlainTextResponse("Only glassloop's own page may call this.", status_code=403)
            await refusal(scope, receive, send)
        else:
            await self.app(scope, receive, send)


def is_from_other_site(scope: Scope) -> bool:
    """A browser sets this header itself, to "none" for a typed address. Other programs do not send it."""
    return Headers(scope=scope).get("sec-fetch-site", "none") not in ("same-origin", "none")
