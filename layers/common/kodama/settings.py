"""Typed settings, from a function's variables laid over the JSON in its SSM parameter."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from kodama.texts import LANGUAGES, Language, Problem

# The webhook's role reads only the first parameter: enough to check a signature, not to send or spend.
WEBHOOK_SECRETS = ("LINE_CHANNEL_SECRET", "DISCORD_PUBLIC_KEY")
SERVICE_SECRETS = (
    "OPENAI_API_KEY",
    "OPENAI_BASE_URL",
    "KODAMA_MODEL_PROVIDER",
    "KODAMA_CHAT_MODEL",
    "KODAMA_SUMMARY_MODEL",
    "KODAMA_EMBEDDING_MODEL",
    "KODAMA_EMBEDDING_BASE_URL",
    "KODAMA_EMBEDDING_API_KEY",
    "KODAMA_TRANSCRIPTION_MODEL",
    "KODAMA_SECOND_MODEL",
    "KODAMA_SECOND_BASE_URL",
    "KODAMA_SECOND_API_KEY",
    "KODAMA_MODEL_PRICES",
    "KODAMA_MODEL_TIMEOUT",
    "LINE_CHANNEL_ACCESS_TOKEN",
    "DISCORD_APPLICATION_ID",
    "DISCORD_BOT_TOKEN",
    "TAVILY_API_KEY",
    "KODAMA_MONTHLY_SEARCHES",
    "KODAMA_LINE_API_URL",
    "KODAMA_DISCORD_API_URL",
    "KODAMA_TAVILY_API_URL",
    "KODAMA_BEDROCK_API_URL",
)


@dataclass(frozen=True)
class Settings:
    """Values that several subjects share. A subject reads its own with `get` and `number`."""

    values: Mapping[str, str] = field(repr=False)

    def get(self, name: str, default: str = "") -> str:
        return self.values.get(name, "").strip() or default

    def number(self, name: str, default: int) -> int:
        value = self.get(name, str(default))
        if not value.isdecimal():
            raise Problem("settings.not_a_number", name=name, value=value)
        return int(value)

    def items(self, name: str) -> tuple[str, ...]:
        return tuple(item.strip() for item in self.get(name).split(",") if item.strip())

    def check(self) -> None:
        """Raise a Problem now for a setting that would otherwise fail every message."""
        _ = self.timezone, self.language
        for budget in ("PERSON_DAILY_TOKENS", "STACK_DAILY_TOKENS", "PERSON_DAILY_SPEECH", "STACK_DAILY_SPEECH"):
            self.number(f"KODAMA_{budget}", 0)
        if (pages := self.get("KODAMA_PAGES", "on")) not in ("on", "off"):
            raise Problem("settings.unknown_pages", value=pages)

    @property
    def allowed(self) -> frozenset[str]:
        return frozenset(self.items("KODAMA_ALLOW"))

    @property
    def timezone(self) -> str:
        name = self.get("KODAMA_TIMEZONE", "Asia/Tokyo")
        try:
            return ZoneInfo(name).key
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise Problem("settings.unknown_zone", value=name) from None

    @property
    def language(self) -> Language | None:
        """New people's language, or None to follow the language that each writes in."""
        value = self.get("KODAMA_LANGUAGE", "auto").lower()
        for language in LANGUAGES:
            if value == language:
                return language
        if value != "auto":
            raise Problem("settings.unknown_language", value=value)
        return None
