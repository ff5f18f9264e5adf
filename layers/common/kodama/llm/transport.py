"""Sends one request through the openai SDK. Import it late: it is slow to load."""

import logging
from concurrent.futures import Future
from functools import cache
from threading import Thread
from typing import Any

from kodama.collector import loading_for_good
from kodama.llm import bedrock
from kodama.llm.config import OPENAI_URL, Endpoint
from kodama.llm.errors import ModelBusy, ModelRejected

with loading_for_good():
    import httpx2
    import openai

    from kodama.tls import shared_context

_CONNECT_WITHIN = 5
_NEVER_SENT = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.PoolTimeout, httpx2.ProxyError)

# OPENAI_LOG=debug would have the SDK log every prompt.
logging.getLogger("openai").setLevel(logging.WARNING)


class _Sdk(openai.OpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """The SDK's default headers would add an organisation and a project from OPENAI_* variables."""
        return {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": self.user_agent}


@cache
def sdk() -> openai.OpenAI:
    # Each request names its own address and key. The SDK's retries can sleep for two minutes.
    return _Sdk(api_key="unused", admin_api_key="", base_url=OPENAI_URL, max_retries=0, http_client=_http())


@cache
def _signing_sdk(endpoint: Endpoint) -> openai.OpenAI:
    return _Sdk(provider=bedrock.signer(endpoint), max_retries=0, http_client=_http())


def _http() -> httpx2.Client:
    return openai.DefaultHttpxClient(verify=shared_context())


def send(endpoint: Endpoint, path: str, body: dict[str, Any] | None, timeout: float) -> httpx2.Response:
    """The response, whatever its status. A `file` in the body makes it an upload, and no body a GET."""
    if not (endpoint.key.isascii() and endpoint.key.isprintable()):
        raise ModelRejected("key")
    outcome: Future[httpx2.Response] = Future()

    def work() -> None:
        try:
            outcome.set_result(_exchange(endpoint, path, body, timeout))
        except Exception as error:
            outcome.set_exception(error)

    # An HTTP timeout starts again at every byte, and some gateways send spaces while they wait.
    Thread(target=work, daemon=True).start()
    try:
        return outcome.result(timeout)
    except TimeoutError:
        raise ModelBusy("timeout", billed=True) from None


def _exchange(endpoint: Endpoint, path: str, body: dict[str, Any] | None, timeout: float) -> httpx2.Response:
    if not endpoint.url.lower().startswith(("http://", "https://")):
        raise ModelRejected("model")
    headers: dict[str, str | openai.Omit] = {"Authorization": f"Bearer {endpoint.key}" if endpoint.key else openai.omit}
    files = None
    if body and "file" in body:
        body = dict(body)
        files = [("file", body.pop("file"))]
        headers["Content-Type"] = "multipart/form-data"
    limits = httpx2.Timeout(timeout, connect=min(timeout, _CONNECT_WITHIN))
    options: openai.RequestOptions = {"headers": headers, "timeout": limits}
    try:
        client = _signing_sdk(endpoint) if endpoint.aws_region else sdk()
        if body is None:
            return client.get(endpoint.url + path, cast_to=httpx2.Response, options=options)
        return client.post(endpoint.url + path, cast_to=httpx2.Response, body=body, files=files, options=options)
    except openai.APIStatusError as error:
        return error.response
    except httpx2.InvalidURL:
        raise ModelRejected("model") from None
    except (openai.APIConnectionError, httpx2.HTTPError) as error:
        cause = error.__cause__ if isinstance(error, openai.APIConnectionError) else error
        raise ModelBusy(type(cause).__name__, billed=not isinstance(cause, _NEVER_SENT)) from None
    except openai.OpenAIError:  # There are no AWS credentials to sign with.
        raise ModelRejected("permission") from None
