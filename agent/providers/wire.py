"""What the providers that speak HTTP share."""

import asyncio
import re
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import cache
from http.cookiejar import CookieJar, DefaultCookiePolicy
from ssl import SSLContext
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import httpx2
from pydantic_core import from_json

from ..events import Call
from ..model import Fault
from . import faults

Client = TypeVar("Client")
MOST_CLIENTS = 256
LIST_SECONDS = 15  # a list of models is asked for outside the loop, where nothing else watches for silence
# Connections belong to the event loop that opened them, and a script may run several loops in turn.
POOLS: WeakKeyDictionary[asyncio.AbstractEventLoop, tuple[httpx2.AsyncClient, dict[Hashable, Any]]]
POOLS = WeakKeyDictionary()


@cache
def tls() -> SSLContext:
    """Reading the certificates takes as long as ten steps, so it is done once."""
    return httpx2.create_ssl_context()


def connection_pool() -> httpx2.AsyncClient:
    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=20)
    no_cookies = CookieJar(DefaultCookiePolicy(allowed_domains=[]))  # every visitor's key shares this pool
    try:
        # No timeout here: the loop watches for silence itself, the same way for every vendor.
        return httpx2.AsyncClient(timeout=None, limits=limits, verify=tls(), cookies=no_cookies)
    except (ImportError, OSError, ValueError) as error:
        advice = "Check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE. A SOCKS proxy needs the socksio package."
        raise Fault("The network settings cannot be used.", advice=advice, raw=type(error).__name__) from None


def shared_client(identity: Hashable, make: Callable[[httpx2.AsyncClient], Client]) -> Client:
    """An SDK client is slow to make, so runs with the same key and address share one."""
    loop = asyncio.get_running_loop()
    if loop not in POOLS:
        for closed in [other for other in POOLS if other.is_closed()]:
            del POOLS[closed]
        POOLS[loop] = connection_pool(), {}
    http, clients = POOLS[loop]
    if identity not in clients:
        if len(clients) >= MOST_CLIENTS:
            del clients[next(iter(clients))]
        clients[identity] = make(http)
    client: Client = clients[identity]
    return client


@contextmanager
def unwrapped_errors(model: str) -> Iterator[None]:
    """What the SDKs let through when the address is wrong, the connection breaks or the reply is garbled."""
    try:
        yield
    except (httpx2.HTTPError, httpx2.InvalidURL, ValueError, TimeoutError) as error:
        raise faults.connection_lost(model, error) from None
    except (TypeError, AttributeError, LookupError) as error:
        fault = faults.unusable(model, "a reply in a form that cannot be read")
        raise faults.with_cause(fault, None, repr(error)) from None


def split_picture(uri: str) -> tuple[str, str]:
    """The media type and the base64 of a data URI."""
    head, _, data = uri.partition(";base64,")
    return head.removeprefix("data:"), data


def given(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value is not None}


def wire_name(call: Call) -> str:
    """A model can invent any name, and one that a vendor refuses would fail every later request."""
    return re.sub(r"[^A-Za-z0-9_-]|^[0-9-]", "_", call.name)[:64] or "unnamed"


def read_call(name: str, arguments: str, vendor_id: str | None, cut_off: bool = False) -> Call:
    """A call whose arguments came as JSON text, which a model can cut short or get wrong."""
    try:
        # No text means no arguments, unless the reply was cut off before they began.
        text = arguments if arguments.strip() or cut_off else "{}"
        return Call(name=name, arguments=from_json(text.encode(), allow_inf_nan=False), vendor_id=vendor_id)
    except ValueError:
        problem = (
            f"The arguments were cut off or are not a JSON object: {arguments[:200]}. Make the call again."
        )
        return Call(name=name, vendor_id=vendor_id, problem=problem)
