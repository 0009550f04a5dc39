"""What the providers that speak HTTP share."""

import asyncio
import json
from collections.abc import Callable, Hashable
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

import httpx2

from ..events import Call

Client = TypeVar("Client")
MOST_CLIENTS = 256
# Connections belong to the event loop that opened them, and a script may run several loops in turn.
POOLS: WeakKeyDictionary[asyncio.AbstractEventLoop, tuple[httpx2.AsyncClient, dict[Hashable, Any]]]
POOLS = WeakKeyDictionary()


def shared_client(identity: Hashable, make: Callable[[httpx2.AsyncClient], Client]) -> Client:
    """An SDK client is slow to make, so runs with the same key and address share one."""
    loop = asyncio.get_running_loop()
    if loop not in POOLS:
        for closed in [other for other in POOLS if other.is_closed()]:
            del POOLS[closed]
        # No timeout here: the loop watches for silence itself, the same way for every vendor.
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=20)
        POOLS[loop] = httpx2.AsyncClient(timeout=None, limits=limits), {}
    http, clients = POOLS[loop]
    if identity not in clients:
        if len(clients) >= MOST_CLIENTS:
            del clients[next(iter(clients))]
        clients[identity] = make(http)
    client: Client = clients[identity]
    return client


def read_call(name: str, arguments: str, vendor_id: str | None) -> Call:
    """A call whose arguments came as JSON text, which a model can cut short or get wrong."""
    try:
        return Call(name=name, arguments=json.loads(arguments.strip() or "{}"), vendor_id=vendor_id)
    except ValueError:
        problem = (
            f"The arguments were cut off or are not a JSON object: {arguments[:200]}. Make the call again."
        )
        return Call(name=name, vendor_id=vendor_id, problem=problem)
