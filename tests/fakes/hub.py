"""A fake Hugging Face hub on loopback, with one repository."""

import hashlib
import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler

from fakes.service import Server

REPO = "example/tiny"
COMMIT = "c" * 40
HEADER = b'{"weight": {"dtype": "U8", "shape": [39999000], "data_offsets": [0, 39999000]}}'
FILES = {
    "config.json": b"{}",
    "tokenizer.json": b"[]",
    "tokenizer_config.json": b"{ }",
    "model.safetensors": len(HEADER).to_bytes(8, "little") + HEADER + bytes(39_999_000),
    "onnx/model.onnx": b"unwanted",
}
HASHES = {name: hashlib.sha1(data).hexdigest() for name, data in FILES.items()}
PIECE_BYTES = 10_000_000
PAUSE_AT_BYTES = 30_000_000
SECONDS_BETWEEN_PIECES = 0.15  # the client reports progress at most ten times a second


class Hub(Server):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), HubHandler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.paths = []  # of every request
        self.flowing = threading.Event()  # while it is clear, a download pauses at PAUSE_AT_BYTES
        self.flowing.set()
        self.start_in_thread()


class HubHandler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_HEAD(self):
        self.start_response()

    def do_GET(self):
        data = self.start_response()
        with suppress(ConnectionError):
            for start in range(0, len(data), PIECE_BYTES):
                if start == PAUSE_AT_BYTES:
                    self.server.flowing.wait(60)
                if start > 0:
                    time.sleep(SECONDS_BETWEEN_PIECES)
                self.wfile.write(data[start : start + PIECE_BYTES])

    def start_response(self):
        """Send the status and the headers, and return the body."""
        path = self.path.partition("?")[0]
        self.server.paths.append(path)
        data, headers = answer(path)
        self.send_response(404 if "X-Error-Code" in headers else 200)
        for name, value in headers.items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        return data


def answer(path):
    """Return the body and the headers for a path."""
    if REPO not in path:
        return b"", {"X-Error-Code": "RepoNotFound"}
    if "/resolve/" in path:  # /REPO/resolve/REVISION/FILE
        _, _, name = path.partition("/resolve/")[2].partition("/")
        return FILES[name], {"ETag": f'"{HASHES[name]}"', "X-Repo-Commit": COMMIT}
    if COMMIT in path:  # like a mirror, which knows only branches
        return b"", {"X-Error-Code": "RevisionNotFound"}
    if "/tree/" in path:
        tree = [
            {"type": "file", "path": name, "size": len(data), "oid": HASHES[name]}
            for name, data in FILES.items()
        ]
        return json.dumps(tree).encode(), {}
    about = {"id": REPO, "sha": COMMIT, "siblings": [{"rfilename": name} for name in FILES]}
    return json.dumps(about).encode(), {}
