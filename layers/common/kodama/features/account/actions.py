"""A person's settings, and what they have used."""

from kodama.actions import READS, WRITES, Caller, Context, action
from kodama.llm import usage
from kodama.llm.budget import Allowance
from kodama.people.directory import change_person, prefer
from kodama.people.model import Person
from kodama.schedules import reminder_store, ritual_store
from kodama.texts import Language, Problem
from kodama.when.zones import find_zone


@action("account.set_language", WRITES)
def set_language(ctx: Context, language: Language | None) -> Person:
    """With None, the language follows what they write in."""
    return prefer(ctx.app, ctx.person, language_chosen=bool(language), **({"language": language} if language else {}))


@action("account.share_journal", WRITES, private=True, by_button=True)
def share_journal(ctx: Context, on: bool) -> Person:
    """Whether companions may see the journal."""
    return prefer(ctx.app, ctx.person, journal_shared=on)


@action("account.set_timezone", WRITES, private=True, unpaired=True)
def set_timezone(ctx: Context, place: str) -> tuple[Person, int]:
    """By a zone's or a city's name. Also returns how many repeating reminders moved with it."""
    if not (zone := find_zone(place)):
        raise Problem("when.bad_zone", value=place[:60])
    person = prefer(ctx.app, ctx.person, timezone=zone)
    moved = reminder_store.move_to_zone(ctx.app, person)
    ritual_store.reschedule(ctx.app, person)
    return person, len(moved)


@action("account.usage", READS, Caller.PERSON | Caller.MCP, private=True, unpaired=True)
def get_usage(ctx: Context, days: int) -> tuple[Allowance, list[usage.DayUsage]]:
    return Allowance.load(ctx.app, ctx.payer), usage.history(ctx.app, ctx.payer, days)


@action("account.speech_allowance", READS, private=True, unpaired=True)
def get_speech_allowance(ctx: Context) -> Allowance:
    return Allowance.load(ctx.app, ctx.payer, usage.SPOKEN_CHARACTERS)


@action("account.block", WRITES, Caller.OWNER)
def block(ctx: Context, blocked: bool) -> None:
    """Stop or resume serving this person, on every linked account."""
    for scope in ctx.person.scopes:
        change_person(ctx.app, scope, lambda stored: stored.but(blocked=blocked))
