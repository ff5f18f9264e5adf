"""The console: the pages of `kodama.pages`, for whoever holds this launch's token."""

from dataclasses import dataclass
from hmac import compare_digest

from flask import Flask, Response, abort, request

from kodama.app import App
from kodama.pages.site import PUBLIC, make_site
from kodama_cli import console_forms
from kodama_cli.local.bucket_server import offer_bucket
from kodama_cli.local.stack import LocalStack


@dataclass(frozen=True)
class Launch:
    app: App
    port: int
    token: str
    account: str = "local:me"
    stack: str = ""
    """Empty for the local stack."""
    local: LocalStack | None = None
    """Its bucket is served beside the pages."""

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}/?token={self.token}"


def make_console(launch: Launch) -> Flask:
    site, guard = make_site(launch.app, account=launch.account, stack=launch.stack), _TokenGuard(launch)
    site.register_blueprint(console_forms.blueprint)
    site.before_request(guard.check)
    site.after_request(guard.set_cookie)
    if launch.local:
        offer_bucket(site, launch.local, f"http://127.0.0.1:{launch.port}")
    return site


class _TokenGuard:
    """Lets in only this computer's browser, on this page, with this launch's token."""

    def __init__(self, launch: Launch) -> None:
        self._token = launch.token
        # Browsers share cookies between ports, and two consoles may be open.
        self._cookie = f"kodama-token-{launch.port}"
        port = "" if launch.port == 80 else f":{launch.port}"
        self._hosts = {f"127.0.0.1{port}", f"localhost{port}"}

    def check(self) -> None:
        # Reject other host names, which would be DNS rebinding.
        host = request.headers.get("Host", "").lower()
        if host not in self._hosts:
            abort(403)
        origin = request.headers.get("Origin")
        if origin not in (None, f"http://{host}"):
            abort(403)
        if request.endpoint in PUBLIC or self._is_token(request.args.get("token")):
            return
        if not self._is_token(request.cookies.get(self._cookie)):
            abort(401)
        # SameSite counts every port of this computer as one site, so the cookie alone doesn't show who is asking.
        if origin is None and request.method not in ("GET", "HEAD"):
            abort(403)
        if request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin"):
            abort(403)

    def set_cookie(self, response: Response) -> Response:
        if response.status_code != 403 and self._is_token(request.args.get("token")):
            response.set_cookie(self._cookie, self._token, httponly=True, samesite="Strict")
        return response

    def _is_token(self, given: str | None) -> bool:
        return compare_digest((given or "").encode(errors="replace"), self._token.encode())
