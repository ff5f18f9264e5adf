"""When we may write first. Each change returns the person's manners as they then stand."""

from datetime import datetime
from typing import Annotated

from pydantic import Field

from kodama.actions import READS, WRITES, Caller, Context, action
from kodama.manners.gate import choose_manners, get_manners
from kodama.manners.rules import HIGHEST_CAP, Manners
from kodama.texts import Problem


@action("quiet.get", READS, Caller.PERSON | Caller.MCP, private=True)
def get(ctx: Context) -> Manners:
    return get_manners(ctx.app, ctx.person)


@action("quiet.set_hours", WRITES, private=True)
def set_hours(ctx: Context, hours: tuple[int, int] | None) -> Manners:
    """When quiet starts and ends, in minutes from midnight, or None for no quiet hours."""
    if hours and hours[0] == hours[1]:
        raise Problem("manners.same_hours")
    start, end = hours or (0, 0)
    return choose_manners(ctx.app, ctx.person, quiet_from=start, quiet_until=end)


@action("quiet.set_cap", WRITES, private=True)
def set_cap(ctx: Context, messages_a_day: Annotated[int, Field(ge=0, le=HIGHEST_CAP)]) -> Manners:
    return choose_manners(ctx.app, ctx.person, daily_cap=messages_a_day)


@action("quiet.mute", WRITES, Caller.PERSON | Caller.MCP, private=True)
def mute(ctx: Context, until: datetime | None) -> Manners:
    return choose_manners(ctx.app, ctx.person, muted_until=until)
