"""Which models are used, and where they are."""

import re
from dataclasses import dataclass, field
from typing import Self

from kodama.settings import Settings
from kodama.texts import Problem

OPENAI_URL = "https://api.openai.com/v1"
CHAT_MODEL = "gpt-6-luna"
STRONG_MODEL = "gpt-6.1-terra"
EMBEDDING_MODEL = "text-embedding-3-small"
TRANSCRIPTION_MODEL = "gpt-transcribe"
MODERATION_MODEL = "omni-moderation-latest"
_DIMENSIONS = 256
_TIMEOUT = 25


@dataclass(frozen=True)
class Endpoint:
    url: str
    key: str = field(repr=False)
    is_openai: bool


@dataclass(frozen=True)
class ModelConfig:
    """A model's name is empty when that kind of call is off."""

    endpoint: Endpoint
    chat_model: str
    strong_model: str
    transcription_model: str
    embedding_endpoint: Endpoint
    embedding_model: str
    timeout: float
    timeout_is_set: bool

    @classmethod
    def of(cls, settings: Settings) -> Self:
        endpoint = _endpoint(
            settings.get("OPENAI_BASE_URL", OPENAI_URL),
            settings.get("OPENAI_API_KEY"),
            gateway=settings.get("KODAMA_MODEL_PROVIDER").lower() == "openai",
        )
        usable = bool(endpoint.key) or endpoint.url != OPENAI_URL
        # Other providers do not have OpenAI's strong model, so they fall back to the chat model.
        strong = STRONG_MODEL if endpoint.is_openai else settings.get("KODAMA_CHAT_MODEL", STRONG_MODEL)
        embedding_endpoint, embedding_model = _embeddings(settings, endpoint, usable)
        return cls(
            endpoint=endpoint,
            chat_model=_model(settings, "KODAMA_CHAT_MODEL", CHAT_MODEL) if usable else "",
            strong_model=settings.get("KODAMA_SUMMARY_MODEL", strong) if usable else "",
            transcription_model=_model(settings, "KODAMA_TRANSCRIPTION_MODEL", TRANSCRIPTION_MODEL) if usable else "",
            embedding_endpoint=embedding_endpoint,
            embedding_model=embedding_model,
            timeout=_timeout(settings),
            timeout_is_set=bool(settings.get("KODAMA_MODEL_TIMEOUT")),
        )

    @property
    def has_chat(self) -> bool:
        return bool(self.chat_model)

    @property
    def has_moderation(self) -> bool:
        return self.has_chat and self.endpoint.is_openai

    @property
    def embedding_dimensions(self) -> int | None:
        """None leaves it to the model. Only OpenAI's third generation is known to shorten its vectors well."""
        shortens = self.embedding_endpoint.is_openai and self.embedding_model.startswith("text-embedding-3")
        return _DIMENSIONS if shortens else None


def _endpoint(url: str, key: str, *, gateway: bool = False) -> Endpoint:
    at_openai = re.match(r"https://([a-z]+\.)?api\.openai\.com(/|$)", url, re.IGNORECASE)
    return Endpoint(url.rstrip("/"), key, is_openai=gateway or bool(at_openai))


def _embeddings(settings: Settings, chat: Endpoint, usable: bool) -> tuple[Endpoint, str]:
    if url := settings.get("KODAMA_EMBEDDING_BASE_URL"):
        own = _endpoint(url, settings.get("KODAMA_EMBEDDING_API_KEY"))
        # A server with one model, such as llama.cpp, takes any name.
        return own, _model(settings, "KODAMA_EMBEDDING_MODEL", EMBEDDING_MODEL if own.is_openai else "default")
    model = _model(settings, "KODAMA_EMBEDDING_MODEL", EMBEDDING_MODEL if chat.is_openai else "")
    return chat, model if usable else ""


def _model(settings: Settings, name: str, default: str) -> str:
    model = settings.get(name, default)
    return "" if model.lower() == "none" else model


def _timeout(settings: Settings) -> float:
    value = settings.get("KODAMA_MODEL_TIMEOUT", str(_TIMEOUT))
    if not re.fullmatch(r"\d{1,5}(\.\d+)?", value) or not float(value):
        raise Problem("llm.bad_timeout", value=value)
    return float(value)
