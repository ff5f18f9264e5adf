"""/invite: a pairing code for someone else, in a message that is ready to forward."""

from dataclasses import dataclass
from datetime import datetime

from kodama.actions import WRITES, Caller, Context, Effects, Response, action, invoke, respond
from kodama.chat.context import ChatContext
from kodama.messages.incoming import Place
from kodama.people import codes
from kodama.people.owner import is_owner
from kodama.requests.table import Asked
from kodama.texts import Problem


@dataclass(frozen=True)
class Invitation:
    code: str
    expires: datetime


@action("access.invite", WRITES, Caller.COMMAND | Caller.PAGE | Caller.WEB, private=True, by_button=True)
def issue_invitation(ctx: Context) -> Invitation:
    """It never makes another owner. Erasing the owner withdraws it."""
    _check_owner(ctx)
    expires = ctx.time + codes.PAIRING_LIFETIME
    # The console may be showing someone else.
    issuer = ctx.person.id if is_owner(ctx.app, ctx.person) else ""
    return Invitation(codes.issue_for(ctx.app, "pair", ctx.request, expires=expires, issuer=issuer), expires)


def invite(ctx: ChatContext, _: str) -> Response:
    """The message to forward is a bubble of its own."""
    invitation = invoke(issue_invitation, ctx)
    message = respond(message_for(ctx, invitation, ctx.place))
    return ctx.tell("inviting.forward") + message + Effects(secrets=(invitation.code,))


def message_for(ctx: Context, invitation: Invitation, place: Place) -> str:
    """For someone who will use the platform that `place` is on."""
    code, until = invitation.code, f"{ctx.stamp(invitation.expires)} ({ctx.zone})"
    link = ctx.app.channel(place).link_to_us(f"/pair {code}")
    how = ctx.say(f"inviting.link_on_{place.channel}" if link else "inviting.send", link=link, code=code)
    return "\n\n".join((ctx.say("inviting.hello"), how, ctx.say("inviting.until", until=until)))


def ask_first(ctx: ChatContext, _: Asked) -> Response:
    _check_owner(ctx)
    return ctx.tell("inviting.sure", ctx.button("inviting.button", "/invite"))


def _check_owner(ctx: Context) -> None:
    if not (ctx.caller in Caller.OWNER or is_owner(ctx.app, ctx.person)):
        raise Problem("inviting.owner_only")
