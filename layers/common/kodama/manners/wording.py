"""Manners, in a person's language."""

from datetime import UTC, datetime

from kodama.actions import Context
from kodama.manners.rules import Manners
from kodama.when.wording import moment_text

FOR_GOOD = datetime(9000, 1, 1, tzinfo=UTC)


def clock_text(minute: int) -> str:
    return f"{minute // 60 % 24:02}:{minute % 60:02}"


def hours_text(ctx: Context, start: int, end: int) -> str:
    return ctx.say("manners.hours", start=clock_text(start), end=clock_text(end))


def quiet_line(ctx: Context, manners: Manners) -> str:
    if not manners.has_quiet_hours:
        return ctx.say("manners.quiet_none")
    hours = hours_text(ctx, manners.quiet_from, manners.quiet_until)
    return ctx.say("manners.quiet", hours=hours, zone=ctx.person.timezone)


def muted_line(ctx: Context, manners: Manners) -> str:
    """Empty unless we are muted."""
    if manners.muted_until is None or not manners.is_muted(ctx.app.now()):
        return ""
    if manners.muted_until >= FOR_GOOD:
        return ctx.say("manners.muted_for_good")
    return ctx.say("manners.muted", time=moment_text(manners.muted_until, ctx.zone, ctx.language))
