"""Ending a request's work when the browser gives the request up, as it does on Stop or when a tab closes."""

import asyncio
from collections.abc import Coroutine
from typing import Any, TypeVar

from fastapi import Request

Result = TypeVar("Result")


async def cancel_on_disconnect(request: Request, work: Coroutine[Any, Any, Result]) -> Result:
    """Await `work`, unless the browser disconnects first. The request's body must have been read."""
    working = asyncio.create_task(work)
    watching = asyncio.create_task(wait_for_disconnect(request))
    try:
        done, _ = await asyncio.wait([working, watching], return_when=asyncio.FIRST_COMPLETED)
    finally:
        working.cancel()
        watching.cancel()
    if working not in done:
        raise ValueError("The request was stopped.")
    return working.result()


async def wait_for_disconnect(request: Request) -> None:
    while (await request.receive())["type"] != "http.disconnect":
        pass
