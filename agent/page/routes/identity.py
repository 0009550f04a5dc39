"""Which visitor a request comes from. Every route takes a `CurrentVisitor`, and reaches data through it."""

from typing import Annotated

from fastapi import Depends, Request

from ..visitor import Visitor, identify_visitor


async def get_visitor(request: Request) -> Visitor:
    # These checks stop cross-site request forgery. A browser does not let another site's page send a custom
    # header such as X-Visitor here, and it sets Sec-Fetch-Site itself. Other programs do not send that one.
    token = request.headers.get("x-visitor")
    is_same_origin = request.headers.get("sec-fetch-site", "same-origin") == "same-origin"
    if token is None or not is_same_origin:
        raise ValueError("Only glassloop's own page may call this.")
    address = request.client.host if request.client else ""
    return identify_visitor(request.app.state.server, token, address)


CurrentVisitor = Annotated[Visitor, Depends(get_visitor)]
