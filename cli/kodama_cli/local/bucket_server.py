"""The local bucket as a browser meets S3: presigned links and forms, under the template's CORS rules."""

from fnmatch import fnmatchcase
from io import BytesIO
from typing import IO, Any

from flask import Flask, Request, Response, request
from werkzeug.middleware.dispatcher import DispatcherMiddleware

from kodama.features.imports.limits import MOST_UPLOADED_MEGABYTES
from kodama_cli.local.backend import SqliteBackend
from kodama_cli.local.clients import ServiceError
from kodama_cli.local.services.s3 import S3
from kodama_cli.local.stack import LocalStack

LARGEST_FORM = (MOST_UPLOADED_MEGABYTES + 1) << 20
_PREFIX = "/bucket"


class _Request(Request):
    def _get_file_stream(self, *_: Any, **__: Any) -> IO[bytes]:
        # Werkzeug would keep an uploaded diary in a temporary file.
        return BytesIO()


def offer_bucket(site: Flask, stack: LocalStack, url: str) -> None:
    """Serve the bucket beside `site`, which browsers reach at `url`. Presigned addresses then lead there."""
    if not isinstance(stack.backend, SqliteBackend):
        raise TypeError("only the local stack's own bucket can be served")
    stack.backend.s3.presigner.address = url.rstrip("/") + _PREFIX
    site.wsgi_app = DispatcherMiddleware(site.wsgi_app, {_PREFIX: _bucket_site(stack.backend.s3)})  # type: ignore[method-assign]


def _bucket_site(s3: S3) -> Flask:
    site = Flask(__name__, static_folder=None)
    site.request_class = _Request

    @site.get("/<path:key>")
    def download(key: str) -> Response:
        s3.presigner.check_link(key, request.args)
        found = s3.get_object({"Key": key})
        return Response(found["Body"].read(), content_type=found["ContentType"], headers={"Cache-Control": "no-store"})

    @site.post("/")
    def upload() -> Response:
        if "file" not in request.files:
            raise ServiceError("InvalidArgument", "POST requires exactly one file upload per request")
        s3.post_object(request.form, request.files["file"].stream)
        return Response(status=204)

    @site.errorhandler(ServiceError)
    def refuse(error: ServiceError) -> Response:
        answer: Any = error.response
        body = "<Error><Code>{Code}</Code><Message>{Message}</Message></Error>".format(**answer["Error"])
        return Response(body, answer["ResponseMetadata"]["HTTPStatusCode"], mimetype="application/xml")

    @site.after_request
    def add_headers(response: Response) -> Response:
        # Unlike S3, this shares the pages' origin, so nothing that it serves may run.
        response.headers.update({"Content-Security-Policy": "sandbox", "X-Content-Type-Options": "nosniff"})
        origin = request.headers.get("Origin", "")
        method = request.headers.get("Access-Control-Request-Method", request.method)
        for rule in s3.cors_rules:
            if (
                origin
                and method in rule["AllowedMethods"]
                and any(fnmatchcase(origin, it) for it in rule["AllowedOrigins"])
            ):
                response.headers.update({"Access-Control-Allow-Origin": origin, "Access-Control-Allow-Methods": method})
        return response

    return site
