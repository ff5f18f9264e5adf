"""The HTTP API as a WSGI application, with a health check that only the local stack has."""

from typing import Any
from urllib.parse import quote

from flask import Flask, request

from kodama_cli.local.stack import LocalStack


def web_app(stack: LocalStack) -> Flask:
    web = Flask(__name__, static_folder=None)

    @web.get("/health")
    def health() -> dict[str, int]:
        return {"pending": stack.pending()}

    @web.route("/<path:_path>", methods=["GET", "POST"])
    def gateway(_path: str) -> Any:
        target = f"{quote(request.path)}?{request.query_string.decode('latin-1')}"
        headers = {**dict(request.headers), "X-Forwarded-Proto": request.scheme}
        answer = stack.request(request.method, target, headers, request.get_data(), request.remote_addr or "")
        cookies = [("Set-Cookie", cookie) for cookie in answer.cookies]
        return answer.body, answer.status, [*answer.headers.items(), *cookies]

    return web
