"""The pages through the real function, with its role, behind the local HTTP API."""

import json
import re
from urllib.parse import quote, urlencode

import pytest
from flask import request

from kodama.pages import function
from kodama.people.sign_ins import WRONG_TRIES_AN_HOUR
from kodama_cli.local.gateway import MAX_PAYLOAD_BYTES, AnswerTooLarge
from kodama_cli.local.server import web_app

HOST = {"Host": "pages.test", "Origin": "https://pages.test"}
FORM = {**HOST, "Content-Type": "application/x-www-form-urlencoded"}


def enter(stack, token, source="192.0.2.1"):
    return stack.request("POST", "/web/enter", FORM, urlencode({"token": token}).encode(), source)


@pytest.fixture
def signed_in(stack, new_link):
    [cookie] = enter(stack, new_link("local:me")).cookies
    return {**HOST, "Cookie": f"kodama-language=en; {cookie.partition(';')[0]}"}


@pytest.fixture
def mirror(monkeypatch):
    """Adds a route that says what it was given, and gives the list of the sites that were made."""
    make, made = function.make_served_site, []

    def reflect(name):
        return {"name": name, "query": request.args.getlist("q"), "body": request.get_data().hex(), "url": request.url}

    def with_mirror(app):
        made.append(make(app))
        made[-1].add_url_rule("/mirror/<path:name>", view_func=reflect, methods=["GET", "POST"])
        return made[-1]

    monkeypatch.setattr(function, "make_served_site", with_mirror)
    return made


def test_only_someone_with_a_cookie_gets_a_page(stack, signed_in, seeds):
    seeds.memories("川沿いを歩いた")
    assert "川沿いを歩いた" in stack.request("GET", "/web/memories", signed_in, b"").body.decode()
    assert stack.request("GET", "/web/memories", HOST, b"").status == 401


def test_every_link_and_file_of_the_first_page_is_reached_through_the_api(stack, signed_in):
    page = stack.request("GET", "/web/memories", signed_in, b"").body.decode()
    links = set(re.findall(r'(?:href|src)="(/[^"#]*)', page))
    assert "/web/home" in links
    assert {link: stack.request("GET", link, signed_in, b"").status for link in links} == dict.fromkeys(links, 200)


@pytest.mark.parametrize("name", ["日記/春 の 川.md", "100%", "%E6%97%A5", "a+b", "café"])
def test_a_path_a_query_and_a_binary_body_arrive_as_they_were_sent(mirror, stack, signed_in, name):
    target = f"/web/mirror/{quote(name)}?{urlencode([('q', name), ('q', 'a,b&c')])}"
    sent = {"name": name, "query": [name, "a,b&c"], "body": "ff00"}
    assert stack.request("POST", target, signed_in, b"\xff\0").json().items() >= sent.items()
    over_http = web_app(stack).test_client(use_cookies=False).post(target, headers=signed_in, data=b"\xff\0")
    assert over_http.json.items() >= sent.items()


def test_a_warm_container_makes_the_site_once_and_knows_its_address(mirror, stack, signed_in):
    assert stack.request("GET", "/web/mirror/a", signed_in, b"").json()["url"] == "https://pages.test/web/mirror/a"
    assert len(mirror) == 1


def test_a_picture_comes_out_whole(stack, signed_in):
    page = stack.request("GET", "/web/personas", signed_in, b"").body.decode()
    picture = re.search(r'src="([^"]+\.png[^"]*)"', page)[1]
    assert stack.request("GET", picture, signed_in, b"").body.startswith(b"\x89PNG\r\n")


def test_wrong_tries_are_counted_by_the_address_that_the_api_saw(stack, new_link):
    for _ in range(WRONG_TRIES_AN_HOUR):
        enter(stack, "wrong", "192.0.2.1")
    token = new_link("local:me")
    assert (enter(stack, token, "192.0.2.1").status, enter(stack, token, "192.0.2.2").status) == (422, 200)


def test_cookies_travel_in_lists_of_their_own(stack):
    def echo(event, _context):
        return {"statusCode": 200, "cookies": event["cookies"], "body": json.dumps(event["headers"])}

    stack.handlers["web"] = echo
    answer = web_app(stack).test_client(use_cookies=False).get("/web/a/b", headers={"Cookie": "a=1; b=2"})
    assert answer.headers.getlist("Set-Cookie") == ["a=1", "b=2"]
    assert "cookie" not in json.loads(answer.data)


def test_an_answer_that_lambda_would_refuse_is_a_500(stack):
    stack.handlers["web"] = lambda *_: {"statusCode": 200, "body": "x" * MAX_PAYLOAD_BYTES}
    assert stack.request("GET", "/web/large", {}, b"").status == 500
    assert [type(crash) for crash in stack.crashes] == [AnswerTooLarge]


@pytest.mark.parametrize("environ", [{"KODAMA_PAGES": "off"}])
def test_with_the_pages_off_there_is_no_route_and_the_other_functions_know(stack):
    assert stack.request("GET", "/web/enter", HOST, b"").status == 404
    assert {one.variables["KODAMA_PAGES"] for one in stack.template.functions.values()} == {"off"}


@pytest.mark.parametrize(
    ("environ", "address"),
    [({}, "http://127.0.0.1:8080"), ({"KODAMA_PUBLIC_URL": "https://tunnel.test/"}, "https://tunnel.test")],
)
def test_links_lead_to_the_server_unless_an_address_is_set(stack, address):
    assert stack.serve_at("http://127.0.0.1:8080") == address
    assert stack.app_of("reply").settings.get("KODAMA_PUBLIC_URL") == address
