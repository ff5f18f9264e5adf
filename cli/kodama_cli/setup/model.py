"""Choosing a model, and a key for web search."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from kodama.llm.config import CHAT_MODEL, OPENAI_URL, STRONG_MODEL, ModelConfig
from kodama.settings import SERVICE_SECRETS
from kodama.texts import Problem
from kodama_cli.doctor.findings import Finding
from kodama_cli.doctor.model import check_first_model, check_search
from kodama_cli.setup import bedrock
from kodama_cli.setup.guide import Guide, done
from kodama_cli.setup.prices import prices_of
from kodama_cli.target import is_on_aws

URL, KEY, CHAT, STRONG = "OPENAI_BASE_URL", "OPENAI_API_KEY", "KODAMA_CHAT_MODEL", "KODAMA_SUMMARY_MODEL"
MODEL_SETTINGS = tuple(name for name in SERVICE_SECRETS if re.search("OPENAI|(?<!SECOND_)MODEL|EMBEDDING", name))
SEARCH_SETTINGS = ("TAVILY_API_KEY", "KODAMA_MONTHLY_SEARCHES", "KODAMA_TAVILY_API_URL")


@dataclass(frozen=True)
class Preset:
    url: str
    chat: str
    strong: str

    def settings(self) -> dict[str, str]:
        # OpenAI's values are the defaults. Leaving them unset lets an upgrade change them.
        if self.url == OPENAI_URL:
            return {}
        return {URL: self.url, CHAT: self.chat, STRONG: self.strong, "KODAMA_TRANSCRIPTION_MODEL": "none"}


PRESETS = {
    "openai": Preset(OPENAI_URL, CHAT_MODEL, STRONG_MODEL),
    "gemini": Preset(
        "https://generativelanguage.googleapis.com/v1beta/openai", "gemini-3.5-flash-lite", "gemini-3.5-flash-lite"
    ),
    "claude": Preset("https://api.anthropic.com/v1", "claude-haiku-5-5", "claude-haiku-5-5"),
}


PROVIDERS = ("bedrock", *PRESETS, "other")


def connect_model(guide: Guide, provider: str = "", *, again: bool = False) -> Iterator[Finding]:
    if guide.interactive and (again or not provider):
        provider = guide.choose("which_provider", PROVIDERS, provider or _usual_provider(guide))
    yield from _connect(guide, provider)
    stored = guide.stored()
    if stored.keys() & {KEY, URL} and "KODAMA_SECOND_MODEL" not in stored:
        yield Finding("note", "setup.second_model_offer")


def _connect(guide: Guide, provider: str) -> Iterator[Finding]:
    stays = not provider and URL not in guide.offered([URL]) and _usual_provider(guide) == "bedrock"
    if provider == "bedrock" or stays:
        yield from bedrock.connect_bedrock(guide, MODEL_SETTINGS)
        return
    if guide.interactive:
        preset = PRESETS.get(provider)
        current = _current_url(guide) if _usual_provider(guide) == "other" else ""
        url = preset.url if preset else guide.ask("which_url", current).rstrip("/")
        check_url(url)
        yield from warnings_about(url)
        values = _asked(guide, preset, url)
    else:
        values = _from_environment(guide, provider)
        check_url(_url_in(values))
        yield from warnings_about(_url_in(values))
    if not values.get(KEY) and provider in PRESETS:
        raise Problem("setup.missing", name=KEY)
    values = dict.fromkeys(MODEL_SETTINGS, "") | values
    app = guide.trying(values)
    config = ModelConfig.of(app.settings)
    yield from prices_of((config.chat_model, config.strong_model), app.settings)
    yield from store_unless_failed(guide, values, check_first_model(app, on_aws=is_on_aws(guide.target)))


def check_url(url: str) -> None:
    if not re.fullmatch(r"https?://[\w.:-]+(/\S*)?|https?://\[[\da-f:]+\]\S*", url):
        raise Problem("setup.bad_url", url=url)


def warnings_about(url: str) -> Iterator[Finding]:
    """Nothing in a Gemini key, or in its first answers, shows whether it is a free one."""
    if url == PRESETS["gemini"].url:
        yield Finding("warn", "setup.gemini_free_key")


def connect_search(guide: Guide) -> Iterator[Finding]:
    values = guide.known(SEARCH_SETTINGS)
    values["TAVILY_API_KEY"] = guide.require_key("TAVILY_API_KEY", values["TAVILY_API_KEY"])
    yield from store_unless_failed(guide, values, check_search(guide.trying(values)))


def store_unless_failed(guide: Guide, values: dict[str, str], checks: Iterator[Finding]) -> Iterator[Finding]:
    findings = list(checks)
    yield from findings
    if all(finding.status != "fail" for finding in findings):
        guide.store(values)
        yield done("stored")


def _from_environment(guide: Guide, provider: str) -> dict[str, str]:
    preset = PRESETS.get(provider)
    offered = guide.offered(MODEL_SETTINGS)
    url = offered.get(URL) or (preset.url if preset else _url_in(guide.stored()))
    # A shell's OPENAI_API_KEY is likely to be OpenAI's own, whichever provider the stack uses.
    if url != OPENAI_URL and not (preset or URL in offered) and offered.get(KEY) not in (None, guide.stored().get(KEY)):
        raise Problem("setup.whose_key", url=url)
    return {**(preset.settings() if preset else {}), **_for_the_same_provider(guide.stored(), url), **offered}


def _current_url(guide: Guide) -> str:
    stored = guide.stored()
    return _url_in(stored if stored.get(KEY) or stored.get(URL) else guide.offered(MODEL_SETTINGS))


def _usual_provider(guide: Guide) -> str:
    stored = guide.stored()
    is_new = not (stored.keys() & {KEY, URL} or guide.offered((KEY, URL)))
    if stored.get("KODAMA_MODEL_PROVIDER") == "bedrock" or (
        is_new and guide.app.settings.get("KODAMA_BEDROCK") == "on"
    ):
        return "bedrock"
    return next((name for name, preset in PRESETS.items() if preset.url == _current_url(guide)), "other")


def _asked(guide: Guide, preset: Preset | None, url: str) -> dict[str, str]:
    stored, offered = guide.stored(), guide.offered(MODEL_SETTINGS)
    values = preset.settings() if preset else {URL: url}
    values |= _for_the_same_provider(stored, url) or _for_the_same_provider(offered, url)
    values[KEY] = guide.ask_key(KEY, values.get(KEY, ""), optional=preset is None)
    chat = guide.ask("which_chat_model", values.get(CHAT) or (preset.chat if preset else ""))
    strong = guide.ask("which_strong_model", values.get(STRONG) or (preset.strong if preset else chat))
    at_openai = url == OPENAI_URL
    values[CHAT] = "" if at_openai and chat == CHAT_MODEL else chat
    values[STRONG] = "" if at_openai and strong == STRONG_MODEL else strong
    return values


def _for_the_same_provider(settings: dict[str, str], url: str) -> dict[str, str]:
    """One provider's key must never be sent to another."""
    same = _url_in(settings) == url.rstrip("/")
    return {name: settings[name] for name in MODEL_SETTINGS if same and name in settings}


def _url_in(settings: dict[str, str]) -> str:
    return settings.get(URL, OPENAI_URL).rstrip("/")
