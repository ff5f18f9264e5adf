"""A room's permission for characters to join in."""

from kodama.actions import WRITES, Caller, Context, action
from kodama.conversation.talk import change_talk
from kodama.people.model import Privacy
from kodama.texts import Problem


@action("joining.allow", WRITES, Caller.COMMAND, by_button=True)
def allow(ctx: Context) -> None:
    """It sends talk that was meant for nobody to the model, so words alone don't switch it on."""
    if ctx.place.private:
        raise Problem("joining.only_in_a_room")
    if not ctx.may_configure:
        raise Problem("joining.members_only")
    if ctx.room and ctx.room.privacy is Privacy.OFF:
        raise Problem("joining.needs_privacy")
    change_talk(ctx.app, ctx.place, lambda talk: talk.but(joins_in=True, floor=talk.floor.but(ignored=0)))


@action("joining.stop", WRITES, Caller.COMMAND)
def stop(ctx: Context) -> None:
    """Anyone in the room may."""
    change_talk(ctx.app, ctx.place, lambda talk: talk.but(joins_in=False))
