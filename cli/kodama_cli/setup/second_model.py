"""Choosing a second model, which answers when the first is down or turns the stack away."""

from collections.abc import Iterator

from kodama.llm.config import BEDROCK_MODELS, ModelConfig, bedrock_url
from kodama.texts import Problem
from kodama_cli.doctor.findings import Finding, check_key
from kodama_cli.doctor.model import check_second_model
from kodama_cli.setup import bedrock
from kodama_cli.setup.guide import Guide, done
from kodama_cli.setup.model import PRESETS, PROVIDERS, check_url, store_unless_failed, warnings_about
from kodama_cli.setup.prices import prices_of
from kodama_cli.target import is_on_aws

MODEL, URL, KEY = SETTINGS = ("KODAMA_SECOND_MODEL", "KODAMA_SECOND_BASE_URL", "KODAMA_SECOND_API_KEY")


def connect_second_model(guide: Guide, provider: str = "") -> Iterator[Finding]:
    if guide.interactive:
        provider = provider or guide.choose("which_provider", (*PROVIDERS, "none"), "none")
    if provider == "none" or (not guide.interactive and guide.offered([MODEL]).get(MODEL) == "none"):
        guide.store(dict.fromkeys(SETTINGS, ""))
        yield done("no_second_model")
        return
    if not ModelConfig.of(guide.trying({MODEL: ""}).settings).has_chat:
        raise Problem("setup.first_model_first")
    url, usual = _address(guide, provider)
    check_url(url)
    yield from warnings_about(url)
    # A key is only ever offered to the address that it was given with.
    stored, offered = guide.stored(), guide.offered(SETTINGS)
    known = stored if stored.get(URL) == url else {}
    if offered.get(URL, url).rstrip("/") == url:
        known = offered | known if guide.interactive else known | offered
    key = "" if provider == "bedrock" else guide.ask_key(KEY, known.get(KEY, ""), optional=provider not in PRESETS)
    check_key(KEY, key)
    model = known.get(MODEL) or usual
    values = {URL: url, KEY: key, MODEL: guide.ask("which_chat_model", model) if guide.interactive else model}
    for name in (MODEL, KEY) if provider in PRESETS else (MODEL,):
        if not values[name]:
            raise Problem("setup.missing", name=name)
    values |= guide.known(["KODAMA_BEDROCK_API_URL"])
    app = guide.trying(values)
    if region := ModelConfig.of(app.settings).second_endpoint.aws_region:
        yield from bedrock.consequences(values[MODEL], region)
    yield from prices_of([values[MODEL]], app.settings)
    yield from store_unless_failed(guide, values, check_second_model(app, on_aws=is_on_aws(guide.target)))


def _address(guide: Guide, provider: str) -> tuple[str, str]:
    """The base URL, and the model that is usual there."""
    if provider == "bedrock":
        return bedrock_url(bedrock.region_of(guide)), next(iter(BEDROCK_MODELS))
    if preset := PRESETS.get(provider):
        return preset.url, preset.chat
    known = guide.known([URL])[URL]
    if not (url := guide.ask("which_url", known) if guide.interactive else known):
        raise Problem("setup.missing", name=URL)
    return url.rstrip("/"), ""
