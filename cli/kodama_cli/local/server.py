"""The HTTP API as a WSGI application, with a health check that only the local stack has."""

from typing import Any

from flask import Flask, request

from kodama_cli.local.stack import LocalStack


def web_app(stack: LocalStack) -> Flask:
    web = Flask(__name__, static_folder=None)

    @web.get("/health")
    def health() -> dict[str, int]:
        return {"pending": stack.pending()}

    @web.route("/<path:_path>", methods=["GET", "POST"])
    def gateway(_path: str) -> Any:
        answer = stack.request(request.method, request.full_path, dict(request.headers), request.get_data())
        return answer.body, answer.status, dict(answer.headers)

    return web
