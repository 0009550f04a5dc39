"""A scripted model service on loopback. The real SDKs talk to it, and it refuses what the vendor refuses.

A script is a list of turns. Each is a `Say`, a `Raw`, or a function from the request's body to one of those.
"""

import base64
import json
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Say:
    """A reply in no vendor's format. `finish` is "stop", "length", "blocked" or a vendor's own word."""

    text: str = ""
    calls: list = field(default_factory=list)
    thinking: str = ""
    finish: str = "stop"
    # How the stream breaks after its first event: "cut", "early", "stall" or "error".
    flaw: str | None = None
    delay: float = 0
    # The stream pauses after its first event until this is set.
    hold: threading.Event | None = None


@dataclass
class Raw:
    status: int
    body: str | dict
    content_type: str = "application/json"
    headers: dict = field(default_factory=dict)


class Refused(Exception):
    """The request breaks one of the vendor's rules."""


def say(text, **options):
    return Say(text, **options)


def call(tool, /, **arguments):
    return Say(calls=[(tool, arguments)])


def together(*turns):
    return Say(calls=[each for turn in turns for each in turn.calls])


def require(condition, message):
    if not condition:
        raise Refused(message)


def require_picture(media_type, data):
    opening = {"image/png": b"\x89PNG", "image/jpeg": b"\xff\xd8", "image/webp": b"RIFF"}[media_type]
    require(base64.b64decode(data, validate=True).startswith(opening), "Could not process the picture.")
    return f"data:{media_type};base64,{data}"


def dicts_in(value):
    if isinstance(value, dict):
        yield value
    for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from dicts_in(item)


def halves(text):
    return [piece for piece in (text[: len(text) // 2], text[len(text) // 2 :]) if piece]


class Service:
    """Subclasses give `check`, `events`, `error`, `error_event`, `listing` and `pictures` for one vendor."""

    def __init__(self):
        self.turns, self.requests, self.paths, self.headers, self.times = [], [], [], [], []
        self.problems = []
        self.always = None
        self.pages = {}  # what a GET of each path gives, beside the list of models
        self.remember = True
        self.bytes_received = 0
        self.closing = threading.Event()
        self.lock = threading.Lock()
        self.server = Server(("127.0.0.1", 0), Handler)
        self.server.service = self
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    def __enter__(self):
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.server.shutdown()
        self.server.server_close()

    def script(self, *turns):
        self.turns += turns

    def page(self, path, headers):
        """The list of models is given only to the key in `environment`."""
        if not path.endswith("/models"):
            return Raw(200, self.pages[path]) if path in self.pages else self.error(404)
        (key,) = [value for name, value in self.environment().items() if name.endswith("_KEY")]
        return Raw(200, self.listing()) if key in str(headers) else self.bad_key()

    def next_turn(self, path, headers, data):
        body = json.loads(data, parse_constant=lambda word: require(False, f"{word} is not JSON"))
        with self.lock:
            self.bytes_received += len(data)
            if self.remember:
                self.requests.append(body)
                self.paths.append(path)
                self.headers.append(headers)
                self.times.append(time.monotonic())
            self.check(path, headers, body)
            require(self.turns or self.always, "The script has no turn left.")
            turn = self.turns.pop(0) if self.turns else self.always
        return turn(body) if callable(turn) else turn


class Server(ThreadingHTTPServer):
    request_queue_size = 512

    def handle_error(self, request, client_address):
        """A client that hangs up, as one does on Stop, is no error."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        self.send_raw(self.server.service.page(self.path.partition("?")[0], self.headers))

    def do_POST(self):
        service = self.server.service
        data = self.rfile.read(int(self.headers["Content-Length"]))
        try:
            turn = service.next_turn(self.path, self.headers, data)
        except json.JSONDecodeError:  # the client hung up while sending
            return
        except Exception as error:
            service.problems.append(repr(error))
            turn = service.error(400, str(error))
        with suppress(ConnectionError):
            self.send_raw(turn) if isinstance(turn, Raw) else self.stream(service, turn, len(data) // 4)

    def send_raw(self, raw):
        data = (raw.body if isinstance(raw.body, str) else json.dumps(raw.body)).encode()
        self.start(raw.status, {"Content-Type": raw.content_type, "Content-Length": len(data), **raw.headers})
        self.wfile.write(data)

    def stream(self, service, turn, input_tokens):
        service.closing.wait(turn.delay)
        first, *rest = service.events(turn, input_tokens, self.path)
        self.start(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        self.chunk(first)
        if turn.hold:
            turn.hold.wait(30)
        if turn.flaw in ("cut", "stall"):
            service.closing.wait(30 if turn.flaw == "stall" else 0)
            self.close_connection = True
            return
        for event in {None: rest, "early": [], "error": [service.error_event()]}[turn.flaw]:
            self.chunk(event)
        self.chunk("")

    def start(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def chunk(self, text):
        self.wfile.write(b"%x\r\n%s\r\n" % (len(text.encode()), text.encode()))
