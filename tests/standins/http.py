from collections.abc import Mapping

import httpx2

from kodama_cli.local import gateway
from kodama_cli.standins.platform import SendRequest


def over_http(url: str) -> SendRequest:
    """Sends requests to a running `kodama serve`."""

    def to_webhook(method: str, path: str, headers: Mapping[str, str], body: bytes) -> gateway.Response:
        response = httpx2.request(method, url + path, headers=headers, content=body, trust_env=False)
        return gateway.Response(response.status_code, dict(response.headers), response.content)

    return to_webhook
