"""/invite: a pairing code for someone else, in a message that is ready to forward."""

from dataclasses import dataclass
from datetime import datetime

from kodama.actions import WRITES, Caller, Context, Effects, Response, action, invoke, respond
from kodama.chat.context import ChatContext
from kodama.people import codes
from kodama.people.owner import is_owner
from kodama.requests.table import Asked
from kodama.texts import Problem


@dataclass(frozen=True)
class Invitation:
    code: str
    expires: datetime


@action("access.invite", WRITES, Caller.COMMAND, private=True, by_button=True)
def issue_invitation(ctx: Context) -> Invitation:
    """It never makes another owner. Erasing the owner withdraws it."""
    _check_owner(ctx)
    expires = ctx.time + codes.PAIRING_LIFETIME
    return Invitation(codes.issue_for(ctx.app, "pair", ctx.request, expires=expires, issuer=ctx.person.id), expires)


def invite(ctx: ChatContext, _: str) -> Response:
    """The message to forward is a bubble of its own."""
    invitation, channel = invoke(issue_invitation, ctx), ctx.place.channel
    until, link = f"{ctx.stamp(invitation.expires)} ({ctx.zone})", ctx.channel.link_to_us(f"/pair {invitation.code}")
    how = ctx.say(f"inviting.link_on_{channel}", link=link, code=invitation.code) if link else ""
    lines = (ctx.say("inviting.hello"), how or ctx.say("inviting.send", code=invitation.code))
    message = respond("\n\n".join((*lines, ctx.say("inviting.until", until=until))))
    return ctx.tell("inviting.forward") + message + Effects(secrets=(invitation.code,))


def ask_first(ctx: ChatContext, _: Asked) -> Response:
    _check_owner(ctx)
    return ctx.tell("inviting.sure", ctx.button("inviting.button", "/invite"))


def _check_owner(ctx: Context) -> None:
    if not is_owner(ctx.app, ctx.person):
        raise Problem("inviting.owner_only")
