"""The HTTP routes that the page's scripts call. They are all under /glassloop.

identity.py         works out which visitor a request comes from
disconnects.py      ends a request's work when the browser gives it up
runs.py             ask, resume, approve, fork and stop
events.py           follow a conversation's log as it grows
conversations.py    list, rename, delete, export and import conversations
sharing.py          make and revoke a conversation's read-only link
sources.py          draw a part of a document for the source pane
files_and_facts.py  a visitor's files and remembered facts
"""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from ...events import Json
from ...log import Busy, Unsaved
from ...model import Sampling
from ..errors import RequestRefused
from ..server_state import MAX_REQUEST_BYTES, ServerState
from . import conversations, events, files_and_facts, runs, sharing, sources

ROUTERS = [
    runs.router,
    events.router,
    conversations.router,
    sharing.router,
    files_and_facts.router,
    sources.router,
]
# These are reported to the visitor. Any other exception is a bug, and gives status 500.
EXPECTED_ERRORS = (ValueError, Busy, Unsaved, OSError, RequestValidationError)


def make_api(server: ServerState) -> ASGIApp:
    """Return the web application that serves the routes, with a limit on the size of each request."""
    app = FastAPI(openapi_url=None)
    app.state.server = server
    for router in ROUTERS:
        app.include_router(router)
    for error_type in EXPECTED_ERRORS:
        app.add_exception_handler(error_type, respond_with_error)
    larger_limits = {"files": server.max_upload_bytes, "import": server.max_import_bytes}

    async def app_with_size_limit(scope: Scope, receive: Receive, send: Send) -> None:
        _, _, route = scope["path"].rpartition("/glassloop/")
        max_bytes = larger_limits.get(route, MAX_REQUEST_BYTES)
        await RequestBodyLimitMiddleware(app, max_bytes)(scope, receive, send)

    return app_with_size_limit


async def respond_with_error(request: Request, error: Exception) -> JSONResponse:
    body: Json
    match error:
        case RequestValidationError():  # its own message repeats the request, which may hold API keys
            body = {"error": explain_invalid_request(error)}
        case OSError():  # its own message reveals the server's paths
            body = {"error": f"The disk refused: {error.strerror}."}
        case Busy():
            body = {"error": str(error), "kind": "busy"}
        case RequestRefused():
            body = {"error": str(error), **error.details}
        case _:
            body = {"error": str(error)}
    return JSONResponse(body, status_code=400)


def explain_invalid_request(error: RequestValidationError) -> str:
    """A visitor can mistype a sampling setting. Any other invalid request was not sent by a current page."""
    problem = error.errors()[0]
    field = problem["loc"][-1]
    if field in Sampling.model_fields:
        return f"The setting for {field.replace('_', ' ')} is wrong. {problem['msg']}."
    return "The request is not one that this page sends. Reload the page."
