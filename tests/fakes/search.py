"""Search engines on loopback, under the real ddgs.

    with FakeSearch() as search:
        search.hits = [hit("Title", "https://example.org/", "Snippet")]
        search.script("duckduckgo", 202, CHALLENGE)

An engine gives its scripted turns first, then `always[engine]`, or else `hits`. A turn is a list of hits, an
HTTP status, a page of text, or STALL. `hits` may be a function of the query. It works in this process only.
"""

import json
import threading
from collections import defaultdict
from contextlib import ExitStack, suppress
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import patch
from urllib.parse import parse_qsl, urlsplit

from ddgs.engines import ENGINES
from ddgs.http_client import HttpClient

from glassloop.tools import search

CHALLENGE = '<html><body><div class="anomaly-modal__body">Select every duck.</div></body></html>'
STALL = object()
KEPT = {"text": ("duckduckgo", "brave", "mojeek"), "news": ("duckduckgo", "bing")}
HOSTS = {
    "html.duckduckgo.com": ("duckduckgo", "web"),
    "duckduckgo.com": ("duckduckgo", "news"),
    "search.brave.com": ("brave", "web"),
    "www.mojeek.com": ("mojeek", "web"),
    "www.bing.com": ("bing", "news"),
}
MARKUP = {
    "duckduckgo": '<div class="result__body"><h2><a>{title}</a></h2><a href="{link}">{snippet}</a></div>',
    "brave": '<div data-type="web"><a href="{link}"><div class="title">{title}</div></a>'
    '<div class="snippet"><div class="content">{snippet}</div></div></div>',
    "mojeek": '<ul class="results"><li><h2><a href="{link}">{title}</a></h2>'
    '<p class="s">{snippet}</p></li></ul>',
    "bing": '<div class="newsitem" url="{link}" data-title="{title}" data-author="{source}">'
    '<span aria-label="{date}"></span><div class="snippet">{snippet}</div></div>',
}


def hit(title, link, snippet="", date=1_790_000_000, source="The Daily Example"):
    return {"title": title, "link": link, "snippet": snippet, "date": date, "source": source}


class FakeSearch:
    def __init__(self, hits=()):
        self.hits, self.always, self.turns, self.requests = hits, {}, defaultdict(list), []
        self.closing = threading.Event()

    def script(self, engine, *turns):
        self.turns[engine] += turns

    def block(self, status=202):
        self.always = {engine: status for engine, _ in HOSTS.values()}

    def __enter__(self):
        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.fake = self
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        send = HttpClient.request

        # Some engines build their addresses as they go, so the one sure place to redirect them is the client.
        def to_loopback(client, method, url, **options):
            return send(
                client, method, f"http://127.0.0.1:{server.server_port}/{url.split('//')[1]}", **options
            )

        kept = {kind: {name: ENGINES[kind][name] for name in names} for kind, names in KEPT.items()}
        self.stack = ExitStack()
        self.stack.enter_context(patch.object(HttpClient, "request", to_loopback))
        self.stack.enter_context(patch.dict(ENGINES, kept, clear=True))
        self.stack.enter_context(patch.dict("os.environ", NO_PROXY="127.0.0.1", no_proxy="127.0.0.1"))
        self.stack.enter_context(patch.object(search, "BACKOFF_S", 0.01))
        for step in (server.server_close, server.shutdown, self.closing.set):
            self.stack.callback(step)
        return self

    def __exit__(self, *_):
        self.stack.close()

    def answer(self, path, fields):
        if path.strip("/") == "duckduckgo.com":
            return 200, '<script>vqd="4-123"</script>'
        engine, kind = HOSTS[path.split("/")[1]]
        self.requests.append({"engine": engine, "kind": kind, **fields})
        turn = self.turns[engine].pop(0) if self.turns[engine] else self.always.get(engine, self.hits)
        turn = turn(fields["q"]) if callable(turn) else turn
        if turn is STALL:
            self.closing.wait(30)
            return 504, ""
        if isinstance(turn, int):
            return turn, ""
        if isinstance(turn, str):
            return 200, turn
        if (engine, kind) == ("duckduckgo", "news"):
            return 200, json.dumps(
                {"results": [{**x, "url": x["link"], "excerpt": x["snippet"]} for x in turn]}
            )
        items = (MARKUP[engine].format(**{key: escape(str(x[key])) for key in x}) for x in turn)
        return 200, f"<html><body>{''.join(items)}</body></html>"


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        url = urlsplit(self.path)
        form = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        status, page = self.server.fake.answer(url.path, dict(parse_qsl(form or url.query)))
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.send_header("Content-Length", str(len(page.encode())))
            self.end_headers()
            self.wfile.write(page.encode())

    do_POST = do_GET
