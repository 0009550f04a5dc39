"""The base of the fake model services: an HTTP server on loopback that answers from a script.

The real SDKs talk to it. Each vendor's subclass refuses the requests that the real service refuses.
A script is a list of turns. Each is a `Say`, a `Raw`, or a function from the request's body to one of those.
"""

import base64
import json
import re
import threading
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

BYTES_PER_TOKEN = 4
MAX_PAUSE_SECONDS = 30
FIRST_BYTES_BY_MEDIA_TYPE = {"image/png": b"\x89PNG", "image/jpeg": b"\xff\xd8", "image/webp": b"RIFF"}


@dataclass
class Say:
    """A reply, which each fake streams in its own vendor's format."""

    text: str = ""
    calls: list = field(default_factory=list)  # pairs of a tool's name and its arguments
    thinking: str = ""
    finish: str = "stop"  # "stop", "length", "blocked", or a vendor's own word
    # How the stream breaks after its first event: the connection is "cut", the stream ends "early", it
    # goes silent ("stall"), or it sends an "error".
    flaw: str | None = None
    delay: float = 0  # seconds before the headers are sent
    hold: threading.Event | None = None  # the stream pauses after its first event until this is set


@dataclass
class Raw:
    """An HTTP response that is sent as it is."""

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
    """Join the calls of several turns into one turn of parallel calls."""
    return Say(calls=[each for turn in turns for each in turn.calls])


class Service(ABC):
    def __init__(self):
        self.turns = []  # the rest of the script
        self.always = None  # the turn to give once the script is used up
        self.pages = {}  # the JSON that a GET of each path gives, besides the list of models
        self.problems = []  # why each refused request was refused

        # One item for each request, unless `remember` is turned off to save memory.
        self.remember = True
        self.requests = []
        self.paths = []
        self.headers = []
        self.times = []
        self.bytes_received = 0

        self.closing = threading.Event()
        self.lock = threading.Lock()
        self.server = Server(("127.0.0.1", 0), ServiceHandler)
        self.server.service = self
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    def __enter__(self):
        self.server.start_in_thread()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.server.shutdown()
        self.server.server_close()

    def script(self, *turns):
        self.turns += turns

    def answer_get(self, path, headers):
        if path.endswith("/models"):
            (key,) = [value for name, value in self.environment().items() if name.endswith("_KEY")]
            return Raw(200, self.listing()) if key in str(headers) else self.bad_key()
        if path in self.pages:
            return Raw(200, self.pages[path])
        return self.error(404)

    def answer_post(self, path, headers, data):
        """Record and check a request, and return the script's next turn."""
        body = json.loads(data, parse_constant=refuse_constant)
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

    @abstractmethod
    def environment(self):
        """Return the environment variables that point the vendor's SDK at this fake."""

    @abstractmethod
    def check(self, path, headers, body):
        """Raise `Refused` if the real service would refuse this request."""

    @abstractmethod
    def events(self, turn, input_tokens, path):
        """Return the server-sent events that stream a `Say`."""

    @abstractmethod
    def error(self, status, message="Something went wrong."):
        """Return an error response in the vendor's format."""

    @abstractmethod
    def bad_key(self):
        """Return the response to a wrong API key."""

    @abstractmethod
    def error_event(self):
        """Return an error as it arrives in the middle of a stream."""

    @abstractmethod
    def listing(self):
        """Return the body of the list of models."""

    @abstractmethod
    def pictures(self, body):
        """Return a request's pictures as data URIs. Raise `Refused` if one is not a picture."""

    @abstractmethod
    def labelled_results(self, index=-1):
        """Return the tool results in one of the recorded requests, oldest first."""

    def results(self, index=-1):
        """Return those results without their labels, which most tests are not about."""
        return [
            re.sub(r"\[\^\d+\] ", "", text) if isinstance(text, str) else text
            for text in self.labelled_results(index)
        ]


class Server(ThreadingHTTPServer):
    request_queue_size = 512

    def start_in_thread(self):
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()

    def handle_error(self, request, client_address):
        """Print nothing when a client hangs up, as one does on Stop."""


class ServiceHandler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def do_GET(self):
        path = self.path.partition("?")[0]
        self.send_raw(self.server.service.answer_get(path, self.headers))

    def do_POST(self):
        service = self.server.service
        data = self.rfile.read(int(self.headers["Content-Length"]))
        try:
            turn = service.answer_post(self.path, self.headers, data)
        except json.JSONDecodeError:  # the client hung up while sending
            return
        except Exception as error:
            service.problems.append(repr(error))
            turn = service.error(400, str(error))
        with suppress(ConnectionError):
            if isinstance(turn, Raw):
                self.send_raw(turn)
            else:
                self.send_stream(service, turn, input_tokens=len(data) // BYTES_PER_TOKEN)

    def send_raw(self, raw):
        text = raw.body if isinstance(raw.body, str) else json.dumps(raw.body)
        data = text.encode()
        headers = {"Content-Type": raw.content_type, "Content-Length": len(data), **raw.headers}
        self.start_response(raw.status, headers)
        self.wfile.write(data)

    def send_stream(self, service, turn, input_tokens):
        service.closing.wait(turn.delay)
        first, *rest = service.events(turn, input_tokens, self.path)
        self.start_response(200, {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"})
        self.send_chunk(first)
        if turn.hold:
            turn.hold.wait(MAX_PAUSE_SECONDS)
        if turn.flaw == "stall":
            service.closing.wait(MAX_PAUSE_SECONDS)
        if turn.flaw in ("cut", "stall"):
            self.close_connection = True
            return
        events_by_flaw = {None: rest, "early": [], "error": [service.error_event()]}
        for event in events_by_flaw[turn.flaw]:
            self.send_chunk(event)
        self.send_chunk("")  # an empty chunk ends the response

    def start_response(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, str(value))
        self.end_headers()

    def send_chunk(self, text):
        data = text.encode()
        self.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))


# Helpers for the vendors' fakes


def require(condition, message):
    if not condition:
        raise Refused(message)


def refuse_constant(word):
    """Python's JSON parser accepts NaN and Infinity, but the real services do not."""
    raise Refused(f"{word} is not JSON")


def require_picture(media_type, data):
    """Check that base64 data is a picture of this type, and return it as a data URI."""
    content = base64.b64decode(data, validate=True)
    require(content.startswith(FIRST_BYTES_BY_MEDIA_TYPE[media_type]), "Could not process the picture.")
    return f"data:{media_type};base64,{data}"


def dicts_in(value):
    """Yield every dict in a JSON value, at any depth."""
    if isinstance(value, dict):
        yield value
        for item in value.values():
            yield from dicts_in(item)
    elif isinstance(value, list):
        for item in value:
            yield from dicts_in(item)


def split_in_two(text):
    """Split a text, so that it streams in more than one piece."""
    middle = len(text) // 2
    return [piece for piece in (text[:middle], text[middle:]) if piece]
