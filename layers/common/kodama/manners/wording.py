"""Manners, in a person's language."""

from datetime import UTC, datetime

from kodama.chat.context import Visit
from kodama.manners.rules import Manners
from kodama.when.wording import moment_text

FOR_GOOD = datetime(9000, 1, 1, tzinfo=UTC)


def clock_text(minute: int) -> str:
    return f"{minute // 60 % 24:02}:{minute % 60:02}"


def hours_text(visit: Visit, start: int, end: int) -> str:
    return visit.say("manners.hours", start=clock_text(start), end=clock_text(end))


def quiet_line(visit: Visit, manners: Manners) -> str:
    if not manners.has_quiet_hours:
        return visit.say("manners.quiet_none")
    hours = hours_text(visit, manners.quiet_from, manners.quiet_until)
    return visit.say("manners.quiet", hours=hours, zone=visit.person.timezone)


def muted_line(visit: Visit, manners: Manners) -> str:
    """Empty unless we are muted."""
    if manners.muted_until is None or not manners.is_muted(visit.app.now()):
        return ""
    if manners.muted_until >= FOR_GOOD:
        return visit.say("manners.muted_for_good")
    return visit.say("manners.muted", time=moment_text(manners.muted_until, visit.person.zone, visit.language))
