"""A stand-in for Amazon Bedrock: chat and Titan's embeddings, each behind a check of its AWS signature."""

import re
import threading
from hashlib import sha256
from typing import Any

from botocore.auth import SigV4Auth
from botocore.awsrequest import AWSRequest
from botocore.credentials import Credentials
from flask import Response, request

from kodama.llm.config import BEDROCK_MODELS, BEDROCK_PATH, TITAN_MODEL
from kodama.llm.prompt import estimate_tokens
from kodama_cli.standins.model import ModelRequest, ModelStandIn
from kodama_cli.standins.server import answer

_SIGNED = re.compile(r"AWS4-HMAC-SHA256 Credential=([^/]+)/\d{8}/([^/]+)/bedrock/aws4_request, SignedHeaders=(\S+), ")


class BedrockStandIn(ModelStandIn):
    def __init__(self, secret_key: str = "testing", region: str = "") -> None:
        """It takes any access key id with this secret, and with no `region`, any region."""
        super().__init__()
        self.secret_key = secret_key
        self.region = region
        self.signers: list[str] = []
        """The access key id of each request that was well signed."""
        self.refused: set[str] = set()
        """Models that this account may not use, whatever its permissions."""
        self.unsubscribed: set[str] = set()
        """Models whose Marketplace subscription has failed."""
        self.out_of_quota: set[str] = set()
        """Models whose quota for a day is used up, or is zero, as a new account's can be."""
        self.limited: set[str] = set()
        """Models whose quota for a minute is zero."""
        self.throttled = 0
        """How many of the coming requests for embeddings to turn away."""
        self.embedded: list[str] = []
        self._counting = threading.Lock()
        self.flask.before_request(self._check_signature)
        self.flask.post(f"{BEDROCK_PATH}/chat/completions")(self._converse)
        self.flask.post("/model/<model>/invoke")(self._invoke)

    def environ(self) -> dict[str, str]:
        return {"KODAMA_BEDROCK_API_URL": self.url}

    def _check_signature(self) -> Response | None:
        authorization = request.headers.get("Authorization", "")
        if not (signed := _SIGNED.match(authorization)):
            return _error(403, "MissingAuthenticationToken", "Missing Authentication Token")
        key_id, region, names = signed.groups()
        headers = {name: request.headers.get(name, "") for name in names.split(";")}
        # The path as it was sent: a model's id has a colon, which is signed in its encoded form.
        copy = AWSRequest(request.method, self.url + request.environ["RAW_URI"], headers, request.get_data())
        copy.context["timestamp"] = request.headers.get("X-Amz-Date", "")
        signer = SigV4Auth(Credentials(key_id, self.secret_key), "bedrock", self.region or region)
        signature = signer.signature(signer.string_to_sign(copy, signer.canonical_request(copy)), copy)
        digest = sha256(request.get_data()).hexdigest()
        if not authorization.endswith(f"={signature}") or headers.get("x-amz-content-sha256", digest) != digest:
            return _error(403, "InvalidSignature", "The request signature we calculated does not match the signature.")
        self.signers.append(key_id)
        return None

    def _check_model(self, model: str, offered: bool) -> Response | None:
        if not offered:
            return _error(400, "Validation", "The provided model identifier is invalid.")
        if model in self.refused:
            return _error(403, "AccessDenied", f"{model} is not available for this account.")
        if model in self.unsubscribed:
            reason = "INVALID_PAYMENT_INSTRUMENT. Your AWS Marketplace subscription for this model cannot be completed."
            return _error(403, "AccessDenied", f"Model access is denied due to {reason}")
        if model in self.out_of_quota:
            return _error(429, "Throttling", "Too many tokens per day, please wait before trying again.")
        if model in self.limited:
            return _error(429, "Throttling", "Too many requests, please wait before trying again.")
        return None

    def _converse(self) -> Response:
        asked = ModelRequest(request.get_json())
        if refusal := self._check_model(asked.model, asked.model in BEDROCK_MODELS):
            return refusal
        if "gpt-6" in asked.model and "max_tokens" in asked.body:
            self.violations.append("GPT-6 wants max_completion_tokens")
            return _error(400, "Validation", "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens'.")
        if asked.images and not BEDROCK_MODELS[asked.model]:
            return _error(400, "Validation", "This model doesn't support the image content block that you provided.")
        if asked.schema:
            self.violations.append("a new schema is compiled, which can take minutes")
            return _error(408, "ModelTimeout", "The request took too long to process.")
        return self._chat()

    def _invoke(self, model: str) -> Response:
        if refusal := self._check_model(model, model == TITAN_MODEL):
            return refusal
        body: dict[str, Any] = request.get_json(force=True)
        text, size = body.get("inputText"), body.get("dimensions", 1024)
        if not (text and isinstance(text, str)) or size not in (256, 512, 1024):
            return _error(400, "Validation", "Malformed input request.")
        with self._counting:
            if self.throttled:
                self.throttled -= 1
                return _error(429, "Throttling", "Too many requests, please wait before trying again.")
            self.embedded.append(text)
        # Texts are near if they share characters.
        vector = [0.0] * size
        for character in text:
            vector[ord(character) % size] += 1
        return answer({"embedding": vector, "inputTextTokenCount": estimate_tokens(text)})


def _error(status: int, kind: str, message: str) -> Response:
    return answer({"message": message}, status, {"x-amzn-ErrorType": f"{kind}Exception"})
