"""Search engines on loopback, under the real ddgs.

    with FakeSearch() as search:
        search.hits = [hit("Title", "https://example.org/", "Snippet")]
        search.script("duckduckgo", 202, CHALLENGE)

An engine gives its scripted turns first, then `always[engine]`, or else `hits`. A turn is a list of hits, an
HTTP status, a page of text, or STALL. `hits` may be a function of the query.

Inside the `with`, every thread of this process searches the fake. For another process, start the app with
`[*search.command, "--port", "7860"]`; the script and `requests` stay in this one.
"""

import json
import os
import sys
import threading
from collections import defaultdict
from contextlib import ExitStack, contextmanager, suppress
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from unittest.mock import patch
from urllib.parse import parse_qsl, quote, urlsplit

from ddgs.http_client import HttpClient

from glassloop.tools.web import search

CHALLENGE = '<html><body><div class="anomaly-modal__body">Select every duck.</div></body></html>'
STALL = object()
# The pages that two engines read before they search.
OPENINGS = {
    "duckduckgo.com": '<script>vqd="4-123"</script>',
    "www.startpage.com": "<html><form></form></html>",
}
HOSTS = {
    "html.duckduckgo.com": ("duckduckgo", "web"),
    "duckduckgo.com": ("duckduckgo", "news"),
    "search.brave.com": ("brave", "web"),
    "search.yahoo.com": ("yahoo", "web"),
    "news.search.yahoo.com": ("yahoo", "news"),
    "www.startpage.com": ("startpage", "web"),
    "en.wikipedia.org": ("wikipedia", "web"),
    "www.mojeek.com": ("mojeek", "web"),
    "www.bing.com": ("bing", "news"),
}
MARKUP = {
    "duckduckgo": '<div class="result__body"><h2><a>{title}</a></h2><a href="{link}">{snippet}</a></div>',
    "brave": '<div data-type="web"><a href="{link}"><div class="title">{title}</div></a>'
    '<div class="snippet"><div class="content">{snippet}</div></div></div>',
    "mojeek": '<ul class="results"><li><h2><a href="{link}">{title}</a></h2>'
    '<p class="s">{snippet}</p></li></ul>',
    "yahoo": '<div class="relsrch"><div class="compTitle"><a href="{wrapped}"><h3>{title}</h3></a></div>'
    '<div class="compText">{snippet}</div></div>',
    "yahoo news": '<div id="web"><li><a></a><h4><a href="{wrapped}">{title}</a></h4><p>{snippet}</p>'
    '<span class="source">{source}</span><span class="time">{date}</span></li></div>',
    "startpage": '<div class="result css-1"><a href="{link}"><h2>{title}</h2></a><p>{snippet}</p></div>',
    "bing": '<div class="newsitem" url="{link}" data-title="{title}" data-author="{source}">'
    '<span aria-label="{date}"></span><div class="snippet">{snippet}</div></div>',
}


def hit(title, link, snippet="", date=1_790_000_000, source="The Daily Example"):
    return {"title": title, "link": link, "snippet": snippet, "date": date, "source": source}


@contextmanager
def redirected(fake_url):
    """Some engines build their addresses as they go, so the one sure place to redirect them is the client."""
    send = HttpClient.request

    def to_loopback(client, method, url, **options):
        return send(client, method, f"{fake_url}/{url.split('//', 1)[1]}", **options)

    with (
        patch.object(HttpClient, "request", to_loopback),
        patch.dict("os.environ", NO_PROXY="127.0.0.1", no_proxy="127.0.0.1"),
        patch.object(search, "BACKOFF_S", 0.01),
    ):
        os.environ.pop("DDGS_PROXY", None)
        yield


class FakeSearch:
    def __init__(self, hits=()):
        self.hits, self.always, self.turns, self.requests = hits, {}, defaultdict(list), []
        self.closing = threading.Event()

    def script(self, engine, *turns):
        self.turns[engine] += turns

    def block(self, status=202):
        self.always = {engine: status for engine, _ in HOSTS.values()}

    def __enter__(self):
        server = ThreadingHTTPServer(("127.0.0.1", 0), SearchHandler)
        server.fake = self
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        self.url = f"http://127.0.0.1:{server.server_port}"
        # -P keeps this folder off the path, where its openai.py would hide the SDK.
        self.command = [sys.executable, "-P", __file__, self.url]
        self.stack = ExitStack()
        self.stack.enter_context(redirected(self.url))
        for step in (server.server_close, server.shutdown, self.closing.set):
            self.stack.callback(step)
        return self

    def __exit__(self, *_):
        self.stack.close()

    def answer(self, path, fields):
        if opening := OPENINGS.get(path.strip("/")):
            return 200, opening
        engine, kind = HOSTS[path.split("/")[1]]
        fields["q"] = next(fields[key] for key in ("q", "p", "query", "search", "titles") if key in fields)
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
        if engine == "wikipedia":
            if "titles" in fields:
                return 200, json.dumps({"query": {"pages": {"1": {"extract": turn[0]["snippet"]}}}})
            return 200, json.dumps(["", [x["title"] for x in turn], [], [x["link"] for x in turn]])
        hits = [x | {"wrapped": f"https://r.example/RU={quote(x['link'], safe='')}/RK=2"} for x in turn]
        markup = MARKUP.get(f"{engine} {kind}") or MARKUP[engine]
        items = (markup.format(**{key: escape(str(x[key])) for key in x}) for x in hits)
        return 200, f"<html><body>{''.join(items)}</body></html>"


class SearchHandler(BaseHTTPRequestHandler):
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


if __name__ == "__main__":
    from glassloop.app import main

    with redirected(sys.argv.pop(1)):
        main()
