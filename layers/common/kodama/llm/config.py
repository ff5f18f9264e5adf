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
BEDROCK_PATH = "/openai/v1"
BEDROCK_MODELS = {
    "global.openai.gpt-6-luna": True,
    "openai.gpt-oss-120b-1:0": False,
    "qwen.qwen3-235b-a22b-2507-v1:0": False,
}
"""Those that template.yaml allows, in the order that setup tries them, and whether each reads photos."""
TITAN_MODEL = "amazon.titan-embed-text-v2:0"
_AT_BEDROCK = re.compile(rf"https://bedrock-runtime\.([a-z]+(?:-[a-z]+)+-\d+)\.amazonaws\.com{BEDROCK_PATH}/?")
_DIMENSIONS = 256
_TIMEOUT = 25


@dataclass(frozen=True)
class Endpoint:
    url: str
    key: str = field(repr=False)
    is_openai: bool
    aws_region: str = ""
    """Set for Bedrock, where requests are signed with AWS credentials and carry no key."""
    aws_profile: str = ""


@dataclass(frozen=True)
class ModelConfig:
    """A model's name is empty when that kind of call is off."""

    endpoint: Endpoint
    chat_model: str
    strong_model: str
    transcription_model: str
    embedding_endpoint: Endpoint
    embedding_model: str
    second_endpoint: Endpoint
    second_model: str
    """Answers when a chat or summary model is down or turns the stack away."""
    timeout: float
    timeout_is_set: bool

    @classmethod
    def of(cls, settings: Settings) -> Self:
        provider = settings.get("KODAMA_MODEL_PROVIDER").lower()
        url = settings.get("OPENAI_BASE_URL", OPENAI_URL)
        # Once Bedrock is chosen, a shell's own OPENAI_API_KEY must not be sent there.
        key = "" if provider == "bedrock" and is_bedrocks(url) else settings.get("OPENAI_API_KEY")
        endpoint = _endpoint(settings, url, key, gateway=provider == "openai")
        usable = bool(endpoint.key) or endpoint.url != OPENAI_URL
        chat = next(iter(BEDROCK_MODELS)) if endpoint.aws_region else CHAT_MODEL
        hearing = "" if endpoint.aws_region else TRANSCRIPTION_MODEL
        # Other providers do not have OpenAI's strong model, so they fall back to the chat model.
        strong = STRONG_MODEL if endpoint.is_openai else settings.get("KODAMA_CHAT_MODEL", STRONG_MODEL)
        if endpoint.aws_region:
            strong = settings.get("KODAMA_CHAT_MODEL", chat)
        embedding_endpoint, embedding_model = _embeddings(settings, endpoint, usable)
        second_endpoint, second_model = _second(settings, endpoint)
        return cls(
            endpoint=endpoint,
            chat_model=_model(settings, "KODAMA_CHAT_MODEL", chat) if usable else "",
            strong_model=settings.get("KODAMA_SUMMARY_MODEL", strong) if usable else "",
            transcription_model=_model(settings, "KODAMA_TRANSCRIPTION_MODEL", hearing) if usable else "",
            second_endpoint=second_endpoint,
            second_model=second_model if usable else "",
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
        """None leaves it to the model. Only Titan and OpenAI's third generation are known to shorten vectors well."""
        shortens = self.embedding_endpoint.is_openai and self.embedding_model.startswith("text-embedding-3")
        return _DIMENSIONS if shortens or self.embedding_model == TITAN_MODEL else None


def bedrock_url(region: str) -> str:
    return f"https://bedrock-runtime.{region}.amazonaws.com{BEDROCK_PATH}"


def is_bedrocks(url: str) -> bool:
    return bool(_AT_BEDROCK.fullmatch(url))


def _endpoint(settings: Settings, url: str, key: str, *, gateway: bool = False) -> Endpoint:
    if not key and (at_bedrock := _AT_BEDROCK.fullmatch(url)):
        address = settings.get("KODAMA_BEDROCK_API_URL", url).rstrip("/").removesuffix(BEDROCK_PATH) + BEDROCK_PATH
        return Endpoint(address, "", is_openai=False, aws_region=at_bedrock[1], aws_profile=settings.get("AWS_PROFILE"))
    at_openai = re.match(r"https://([a-z]+\.)?api\.openai\.com(/|$)", url, re.IGNORECASE)
    return Endpoint(url.rstrip("/"), key, is_openai=gateway or bool(at_openai))


def _embeddings(settings: Settings, chat: Endpoint, usable: bool) -> tuple[Endpoint, str]:
    url = settings.get("KODAMA_EMBEDDING_BASE_URL")
    endpoint = _endpoint(settings, url, settings.get("KODAMA_EMBEDDING_API_KEY")) if url else chat
    # A server with one model, such as llama.cpp, takes any name.
    elsewhere = TITAN_MODEL if endpoint.aws_region else "default" if url else ""
    model = _model(settings, "KODAMA_EMBEDDING_MODEL", EMBEDDING_MODEL if endpoint.is_openai else elsewhere)
    return endpoint, model if url or usable else ""


def _second(settings: Settings, first: Endpoint) -> tuple[Endpoint, str]:
    """It has only its own key, even at the first model's address."""
    model, url = _model(settings, "KODAMA_SECOND_MODEL", ""), settings.get("KODAMA_SECOND_BASE_URL")
    if model and not url:
        raise Problem("llm.second_needs_url")
    return _endpoint(settings, url, settings.get("KODAMA_SECOND_API_KEY")) if model else first, model


def _model(settings: Settings, name: str, default: str) -> str:
    model = settings.get(name, default)
    return "" if model.lower() == "none" else model


def _timeout(settings: Settings) -> float:
    value = settings.get("KODAMA_MODEL_TIMEOUT", str(_TIMEOUT))
    if not re.fullmatch(r"\d{1,5}(\.\d+)?", value) or not float(value):
        raise Problem("llm.bad_timeout", value=value)
    return float(value)
