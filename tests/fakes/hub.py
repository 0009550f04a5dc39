"""A model hub on loopback, with one repository."""

import hashlib
import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler

from fakes.service import Server

REPO, COMMIT = "example/tiny", "c" * 40
FILES = {
    "config.json": b"{}",
    "tokenizer.json": b"[]",
    "tokenizer_config.json": b"{ }",
    "model.safetensors": bytes(40_000_000),
    "onnx/model.onnx": b"unwanted",
}
HASHES = {name: hashlib.sha1(data).hexdigest() for name, data in FILES.items()}


class Hub(Server):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.paths = f"http://127.0.0.1:{self.server_port}", []
        self.flowing = threading.Event()  # while it is clear, the weights stop at three quarters
        self.flowing.set()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_HEAD(self):
        path = self.path.partition("?")[0]
        self.server.paths.append(path)
        name, status, headers = path.partition("/resolve/")[2].partition("/")[2], 200, {}
        if REPO not in path:
            status, data, headers = 404, b"", {"X-Error-Code": "RepoNotFound"}
        elif name:
            data, headers = FILES[name], {"ETag": f'"{HASHES[name]}"', "X-Repo-Commit": COMMIT}
        elif COMMIT in path:  # as a mirror does, which holds only branches
            status, data, headers = 404, b"", {"X-Error-Code": "RevisionNotFound"}
        elif "/tree/" in path:
            tree = [{"type": "file", "path": n, "size": len(d), "oid": HASHES[n]} for n, d in FILES.items()]
            data = json.dumps(tree).encode()
        else:
            data = json.dumps(
                {"id": REPO, "sha": COMMIT, "siblings": [{"rfilename": n} for n in FILES]}
            ).encode()
        self.send_response(status)
        for header, value in (headers | {"Content-Length": len(data)}).items():
            self.send_header(header, str(value))
        self.end_headers()
        return data

    def do_GET(self):
        data = self.do_HEAD()
        with suppress(ConnectionError):
            for start in range(0, len(data), 10_000_000):
                if start == 30_000_000:
                    self.server.flowing.wait(60)
                threading.Event().wait(0.15 if start else 0)  # progress is shown ten times a second at most
                self.wfile.write(data[start : start + 10_000_000])
