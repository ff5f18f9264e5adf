"""Choosing a second model, which answers when the first is down or turns the stack away."""

from collections.abc import Iterator

from kodama.llm.config import BEDROCK_MODELS, ModelConfig, bedrock_url, is_bedrocks
from kodama.texts import Problem
from kodama_cli.doctor.findings import Finding, check_key
from kodama_cli.doctor.model import check_second_model
from kodama_cli.setup import bedrock
from kodama_cli.setup.bedrock_choice import Choice, consequences
from kodama_cli.setup.guide import Guide, done
from kodama_cli.setup.model import PRESETS, PROVIDERS, check_url, store_unless_failed, warnings_about
from kodama_cli.setup.prices import prices_of
from kodama_cli.target import is_on_aws

MODEL, URL, KEY = SETTINGS = ("KODAMA_SECOND_MODEL", "KODAMA_SECOND_BASE_URL", "KODAMA_SECOND_API_KEY")


def connect_second_model(guide: Guide, provider: str = "", *, again: bool = False) -> Iterator[Finding]:
    if guide.interactive and (again or not provider):
        provider = guide.choose("which_provider", (*PROVIDERS, "none"), provider or _stored_provider(guide))
    if provider == "none" or (not guide.interactive and guide.offered([MODEL]).get(MODEL) == "none"):
        guide.store(dict.fromkeys(SETTINGS, ""))
        yield done("no_second_model")
        return
    if not ModelConfig.of(guide.trying({MODEL: ""}).settings).has_chat:
        raise Problem("setup.first_model_first")
    stays = not provider and not guide.offered([URL, KEY]) and _stored_provider(guide) == "bedrock"
    if provider == "bedrock" or stays:
        yield from _connect_bedrock(guide)
        return
    url, usual = _address(guide, provider)
    check_url(url)
    yield from warnings_about(url)
    # A key is only ever offered to the address that it was given with.
    stored, offered = guide.stored(), guide.offered(SETTINGS)
    known = stored if stored.get(URL) == url else {}
    if offered.get(URL, url).rstrip("/") == url:
        known = offered | known if guide.interactive else known | offered
    key = guide.ask_key(KEY, known.get(KEY, ""), optional=provider not in PRESETS)
    check_key(KEY, key)
    model = known.get(MODEL) or usual
    values = {URL: url, KEY: key, MODEL: guide.ask("which_chat_model", model) if guide.interactive else model}
    for name in (MODEL, KEY) if provider in PRESETS else (MODEL,):
        if not values[name]:
            raise Problem("setup.missing", name=name)
    values |= guide.known(["KODAMA_BEDROCK_API_URL"])
    app = guide.trying(values)
    if region := ModelConfig.of(app.settings).second_endpoint.aws_region:
        yield from consequences(values[MODEL], region)
    yield from prices_of([values[MODEL]], app.settings)
    yield from store_unless_failed(guide, values, check_second_model(app, on_aws=is_on_aws(guide.target)))


def _connect_bedrock(guide: Guide) -> Iterator[Finding]:
    region = bedrock.region_of(guide)
    values = {URL: bedrock_url(region), KEY: ""} | guide.known(["KODAMA_BEDROCK_API_URL"])

    def check(model: str) -> Iterator[Finding]:
        return check_second_model(guide.trying(values | {MODEL: model}), on_aws=is_on_aws(guide.target))

    first = ModelConfig.of(guide.trying({MODEL: ""}).settings)
    models = tuple(model for model in BEDROCK_MODELS if not (first.endpoint.aws_region and model == first.chat_model))
    stored = guide.stored()[MODEL] if _stored_provider(guide) == "bedrock" else ""
    offered = guide.offered(SETTINGS)
    named = offered.get(MODEL, "") if offered.get(URL, values[URL]).rstrip("/") == values[URL] else ""
    if model := (yield from Choice(guide, region, check, models, MODEL, stored, is_second=True).make(named)):
        guide.store(values | {MODEL: model})
        yield done("stored")


def _stored_provider(guide: Guide) -> str:
    stored = guide.stored()
    if MODEL not in stored:
        return "none"
    if KEY not in stored and is_bedrocks(stored.get(URL, "")):
        return "bedrock"
    return next((name for name, preset in PRESETS.items() if preset.url == stored.get(URL)), "other")


def _address(guide: Guide, provider: str) -> tuple[str, str]:
    """The base URL, and the model that is usual there."""
    if preset := PRESETS.get(provider):
        return preset.url, preset.chat
    known = guide.known([URL])[URL]
    if not (url := guide.ask("which_url", known) if guide.interactive else known):
        raise Problem("setup.missing", name=URL)
    return url.rstrip("/"), ""
