"""Seeing what characters mean to ask about, dropping some, and choosing how they ask."""

from kodama.actions import READS, WRITES, Caller, Context, action
from kodama.people.directory import get_person, prefer
from kodama.people.model import Following
from kodama.schedules import follow_ups
from kodama.schedules.follow_ups import FollowUp


@action("follow_ups.list", READS, Caller.PERSON | Caller.MCP, private=True)
def still_open(ctx: Context) -> list[FollowUp]:
    return follow_ups.open_in(ctx.app, ctx.scopes)


@action("follow_ups.choose", WRITES, private=True)
def choose(ctx: Context, how: Following) -> None:
    """Switching them off drops those that are open."""
    prefer(ctx.app, ctx.person, follow_ups=how)
    if how == "off":
        follow_ups.close(ctx.app, ctx.scopes, [it.id for it in follow_ups.open_in(ctx.app, ctx.scopes)])
    if how == "first":
        for account in filter(None, (get_person(ctx.app, scope) for scope in ctx.scopes)):
            for it in follow_ups.open_in(ctx.app, [account.id]):
                follow_ups.arm(ctx.app, account.home, it.id, it.due)


@action("follow_ups.drop", WRITES, private=True)
def drop(ctx: Context, ids: list[str]) -> None:
    """Nobody will ask. What the person said stays a memory."""
    follow_ups.close(ctx.app, ctx.scopes, ids)


@action("follow_ups.restore", WRITES, Caller.COMMAND, private=True)
def restore(ctx: Context, dropped: list[FollowUp]) -> None:
    """For an undo."""
    follow_ups.add(ctx.app, ctx.scope, dropped, ctx.unchanged)
