"""What the page's script calls, under /glassloop."""

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from ...log import Busy, Unsaved
from ..site import Site
from . import belongings, following, running, stored


def api(site: Site) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.site = site
    for module in (running, following, stored, belongings):
        app.include_router(module.router)
    for refusal in (ValueError, Busy, Unsaved, OSError, RequestValidationError):
        app.add_exception_handler(refusal, refuse)
    return app


async def refuse(request: Request, error: Exception) -> JSONResponse:
    match error:
        case RequestValidationError():  # its own message repeats the request, keys and all
            message = "The request is not one that this page sends. Reload the page."
        case OSError():  # its own message has the server's paths
            message = f"The disk refused: {error.strerror}."
        case _:
            message = str(error)
    return JSONResponse({"error": message}, status_code=400)
