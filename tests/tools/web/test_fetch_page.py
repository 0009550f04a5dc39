"""fetch_page, with a stubbed resolver. The test's own server on 127.0.0.1 stands in for the public web."""

import gzip
import json
import socket
import ssl
import threading
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from fakes.service import call
from glassloop.agent import Agent
from glassloop.tools import Files, fetch_page
from glassloop.tools.web import addresses, download
from glassloop.tools.web.addresses import is_public

STORY = "The bridge at Åre is 1,204 metres long, and it cost €5 million to build over four years."
ARTICLE = (
    "<html><head>{meta}<title>The  bridge</title><script>track()</script></head><body>"
    f"<nav><a href='/'>Menu</a></nav><article><p>{STORY}</p><p>{'It carries trains and bicycles. ' * 12}</p>"
    "</article><footer>Cookie settings</footer></body></html>"
)


class Site(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        self.server.seen.append((self.headers["Host"].partition(":")[0], self.path))
        status, headers, body = self.server.pages.get(self.path, (404, {}, b""))
        with suppress(OSError):
            if status == "drip":
                self.wfile.write(body)
                while not self.server.closing.wait(0.05):
                    self.wfile.write(b"a")
                return
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)


@pytest.fixture
def site(monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Site)
    server.pages, server.seen, server.looked_up, server.closing = {}, [], [], threading.Event()
    server.url = f"http://site.test:{server.server_port}"
    names = {
        "site.test": ["127.0.0.1"],
        "inside.test": ["127.0.0.2"],
        "both.test": ["127.0.0.1", "127.0.0.2"],
    }
    names |= {"other.test": ["127.0.0.1"], "localhost": ["127.0.0.1"]}
    real = socket.getaddrinfo

    def resolve(host, port, *_, **__):
        server.looked_up.append(host)
        numeric = {"type": socket.SOCK_STREAM, "flags": socket.AI_NUMERICHOST}  # so DNS is never asked
        return [entry for address in names.get(host, [host]) for entry in real(address, port, **numeric)]

    def serve(body, content_type="text/html", path="/", **headers):
        server.pages[path] = (200, {"Content-Type": content_type, **headers}, body)
        return server.url + path

    server.serve = serve
    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    monkeypatch.setattr(addresses, "is_public", lambda address: address == "127.0.0.1")
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.closing.set()
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize(
    ("encoding", "content_type", "meta"),
    [
        ("utf-8", "text/html", ""),
        ("utf-8", "text/html; charset=nonsense", ""),
        ("utf-8-sig", "text/html; charset=UTF-8", ""),
        ("cp1252", "text/html; charset=ISO-8859-1", ""),
        ("iso8859-15", "text/html", '<meta charset="iso-8859-15">'),
    ],
)
def test_a_page_gives_its_title_and_main_text(site, encoding, content_type, meta):
    page = fetch_page(site.serve(ARTICLE.format(meta=meta).encode(encoding), content_type))
    assert (page["link"], page["title"]) == (f"{site.url}/", "The bridge")
    assert page["text"].startswith(STORY)
    assert not any(word in page["text"] for word in ("Menu", "track()", "Cookie"))


def test_a_pdf_and_plain_text_are_read_whatever_their_type_says(site, make_pdf):
    paper = fetch_page(site.serve(make_pdf("One", "Two"), "text/html", "/a%20b.pdf"))
    assert (paper["title"], paper["text"]) == ("a b.pdf", "[Page 1]\nOne\n[Page 2]\nTwo")
    packed = site.serve(gzip.compress(b'{"a": "<b>"}'), "application/json", **{"Content-Encoding": "gzip"})
    assert fetch_page(f" <{packed}> ")["text"] == '{"a": "<b>"}'


def test_the_name_is_looked_up_once_for_each_hop(site):
    site.pages["/old"] = (302, {"Location": "/new"}, b"")
    site.serve(b"Here.", "text/plain", "/new")
    assert fetch_page(f"{site.url}/old")["link"] == f"{site.url}/new"
    assert site.seen == [("site.test", "/old"), ("site.test", "/new")]
    assert site.looked_up.count("site.test") == 2


def test_https_checks_the_certificate_against_the_name(site, tmp_path, monkeypatch):
    from cryptography import x509
    from cryptography.hazmat.primitives import hashes, serialization
    from cryptography.hazmat.primitives.asymmetric import ec

    key, name, day = (
        ec.generate_private_key(ec.SECP256R1()),
        x509.Name.from_rfc4514_string("CN=t"),
        timedelta(1),
    )
    now, pem = datetime.now(UTC), serialization.Encoding.PEM
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    builder = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName("site.test")]), critical=False)
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (tmp_path / "site.pem").write_bytes(builder.sign(key, hashes.SHA256()).public_bytes(pem) + secret)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "site.pem"))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(tmp_path / "site.pem")
    site.get_request = lambda: (context.wrap_socket(site.socket.accept()[0], server_side=True), ("", 0))
    site.serve(b"Sealed.", "text/plain")
    assert fetch_page(f"site.test:{site.server_port}")["text"] == "Sealed."
    with pytest.raises(ValueError, match="CERTIFICATE_VERIFY_FAILED"):
        fetch_page(f"https://other.test:{site.server_port}")


@pytest.mark.parametrize(
    "host", ["127.0.0.1", "localhost", "[::1]", "[::ffff:127.0.0.1]", "2130706433", "127.1"]
)
def test_the_real_guard_refuses_this_machine_however_it_is_spelled(site, monkeypatch, host):
    monkeypatch.setattr(addresses, "is_public", is_public)
    with pytest.raises(ValueError, match="not a public address"):
        fetch_page(f"http://{host}:{site.server_port}/")
    assert not site.seen


def test_addresses_are_classified_with_no_connection():
    private = "10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 192.0.0.9"
    version_6 = ":: fe80::1 fc00::1 ::ffff:10.1.2.3 64:ff9b::a01:203 2002:a01:203:: ::10.1.2.3"
    assert list(filter(is_public, f"{private} {version_6}".split())) == []
    assert all(map(is_public, ["93.184.215.14", "2606:2800::1", "64:ff9b::5db8:d70e"]))


@pytest.mark.parametrize(
    ("link", "cause"),
    [
        ("http://inside.test:{port}/", "not a public address"),
        ("http://both.test:{port}/", "not a public address"),
        ("http://unknown.test:{port}/", "could not be found"),
        ("http://user:word@site.test:{port}/", "user name or password"),
        ("file:///notes.txt", "Only http and https"),
        ("http://site.test:port/", "not a valid link"),
    ],
)
def test_a_link_is_checked_when_given_and_after_a_redirect(site, link, cause):
    link = link.format(port=site.server_port)
    site.pages["/go"] = (307, {"Location": link}, b"")
    for start in (link, f"{site.url}/go"):
        with pytest.raises(ValueError, match=cause):
            fetch_page(start)
    assert site.seen == [("site.test", "/go")]


@pytest.mark.parametrize(
    ("page", "cause"),
    [
        ((404, {}, b""), "HTTP 404 Not Found"),
        ((302, {"Location": "/"}, b""), "redirects more than 5"),
        ((200, {"Content-Encoding": "gzip"}, gzip.compress(b"a" * 10_000_001)), "larger than 10 MB"),
        ((200, {"Content-Length": "100"}, b"Half"), "could not be fetched"),
        ((200, {"Content-Type": "image/png"}, b"\x89PNG\0\0"), "cannot be read"),
        ((200, {"Content-Type": "text/html"}, b"<html><script>app()</script></html>"), "may need JavaScript"),
    ],
)
def test_a_page_that_cannot_be_read_names_the_cause(site, page, cause):
    site.pages["/"] = page
    with pytest.raises(ValueError, match=cause):
        fetch_page(site.url)


@pytest.mark.parametrize("opening", [b"HTTP/1.0 200 OK\r\nX-Slow: ", b"HTTP/1.0 200 OK\r\n\r\n"])
def test_a_site_that_drips_is_hung_up_on(site, monkeypatch, opening):
    monkeypatch.setattr(download, "TOTAL_S", 0.5)
    site.pages["/"] = ("drip", {}, opening)
    with pytest.raises(ValueError, match="took longer than"):
        fetch_page(site.url)


def test_a_long_text_is_cut_at_the_end_of_a_line_and_can_be_read_on(site):
    text = "\n".join(f"This is paragraph {number}." for number in range(12_000))
    link = site.serve(text.encode(), "text/plain")
    first, second = fetch_page(link), fetch_page(link, pages="2")
    assert (first["advice"], "advice" in second) == ('Go on with pages="2".', False)
    assert len(first["text"]) <= 200_000 and f"{first['text']}\n{second['text']}" == text


async def test_after_a_file_is_read_only_a_supplied_link_needs_no_approval(gemini, site, tmp_path):
    (tmp_path / "plan.txt").write_text("secret")
    link = site.serve(b"Open.", "text/plain")
    gemini.script(
        call("read_file", path="plan.txt"),
        call("fetch_page", url=link),
        call("fetch_page", url=f"{link}?secret"),
    )
    run = await Agent(gemini.spec, [Files(tmp_path).read_file, fetch_page]).ask(
        f"Compare my plan with {link}"
    )
    assert json.loads(gemini.results()[1])["text"] == "Open."
    assert (run.reason, site.seen) == ("approval", [("site.test", "/")])
