"""What the page's script calls, under /glassloop."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.middleware.body_limit import RequestBodyLimitMiddleware
from starlette.types import ASGIApp, Receive, Scope, Send

from ...events import Json
from ...log import Busy, Unsaved
from ...model import Sampling
from ..refusals import Refusal
from ..site import LARGEST_UPLOAD, Site
from . import belongings, following, running, stored


def api(site: Site) -> ASGIApp:
    app = FastAPI(openapi_url=None)
    app.state.site = site
    for module in (running, following, stored, belongings):
        app.include_router(module.router)
    for refusal in (ValueError, Busy, Unsaved, OSError, RequestValidationError):
        app.add_exception_handler(refusal, refuse)
    largest = {"files": site.largest_upload, "import": site.largest_import}

    async def limited(scope: Scope, receive: Receive, send: Send) -> None:
        limit = largest.get(scope["path"].rpartition("/glassloop/")[2], LARGEST_UPLOAD)
        await RequestBodyLimitMiddleware(app, limit)(scope, receive, send)

    return limited


async def refuse(request: Request, error: Exception) -> JSONResponse:
    answer: Json = {"error": str(error)}
    match error:
        case RequestValidationError():  # its own message repeats the request, keys and all
            answer["error"] = explain(error.errors()[0])
        case OSError():  # its own message has the server's paths
            answer["error"] = f"The disk refused: {error.strerror}."
        case Busy():
            answer["kind"] = "busy"
        case Refusal():
            answer |= error.details
    return JSONResponse(answer, status_code=400)


def explain(flaw: Json) -> str:
    if (field := flaw["loc"][-1]) in Sampling.model_fields:
        return f"The setting for {field.replace('_', ' ')} is wrong. {flaw['msg']}."
    return "The request is not one that this page sends. Reload the page."
