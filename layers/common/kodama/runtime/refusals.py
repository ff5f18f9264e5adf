"""Saying why an action was refused, with the button that puts it right."""

from kodama.actions import Context, Response, respond
from kodama.commands import Audience, Command
from kodama.texts import Problem

_REMEDIES = {
    "journal.privacy_off": ("privacy.button", "/privacy"),
    "privacy.members_only": ("privacy.out_button", "/privacy out"),
    "life.no_companion": ("settings.cast_button", "/cast"),
    "listening.past_self_sits_out": ("listening.cast_button", "/cast"),
    "listening.need_two": ("listening.cast_button", "/cast"),
    "rituals.no_mission": ("rituals.mission_button", "/mission"),
}


def check_allowed(ctx: Context, command: Command) -> None:
    """The same for a command and for a request in words."""
    if command.audience is Audience.PRIVATE and not ctx.place.private:
        raise Problem("requests.private_only") if ctx.in_words else Problem("chat.private_only", command=command.name)
    if not ctx.person.id:
        raise Problem("chat.unidentified")


def explain(ctx: Context, problem: Problem) -> Response:
    remedy = _REMEDIES.get(problem.key)
    return respond(problem.say(ctx.language), *([ctx.button(*remedy)] if remedy else []))
