"""The webhook's two AWS calls, on the standard library alone. Importing boto3 would be most of its cold start."""

import hmac
import json
import ssl
from collections.abc import Mapping
from datetime import UTC, datetime
from functools import cache
from hashlib import sha256
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from typing import Any
from urllib.parse import urlsplit

from kodama.clock import Clock

_PROTOCOLS = {"sqs": ("AmazonSQS", "1.0"), "ssm": ("AmazonSSM", "1.1")}
_TIMEOUT = 1.5
# The first retry doesn't wait: most often it only replaces a connection that closed while the function was frozen.
_WAITS = (0.0, 0.0, 0.1)


class AwsFailure(Exception):
    """Names the operation and the error's type, and nothing from the request."""


class LightClient:
    """Takes and returns what boto3's client does. Both calls are safe to repeat. One thread at a time."""

    def __init__(self, service: str, environ: Mapping[str, str], clock: Clock) -> None:
        self._service = service
        self._environ = environ
        self._clock = clock
        self._region = environ.get("AWS_REGION") or environ["AWS_DEFAULT_REGION"]
        domain = "amazonaws.com.cn" if self._region.startswith("cn-") else "amazonaws.com"
        self._endpoint = urlsplit(
            environ.get(f"AWS_ENDPOINT_URL_{service.upper()}")
            or environ.get("AWS_ENDPOINT_URL")
            or f"https://{service}.{self._region}.{domain}"
        )
        self._connection = (
            HTTPSConnection(self._endpoint.netloc, timeout=_TIMEOUT, context=_tls())
            if self._endpoint.scheme == "https"
            else HTTPConnection(self._endpoint.netloc, timeout=_TIMEOUT)
        )

    def send_message(self, **request: Any) -> Any:
        return self._call("SendMessage", request)

    def get_parameters(self, **request: Any) -> Any:
        return self._call("GetParameters", request)

    def _call(self, operation: str, request: dict[str, Any]) -> Any:
        body = json.dumps(request).encode()
        for wait in _WAITS:
            self._clock.sleep(wait)
            try:
                status, answer = self._post(operation, body)
            except (OSError, HTTPException) as error:
                self._connection.close()
                cause = type(error).__name__
                continue
            if status == 200:
                return json.loads(answer)
            cause = _error_type(answer) or f"status {status}"
            if status < 500 and status != 429 and "Throttl" not in cause:
                break
        raise AwsFailure(f"{operation}: {cause}")

    def _post(self, operation: str, body: bytes) -> tuple[int, bytes]:
        target, version = _PROTOCOLS[self._service]
        path = self._endpoint.path or "/"
        headers = {
            "content-type": f"application/x-amz-json-{version}",
            "host": self._endpoint.netloc,
            "x-amz-target": f"{target}.{operation}",
        }
        self._connection.request("POST", path, body, self._signed(path, headers, body, self._clock.now()))
        response = self._connection.getresponse()
        return response.status, response.read()

    def _signed(self, path: str, headers: dict[str, str], body: bytes, now: datetime) -> dict[str, str]:
        """Signature Version 4, for a POST with no query."""
        stamp = now.astimezone(UTC).strftime("%Y%m%dT%H%M%SZ")
        headers = {**headers, "x-amz-date": stamp}
        if token := self._environ.get("AWS_SESSION_TOKEN"):
            headers["x-amz-security-token"] = token
        names = ";".join(sorted(headers))
        lines = "".join(f"{name}:{headers[name]}\n" for name in sorted(headers))
        canonical = "\n".join(("POST", path, "", lines, names, sha256(body).hexdigest()))
        scope = f"{stamp[:8]}/{self._region}/{self._service}/aws4_request"
        statement = "\n".join(("AWS4-HMAC-SHA256", stamp, scope, sha256(canonical.encode()).hexdigest()))
        signature = f"AWS4{self._environ['AWS_SECRET_ACCESS_KEY']}".encode()
        for part in (*scope.split("/"), statement):
            signature = hmac.digest(signature, part.encode(), "sha256")
        credential = f"{self._environ['AWS_ACCESS_KEY_ID']}/{scope}"
        authorization = f"AWS4-HMAC-SHA256 Credential={credential}, SignedHeaders={names}, Signature={signature.hex()}"
        return {**headers, "authorization": authorization}


@cache
def _tls() -> ssl.SSLContext:
    # Shared, since each new context parses the system's certificates again.
    return ssl.create_default_context()


def _error_type(answer: bytes) -> str:
    try:
        return str(json.loads(answer)["__type"]).rpartition("#")[2]
    except (ValueError, KeyError, TypeError):
        return ""
