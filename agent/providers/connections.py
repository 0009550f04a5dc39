"""Shares HTTP connections and SDK clients between runs, so that a request need not open a new connection."""

import asyncio
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cache
from http.cookiejar import CookieJar, DefaultCookiePolicy
from ssl import SSLContext
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import httpx2

from ..model import Fault

SdkClient = TypeVar("SdkClient")
MAX_SDK_CLIENTS = 256  # each visitor's key needs one
MAX_IDLE_CONNECTIONS = 20
# Models are listed outside the loop, so the loop's own timeout does not cover that request.
LIST_MODELS_SECONDS = 15


@dataclass
class SharedClients:
    """One pool of connections, and the SDK clients that use it."""

    http_client: httpx2.AsyncClient
    sdk_clients: dict[Hashable, Any] = field(default_factory=dict)


# A connection works only on the event loop that opened it, and a script may run several loops in turn.
clients_by_loop: WeakKeyDictionary[asyncio.AbstractEventLoop, SharedClients] = WeakKeyDictionary()


def get_sdk_client(identity: Hashable, create: Callable[[httpx2.AsyncClient], SdkClient]) -> SdkClient:
    """Return the SDK client for `identity`, which holds the vendor, the key and the address.

    If there is none yet, `create` is called with the HTTP client that it should use.
    """
    shared = get_clients_of_running_loop()
    if identity not in shared.sdk_clients:
        if len(shared.sdk_clients) >= MAX_SDK_CLIENTS:
            oldest = next(iter(shared.sdk_clients))
            del shared.sdk_clients[oldest]
        shared.sdk_clients[identity] = create(shared.http_client)
    client: SdkClient = shared.sdk_clients[identity]
    return client


def get_clients_of_running_loop() -> SharedClients:
    loop = asyncio.get_running_loop()
    if loop not in clients_by_loop:
        for other_loop in list(clients_by_loop):
            if other_loop.is_closed():
                del clients_by_loop[other_loop]
        clients_by_loop[loop] = SharedClients(create_http_client())
    return clients_by_loop[loop]


def create_http_client() -> httpx2.AsyncClient:
    limits = httpx2.Limits(max_connections=None, max_keepalive_connections=MAX_IDLE_CONNECTIONS)
    # All visitors share this client, so it must not carry one visitor's cookies into another's request.
    no_cookies = CookieJar(DefaultCookiePolicy(allowed_domains=[]))
    try:
        # No timeout here: the loop times out a silent model itself, in the same way for every vendor.
        return httpx2.AsyncClient(timeout=None, limits=limits, verify=get_ssl_context(), cookies=no_cookies)
    except (ImportError, OSError, ValueError) as error:
        advice = "Check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE. A SOCKS proxy needs the socksio package."
        raise Fault("The network settings cannot be used.", advice=advice, raw=type(error).__name__) from None


@cache
def get_ssl_context() -> SSLContext:
    """Cached, because reading the certificates blocks the event loop."""
    return httpx2.create_ssl_context()
