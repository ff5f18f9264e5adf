"""Presigned links and forms of the local bucket. They are checked as S3 checks them, and end with this process."""

import base64
import hmac
import json
import secrets
from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

from kodama.clock import Clock
from kodama_cli.local.clients import Answer, Request, ServiceError, require_supported


class Presigner:
    def __init__(self, clock: Clock) -> None:
        self.address = "https://bucket.local.invalid"
        """A server that offers the bucket to browsers puts its own here."""
        self._clock = clock
        self._key = secrets.token_bytes(32)

    def link(self, key: str, seconds: int) -> str:
        expires = str(int(self._now()) + seconds)
        return f"{self.address}/{quote(key)}?Expires={expires}&Signature={self._sign('GET', key, expires)}"

    def check_link(self, key: str, query: Mapping[str, str]) -> None:
        expires = query.get("Expires", "")
        self._check_signature(query.get("Signature", ""), "GET", key, expires)
        self._check_expiry(int(expires))

    def form(self, request: Request) -> Answer:
        require_supported(request, "Bucket", "Key", "Conditions", "ExpiresIn")
        conditions = [*request["Conditions"], {"key": request["Key"]}]
        document = {"expiration": self._now() + request["ExpiresIn"], "conditions": conditions}
        policy = base64.b64encode(json.dumps(document).encode()).decode()
        fields = {"key": request["Key"], "policy": policy, "x-amz-signature": self._sign("POST", policy)}
        return {"url": f"{self.address}/", "fields": fields}

    def check_form(self, fields: Mapping[str, str], size: int) -> None:
        self._check_signature(fields.get("x-amz-signature", ""), "POST", fields.get("policy", ""))
        policy = json.loads(base64.b64decode(fields["policy"]))
        self._check_expiry(policy["expiration"])
        if fields.keys() - {"key", "policy", "x-amz-signature"}:
            raise ServiceError("AccessDenied", "Invalid according to Policy: Extra input fields", status=403)
        for condition in policy["conditions"]:
            _check_condition(condition, fields, size)

    def _check_signature(self, given: str, *signed: str) -> None:
        if not hmac.compare_digest(given.encode(errors="replace"), self._sign(*signed).encode()):
            raise ServiceError("SignatureDoesNotMatch", status=403)

    def _check_expiry(self, expires: float) -> None:
        if expires < self._now():
            raise ServiceError("AccessDenied", "Request has expired", status=403)

    def _sign(self, *parts: str) -> str:
        return hmac.new(self._key, json.dumps(parts).encode(), "sha256").hexdigest()

    def _now(self) -> float:
        return self._clock.now().timestamp()


def _check_condition(condition: Any, fields: Mapping[str, str], size: int) -> None:
    match condition:
        case {"key": key}:
            if fields.get("key") != key:
                raise ServiceError("AccessDenied", "Invalid according to Policy: Policy Condition failed", status=403)
        case ["content-length-range", least, most]:
            if not least <= size <= most:
                raise ServiceError("EntityTooSmall" if size < least else "EntityTooLarge")
        case _:
            raise NotImplementedError(f"the local stack doesn't support the condition {condition}")
