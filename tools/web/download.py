"""Downloading a public link, within limits on redirects, size and time."""

import socket
import threading
import time
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import Any

import httpx2

from .addresses import public_addresses

MAX_BYTES = 10_000_000
MAX_REDIRECTS = 5
TOTAL_S = 20.0
CONNECT_S = 5.0
HEADERS = {
    "User-Agent": "Mozilla/5.0 (compatible; glassloop)",
    "Accept": "text/html, application/pdf, text/*;q=0.9, */*;q=0.5",
    "Accept-Encoding": "gzip",
}


@dataclass(frozen=True)
class Download:
    link: str
    media_type: str
    charset: str | None
    data: bytes


def download(link: str) -> Download:
    deadline = time.monotonic() + TOTAL_S
    try:
        url = httpx2.URL(link)
        for _ in range(MAX_REDIRECTS + 1):
            with ExitStack() as stack:
                response = send(url, deadline, stack)
                if not response.has_redirect_location:
                    return receive(url, response, deadline)
                url = url.join(response.headers["Location"])
    except (httpx2.InvalidURL, UnicodeError):
        raise ValueError("That is not a valid link. Give a whole one, starting with https://.") from None
    except httpx2.HTTPError as error:
        time_left(deadline)
        cause = str(error) or type(error).__name__
        raise ValueError(f"The page could not be fetched ({cause}). Try another source.") from None
    raise ValueError(f"The link redirects more than {MAX_REDIRECTS} times. Try another source.")


def send(url: httpx2.URL, deadline: float, stack: ExitStack) -> httpx2.Response:
    """Connect to the address that was checked. The name goes only in the Host header and to TLS."""
    if url.scheme not in ("http", "https") or not url.host or not 0 < (url.port or 80) < 65536:
        raise ValueError("Only http and https links can be fetched. Give one that starts with https://.")
    if url.userinfo:
        raise ValueError("A link with a user name or password cannot be fetched. Leave them out.")
    host = url.raw_host.decode()
    *others, last = public_addresses(host)

    def close_at_deadline(event: str, details: dict[str, Any]) -> None:
        # A timeout bounds each read, so a site that sends a byte at a time would never reach it.
        if event == "connection.connect_tcp.complete":
            connection = stack.enter_context(details["return_value"].get_extra_info("socket").dup())
            timer = threading.Timer(deadline - time.monotonic(), shut_down, [connection])
            timer.daemon = True
            timer.start()
            stack.callback(timer.cancel)

    # A bare transport follows no redirect and uses no proxy, which would look the name up again.
    transport = stack.enter_context(httpx2.HTTPTransport())

    def request_from(address: str) -> httpx2.Response:
        left = time_left(deadline)
        timeout = httpx2.Timeout(left, connect=min(left, CONNECT_S)).as_dict()
        request = httpx2.Request(
            "GET",
            url.copy_with(host=address),
            headers={"Host": url.netloc.decode(), **HEADERS},
            extensions={"sni_hostname": host, "timeout": timeout, "trace": close_at_deadline},
        )
        return transport.handle_request(request)

    for address in others:
        with suppress(httpx2.ConnectError, httpx2.ConnectTimeout):
            return request_from(address)
    return request_from(last)


def receive(url: httpx2.URL, response: httpx2.Response, deadline: float) -> Download:
    if not response.is_success:
        status = f"{response.status_code} {httpx2.codes.get_reason_phrase(response.status_code)}".strip()
        raise ValueError(f"The site answered HTTP {status}. Try another source.")
    data = bytearray()
    for piece in response.iter_bytes():  # decompressed a megabyte at a time
        data += piece
        if len(data) > MAX_BYTES:
            raise ValueError(f"The page is larger than {MAX_BYTES // 10**6} MB. Try another source.")
    time_left(deadline)  # a connection that was closed at the deadline can look like a whole page
    media_type = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    return Download(str(url), media_type, response.charset_encoding, bytes(data))


def time_left(deadline: float) -> float:
    """The seconds until the deadline. Raises if it has passed."""
    left = deadline - time.monotonic()
    if left <= 0:
        raise ValueError(f"The page took longer than {TOTAL_S:g} seconds. Try another source.")
    return left


def shut_down(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
