"""/voice."""

from kodama.actions import Context, Response, invoke, respond
from kodama.chat.context import Handlers
from kodama.chat.keywords import keyword
from kodama.features.voice import actions


def voice(ctx: Context, text: str) -> Response:
    choice = keyword(text)
    if choice not in ("on", "off", ""):
        return ctx.tell("voice.usage", *(ctx.button(f"voice.{it}_button", f"/voice {it}") for it in ("on", "off")))
    person = invoke(actions.switch, ctx, choice == "on") if choice else ctx.person
    if not person.spoken_replies:
        return ctx.tell("voice.is_off", ctx.button("voice.on_button", "/voice on"))
    return respond("\n".join((ctx.say("voice.is_on"), *_conditions(ctx))), ctx.button("voice.off_button", "/voice off"))


def _conditions(ctx: Context) -> list[str]:
    if obstacle := actions.obstacle(ctx):
        return [ctx.say(obstacle)]
    left = ctx.say("voice.left", left=invoke(actions.get_allowance, ctx).left)
    return [left, ctx.say("voice.stand_in")] if ctx.app.settings.get("KODAMA_POLLY_IS_A_STAND_IN") else [left]


HANDLERS: Handlers = {"voice": voice}
