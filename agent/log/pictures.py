"""The log holds each picture once, in the event that brought it.

Every later request sends the picture again. So a stored request has a short placeholder, such as
"[picture 3fa9…]", where the picture's base64 was.
"""

import hashlib
from collections.abc import Mapping

from ..events import Event, Json, ToolResult, UserMessage
from ..results.reading import pictures_for_model
from ..results.to_json import replace_strings


def pictures_by_placeholder(event: Event) -> dict[str, str]:
    """The data URIs that an event brings to the model."""
    if isinstance(event, UserMessage):
        uris = event.pictures
    elif isinstance(event, ToolResult):
        uris = pictures_for_model(event)
    else:
        uris = []
    return {placeholder_for(uri): uri for uri in uris}


def placeholder_for(uri: str) -> str:
    return f"[picture {hashlib.sha256(uri.encode()).hexdigest()[:16]}]"


def with_placeholders(body: Json, pictures: Mapping[str, str]) -> Json:
    """A request's body as it is stored. `pictures` has the data URIs by placeholder."""
    return swap_data(body, {base64_of(uri): placeholder for placeholder, uri in pictures.items()})


def with_pictures(body: Json, pictures: Mapping[str, str]) -> Json:
    """A stored body as it is sent."""
    return swap_data(body, {placeholder: base64_of(uri) for placeholder, uri in pictures.items()})


def base64_of(uri: str) -> str:
    return uri.partition(",")[2]


def swap_data(body: Json, swaps: Mapping[str, str]) -> Json:
    def swap(text: str) -> str:
        # Some vendors take the base64 alone, and others a whole data URI.
        if text.startswith("data:"):
            prefix, comma, data = text.partition(",")
            return prefix + comma + swaps.get(data, data)
        return swaps.get(text, text)

    if not swaps:
        return body
    swapped: Json = replace_strings(body, swap)
    return swapped
