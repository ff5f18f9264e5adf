import os
import re
import socket
import subprocess
import sys
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener

import pytest
from click.testing import CliRunner

from kodama.texts import Problem
from kodama_cli.commands.console import command
from kodama_cli.options import Invocation


def test_every_route_but_the_static_files_answers_401_without_the_token(console_site):
    client = console_site.test_client()
    for rule in console_site.url_map.iter_rules():
        for method in rule.methods if rule.endpoint not in ("static", "assets.joined") else ():
            assert client.open(re.sub("<.*?>", "x", rule.rule), method=method).status_code == 401, rule


def test_a_wrong_token_gets_no_cookie(console_site):
    for query in ("token=", "token=the-toke", "token=トークン", "as=me"):
        answer = console_site.test_client().get(f"/?{query}")
        assert (answer.status_code, "Set-Cookie" in answer.headers) == (401, False), query
        assert "kodama console" in answer.text


def test_the_printed_address_opens_the_chat_and_leaves_a_cookie_for_this_port(console_site):
    client = console_site.test_client()
    answer = client.get("/?token=the-token")
    assert answer.status_code == 200
    assert answer.headers["Set-Cookie"] == "kodama-token-8765=the-token; HttpOnly; Path=/; SameSite=Strict"
    assert "the-token" not in answer.text
    assert client.get("/memories").status_code == 200


def test_another_host_name_is_refused_even_with_the_token(console_site):
    for host in ("example.test:8765", "127.0.0.1.example.test:8765", "127.0.0.1:1", "localhost"):
        answer = console_site.test_client().get("/?token=the-token", headers={"Host": host})
        assert (answer.status_code, "Set-Cookie" in answer.headers) == (403, False), host


def test_a_post_from_another_page_changes_nothing(console, stack):
    del console.environ_base["HTTP_ORIGIN"]
    for origin in ("https://example.test", "http://127.0.0.1:3000", "null", None):
        answer = console.post("/chat/messages", data={"text": "hello"}, headers={"Origin": origin} if origin else {})
        assert (answer.status_code, stack.pending()) == (403, 0), origin


def test_a_page_on_another_port_cannot_borrow_the_cookie_to_read(console):
    assert console.get("/memories?q=x", headers={"Sec-Fetch-Site": "same-site"}).status_code == 403


def test_pages_allow_no_inline_or_remote_code_and_are_never_cached(console):
    headers = console.get("/").headers
    but_for_the_bucket = re.sub(
        r"((?:img|connect)-src 'self') https://bucket\.local\.invalid;", r"\1;", headers["Content-Security-Policy"]
    )
    assert not re.search(r"unsafe|http|\*|data:", but_for_the_bucket)
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    assert headers["Cache-Control"] == "no-store"


def test_the_command_prints_an_address_that_works_and_stops_when_told(tmp_path):
    arguments = [sys.executable, "-m", "kodama_cli", "--data", tmp_path, "console", "--port", "0", "--no-browser"]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, text=True, env=os.environ) as process:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/\?token=[\w-]{43}$", process.stdout.readline())[0]
            fetch = build_opener(ProxyHandler({})).open
            assert fetch(url).status == 200
            with pytest.raises(HTTPError, match="401"):
                fetch(url.partition("?")[0])
        finally:
            process.terminate()
    assert process.returncode == 0


def test_a_port_in_use_is_named(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        result = CliRunner().invoke(command, ["--port", port, "--no-browser"], obj=Invocation(tmp_path, None))
    assert isinstance(result.exception, Problem)
    assert port in str(result.exception)
