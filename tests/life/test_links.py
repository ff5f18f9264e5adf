"""Downloading and extracting, against the `web` stand-in or a loopback server that the test starts."""

import gzip
import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2
import pytest
from werkzeug.serving import make_ssl_devcert

from kodama.life.links import download
from kodama.life.links.model import addresses_in
from kodama.life.links.reading import read_link
from tests.standins.web import PUBLIC, article

URL = "https://birds.example/herons"
PROSE = "Grey herons stand still in shallow water for minutes at a time, and then strike at a passing fish."
PAGE = article("Herons", PROSE, "They nest together in tall trees, and come back to the same ones every spring.")
JAPANESE = "アオサギは浅い水の中で何分もじっと立ち、通りかかった魚を素早く捕らえます。①巣は高い木の上に作ります。"
HTML = {"Content-Type": "text/html"}


def read(url=URL, chars=6000, seconds=60):
    return read_link(url, "en", chars=chars, seconds=seconds)


@pytest.mark.parametrize(
    ("message", "address"),
    [
        ("See https://a.example/b?c=1&d=2.", "https://a.example/b?c=1&d=2"),
        ("https://a.example/wiki/時をかける少女", "https://a.example/wiki/時をかける少女"),
        ("https://a.example/wiki/時をかける少女を要約して", "https://a.example/wiki/時をかける少女"),
        ("(see https://a.example/b), ok?", "https://a.example/b"),
        ("https://a.example/wiki/Go_(game)!", "https://a.example/wiki/Go_(game)"),
        ("<https://a.example/b> and [it](https://a.example/b)", "https://a.example/b"),
        ("https://a.example/café-au-lait", "https://a.example/café-au-lait"),
        ("これhttps://a.example/bを要約して", "https://a.example/b"),
        ("「https://a.example/b」。どう？", "https://a.example/b"),
        ("https://a.example/wiki/アオサギを要約して", "https://a.example/wiki/アオサギ"),
        ("https://a.example/b/これ読んで", "https://a.example/b/"),
    ],
)
def test_an_address_is_told_from_the_sentence_around_it(message, address):
    assert addresses_in(message) == [address]


def test_the_main_text_is_read_from_the_very_address_that_was_checked(web):
    web.serve(URL, PAGE)
    web.names["birds.example"] = ["2606:2800:220:1::1", PUBLIC]
    link = read()
    assert (link.title, link.cause, link.is_partial) == ("Herons", None, False)
    assert PROSE in link.text
    assert not any(word in link.text for word in ("Shop", "Cookie", "track"))
    [request] = web.requests
    assert (request.url.host, request.headers["host"], web.lookups) == (PUBLIC, "birds.example", ["birds.example"])


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "10.1.2.3", "172.16.0.9", "192.168.1.1", "169.254.10.10", "100.64.0.1", "0.0.0.0", "224.0.0.9"),
        *("192.0.0.100", "::1", "::", "fe80::1", "fd12::1", "ff0e::1", "::ffff:10.1.2.3", "64:ff9b::a01:203"),
        "2002:a01:203::1",
    ],
)
def test_a_name_with_any_address_that_is_not_public_is_refused_first_hand_and_after_a_redirect(web, address):
    web.serve("http://inner.example/", PAGE)
    web.names["inner.example"] = [PUBLIC, address]
    web.redirect(URL, "http://inner.example/")
    assert (read("http://inner.example/").cause, read().cause) == ("not_public", "not_public")
    assert [request.headers["host"] for request in web.requests] == ["birds.example"]


@pytest.mark.parametrize("to", ["ftp://birds.example/", "http://birds.example:8080/", "https://me:pw@birds.example/"])
def test_other_schemes_ports_and_passwords_are_refused(web, to):
    web.redirect(URL, to)
    assert (read().cause, len(web.requests)) == ("not_public", 1)


def test_redirects_are_followed_without_cookies_but_not_for_ever(web):
    web.serve("https://birds.example/short", status=301, headers={"Location": "/herons", "Set-Cookie": "a=1"})
    web.serve(URL, PAGE)
    assert PROSE in read("https://birds.example/short").text
    assert "cookie" not in web.requests.pop().headers
    web.requests.clear()
    web.redirect(URL, URL)
    assert (read().cause, len(web.requests)) == ("too_many_redirects", 1 + download.MAX_REDIRECTS)


@pytest.mark.parametrize(
    ("response", "cause"),
    [
        ({"status": 403}, "refused"),
        ({"status": 404}, "missing"),
        ({"status": 500}, "site_error"),
        ({"content": b"%PDF", "headers": {"Content-Type": "application/pdf"}}, "not_text"),
        ({"html": "<html><body><div id=app></div><script>draw()</script></body></html>"}, "no_text"),
        ({"html": ""}, "no_text"),
        ({"html": f"<html><body>{'<p>a</p>' * 40_000}</body></html>"}, "too_large"),
    ],
    ids=lambda it: it if isinstance(it, str) else "",
)
def test_a_page_that_cannot_be_read_has_a_cause(web, response, cause):
    web.serve(URL, **response)
    assert read().cause == cause


def test_a_bad_or_unknown_address_has_a_cause():
    causes = [read(url).cause for url in ("https://nowhere.example/", "http://[x]/", "http:///a", "http://a:b/")]
    assert causes == ["no_such_site", "malformed", "malformed", "malformed"]


@pytest.mark.parametrize("encoding", ["identity", "gzip"])
def test_an_endless_page_is_given_up_at_the_size_limit(web, encoding):
    megabyte, sent = b"a" * 2**20, []

    def endless():
        while True:
            sent.append(1)
            yield gzip.compress(megabyte) if encoding == "gzip" else megabyte

    web.serve(URL, content=endless(), headers=HTML | {"Content-Encoding": encoding})
    assert (read().cause, len(sent)) == ("too_large", 3)


def test_the_time_limit_covers_even_a_resolver_that_never_answers(web, monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(download, "resolve", lambda _: released.wait() and [PUBLIC])
    assert read(seconds=0.01).cause == "too_slow"
    released.set()


@pytest.mark.parametrize(
    ("codec", "header", "meta"),
    [("cp932", "; charset=Shift_JIS", ""), ("cp932", "", '<meta charset="x-sjis">'), ("utf-8", "; charset=odd", "")],
)
def test_japanese_is_read_in_the_encodings_that_sites_use(web, codec, header, meta):
    body = article("アオサギ", JAPANESE).replace("<head>", f"<head>{meta}").encode(codec)
    web.serve(URL, content=body, headers={"Content-Type": f"text/html{header}"})
    assert JAPANESE in read().text


def test_a_long_page_is_cut_and_one_drawn_by_scripts_gives_its_description(web):
    web.serve(URL, PAGE)
    assert (read(chars=120).is_partial, "nest" in read(chars=120).text) == (True, False)
    web.serve(URL, f'<html><head><meta property="og:description" content="{PROSE}"></head><body></body></html>')
    assert read().text == PROSE


@pytest.fixture
def over_tls(web, monkeypatch, tmp_path):
    """Real HTTPS, with every connection turned to a loopback server that has a certificate for birds.example."""
    certificate, key = make_ssl_devcert(str(tmp_path / "site"), host="birds.example")
    hung_up = threading.Event()

    class Site(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            try:
                self.wfile.write(PAGE.encode())
                while self.path == "/drip" and not hung_up.wait(0.01):
                    self.wfile.write(b" ")
            except OSError:
                hung_up.set()

    class ToLoopback(httpx2.HTTPTransport):
        def handle_request(self, request):
            request.url = request.url.copy_with(host="127.0.0.1", port=server.server_port)
            return super().handle_request(request)

    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    trusting = ssl.create_default_context(cafile=certificate)
    monkeypatch.setattr(download, "new_transport", lambda: ToLoopback(verify=trusting))
    web.names = {"birds.example": [PUBLIC], "other.example": [PUBLIC]}
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield hung_up
        hung_up.set()
        server.shutdown()


def test_the_certificate_is_checked_against_the_name(over_tls):
    assert PROSE in read().text
    assert read("https://other.example/").cause == "unreachable"


def test_a_page_that_drips_is_given_up_and_hung_up_on(over_tls):
    assert read("https://birds.example/drip", seconds=2).cause == "too_slow"
    assert over_tls.wait(60)
