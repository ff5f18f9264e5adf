"""Scripted failures, and the model's endpoints other than chat."""

import math
import re
import struct
import zlib
from base64 import b64encode
from dataclasses import replace
from typing import Any

from flask import Response, request

from kodama.llm import config
from kodama.llm.prompt import estimate_tokens
from kodama_cli.standins.model import Answer, ModelStandIn, Scripted, as_scripted, error, error_response
from kodama_cli.standins.server import answer
from tests.standins.scripted import Recorded


def refusal() -> Scripted:
    return Scripted("", refusal="I can't help with that.")


def filtered() -> Scripted:
    return Scripted("", finish_reason="content_filter")


def cut_off(text: str) -> Scripted:
    return Scripted(text, finish_reason="length")


def rate_limited(retry_after: int = 30) -> Scripted:
    """By default the wait is too long for the client to retry, so one of these fails one call."""
    return error(429, "rate_limit_exceeded", retry_after=retry_after)


def out_of_credit() -> Scripted:
    return error(429, "insufficient_quota")


def delayed(seconds: float, then: Answer | None = None) -> Scripted:
    """In real time. To let a fake clock pass instead, advance it in `respond`."""
    return replace(as_scripted(then), delay=seconds)


class FullModel(Recorded, ModelStandIn):
    def __init__(self):
        super().__init__()
        self.embedded: list[str] = []
        self.transcript = "(scripted transcript)"
        self.recordings: list[tuple[str, bytes]] = []
        self.flagged: dict[str, str] = {}
        """A moderation category for each phrase that should be flagged."""
        self.models: dict[str, str | None] = dict.fromkeys(
            (config.CHAT_MODEL, config.STRONG_MODEL, config.EMBEDDING_MODEL, config.TRANSCRIPTION_MODEL)
        )
        """The listed models, with their shutdown dates."""
        self.flask.post("/v1/embeddings")(self._embeddings)
        self.flask.post("/v1/audio/transcriptions")(self._transcription)
        self.flask.post("/v1/moderations")(self._moderation)
        self.flask.get("/v1/models")(self._list_models)
        self.flask.get("/v1/models/<path:name>")(self._model)

    def environ(self, *, embeddings: bool = False, openai: bool = False) -> dict[str, str]:
        """With `openai`, it is treated as OpenAI itself: moderation, cache marks and the rest."""
        return {
            **super().environ(),
            "KODAMA_EMBEDDING_MODEL": config.EMBEDDING_MODEL if embeddings else "none",
            **({"KODAMA_MODEL_PROVIDER": "openai"} if openai else {}),
        }

    def _embeddings(self) -> Response:
        body = request.get_json()
        texts = [body["input"]] if isinstance(body["input"], str) else body["input"]
        if not 0 < len(texts) <= 2048 or not all(0 < estimate_tokens(text) <= 8192 for text in texts):
            return error_response(error(400, "invalid_request_error", "Invalid input."))
        self.embedded += texts
        rows: list[Any] = [bag_of_words(text, body.get("dimensions", 256)) for text in texts]
        if body.get("encoding_format") == "base64":
            rows = [b64encode(struct.pack(f"<{len(row)}f", *row)).decode() for row in rows]
        data = [{"object": "embedding", "index": index, "embedding": row} for index, row in enumerate(rows)]
        usage = dict.fromkeys(("prompt_tokens", "total_tokens"), sum(map(estimate_tokens, texts)))
        return answer({"object": "list", "model": body["model"], "data": data, "usage": usage})

    def _transcription(self) -> Response:
        file = request.files["file"]
        if not re.search(r"\.(flac|mp3|mp4|mpeg|mpga|m4a|ogg|wav|webm)$", name := file.filename or ""):
            return error_response(error(400, "invalid_request_error", "Unsupported file format."))
        self.recordings.append((name, file.read()))
        return answer({"text": self.transcript})

    def _moderation(self) -> Response:
        found = {category for phrase, category in self.flagged.items() if phrase in request.get_json()["input"]}
        categories = {name: name in found for name in ("harassment", "self-harm", "violence", *found)}
        return answer({"results": [{"flagged": bool(found), "categories": categories}]})

    def _list_models(self) -> Response:
        return answer({"object": "list", "data": [{"id": name, "object": "model"} for name in self.models]})

    def _model(self, name: str) -> Response:
        if name not in self.models:
            return error_response(error(404, "model_not_found"))
        return answer({"id": name, "object": "model", "shutdown_date": self.models[name]})


def bag_of_words(text: str, dimensions: int) -> list[float]:
    """Texts are near if they share words, or pairs of characters where there are no spaces."""
    vector = [0.0] * dimensions
    for word in re.findall(r"[a-z0-9]+", text.lower()) + re.findall(r"(?=([^\x00-\x7f]{2}))", text) or [text]:
        vector[zlib.crc32(word.encode()) % dimensions] += 1
    length = math.hypot(*vector)
    return [value / length for value in vector]
