"""What is wrong with a stack, as far as can be told at no cost."""

from collections.abc import Callable
from datetime import date, timedelta

from kodama.app import App
from kodama.aws import dead_letters
from kodama.llm import client, health
from kodama.llm.config import ModelConfig
from kodama.llm.errors import ModelRejected
from kodama.messages.channel import Blocked, Obstacle
from kodama.records import Record
from kodama.texts import Language, say

NOTICE = timedelta(days=30)


class Ailment(Record):
    id: str
    """The same for as long as it is the same problem."""
    key: str
    values: dict[str, str] = {}

    def say(self, language: Language) -> str:
        return say(language, self.key, **self.values)


def models_in_use(app: App) -> list[str]:
    config = ModelConfig.of(app.settings)
    # Other providers have no model by the name of OpenAI's for speech, and nobody asked them for one.
    hears = config.endpoint.is_openai or app.settings.get("KODAMA_TRANSCRIPTION_MODEL")
    models = config.chat_model, config.strong_model, config.embedding_model, config.transcription_model if hears else ""
    return list(dict.fromkeys(filter(None, models)))


def retires_soon(app: App, shutdown: date) -> bool:
    return shutdown - app.now().date() <= NOTICE


def _of_models(app: App) -> list[Ailment]:
    models = models_in_use(app)
    troubles = (trouble for trouble in health.troubles(app) if trouble.reason != "request")
    config = ModelConfig.of(app.settings)
    second = "" if config.second_model in models else config.second_model
    found = [(_seconds_rejection if it.model == second else _rejection)(it.model, it.reason) for it in troubles]
    # Other providers' lists of models can be partial, or want another kind of key.
    trusted = config.endpoint.is_openai
    for model in models:
        try:
            info = client.model_info(app, model)
        except ModelRejected as rejected:
            found += [_rejection(model, rejected.reason)] if trusted else []
            continue
        if trusted and not info.exists:
            found.append(_rejection(model, "model"))
        elif info.shutdown_date and retires_soon(app, info.shutdown_date):
            values = {"model": model, "date": info.shutdown_date.isoformat()}
            found.append(Ailment(id=f"retires {model}", key="health.retires", values=values))
    return found


def _rejection(model: str, reason: str) -> Ailment:
    # Credit and keys belong to the account, so all of its models share one problem.
    name = f"missing {model}" if reason == "model" else reason
    return Ailment(id=name, key=f"llm.rejected_{reason}", values={"model": model})


def _seconds_rejection(model: str, reason: str) -> Ailment:
    """The usual advice would have the owner replace the first model's key."""
    return Ailment(id=f"second {reason}", key="llm.second_rejected", values={"model": model})


def _of_dead_letters(app: App) -> list[Ailment]:
    count = dead_letters.count(app.host)
    return [Ailment(id="waiting", key="health.dead_letters", values={"count": str(count)})] if count else []


def _of_line(app: App) -> list[Ailment]:
    if not app.settings.get("LINE_CHANNEL_ACCESS_TOKEN"):
        return []
    from kodama.channels.line.api import LineApi

    return _of_token("LINE", LineApi.of(app.settings, app.host.clock).bot_info)


def _of_discord(app: App) -> list[Ailment]:
    if not app.settings.get("DISCORD_BOT_TOKEN"):
        return []
    from kodama.channels.discord.api import DiscordApi

    return _of_token("Discord", DiscordApi.of(app.settings, app.host.clock).application)


def _of_token(platform: str, use: Callable[[], object]) -> list[Ailment]:
    try:
        use()
    except Blocked as blocked:
        if blocked.obstacle is Obstacle.NOT_CONFIGURED:
            return [Ailment(id="token", key="health.token_rejected", values={"platform": platform})]
    return []


EXAMINATIONS: dict[str, Callable[[App], list[Ailment]]] = {
    "model": _of_models,
    "dead letters": _of_dead_letters,
    "line": _of_line,
    "discord": _of_discord,
}
