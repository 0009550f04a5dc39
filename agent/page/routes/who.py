"""Who is asking. Every route takes a `Who`, and reaches data only through it."""

from typing import Annotated

from fastapi import Depends, Request

from ..site import Site, Visitor


async def who(request: Request) -> Visitor:
    site: Site = request.app.state.site
    # Another site's page can neither send this header unasked, nor hide where it comes from.
    if (
        "x-visitor" not in request.headers
        or request.headers.get("sec-fetch-site", "same-origin") != "same-origin"
    ):
        raise ValueError("Only glassloop's own page may call this.")
    return site.visitor(request.headers["x-visitor"], request.client.host if request.client else "")


Who = Annotated[Visitor, Depends(who)]
