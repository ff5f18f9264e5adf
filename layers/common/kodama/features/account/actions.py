"""A person's settings, what they have used, and blocking them."""

from kodama.actions import READS, WRITES, Caller, Context, action
from kodama.llm import usage
from kodama.llm.budget import Allowance
from kodama.people import sign_ins
from kodama.people.directory import change_person, get_person, prefer
from kodama.people.model import Person
from kodama.people.owner import is_owner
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


@action("account.block", WRITES, Caller.OWNER | Caller.WEB)
def block(ctx: Context, person: str, blocked: bool) -> None:
    """Stop or resume serving someone, on every linked account. No sign-in of theirs outlasts a block."""
    if not (ctx.caller in Caller.OWNER or is_owner(ctx.app, ctx.person)):
        raise Problem("chat.not_allowed")
    if (target := get_person(ctx.app, person)) is None:
        raise Problem("page_people.person_gone")
    if ctx.caller is Caller.WEB and person in ctx.person.scopes:
        raise Problem("page_people.block_oneself")
    if target.blocked:
        # A block that was cut short, or was made by an older release, may have left some.
        sign_ins.end_all(ctx.app, target.scopes)
    for scope in target.scopes:
        change_person(ctx.app, scope, lambda stored: stored.but(blocked=blocked))
    if blocked:
        sign_ins.end_all(ctx.app, target.scopes)
