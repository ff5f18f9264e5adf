"""Writing journal entries, and keeping their categories."""

import re
from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime, time
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from kodama.actions import READS, WRITES, Caller, Context, Effects, Result, action
from kodama.actions.memories import own_memory
from kodama.aws.errors import Overtaken
from kodama.chat import noticing, screening
from kodama.chat.answers import ComingUp, Settled
from kodama.chat.attachments import Heard
from kodama.chat.context import ChatContext
from kodama.chat.recording import keep, keep_turn, own_words
from kodama.conversation.talk import choose
from kodama.forgetting.reach import guests_of
from kodama.forgetting.withholding import withhold_memory
from kodama.guard.screen import Verdict
from kodama.ids import digest
from kodama.llm.errors import ModelError
from kodama.llm.meter import Meter
from kodama.llm.prompt import Message
from kodama.memory import recall, store
from kodama.memory.categories import category_of, find_category, guess_category, label
from kodama.memory.forgettings import guard
from kodama.memory.model import FROM_A_PAGE, FROM_AN_ASSISTANT, LONGEST, Memory, trimmed
from kodama.memory.terms import normalise
from kodama.people.directory import prefer
from kodama.people.model import Person, Privacy
from kodama.personas.library import PersonaLibrary
from kodama.personas.templates import fill
from kodama.records import Derived
from kodama.schedules.follow_ups import FollowUp
from kodama.texts import Problem

# LINE shows at most 13 buttons.
_MOST_CATEGORIES = 12
_FILING_SECONDS = 8
EARLIEST_DAY, NOON = date(1900, 1, 1), time(12)


class Filing(BaseModel):
    category: str = ""
    is_request: bool = Field(False, description="it is no entry, but asks this app to do, show or change something")
    upcoming: ComingUp = []
    settled: Settled = []


@action("journal.note", WRITES, Caller.COMMAND, private=True)
def note(ctx: ChatContext, heard: Heard, category: str = "", guessed: str = "") -> Result[Memory]:
    """Keep a message as an entry. With a `category`, the person has chosen it themselves."""
    _check_can_be_kept(ctx, has_words=bool(heard.memories))
    filed = category or guessed or filing_of(ctx, heard.text).category
    entries = [
        m.but(category=filed, category_confirmed=bool(category), journal=True, expires=None) for m in heard.memories
    ]
    ids, outside = tuple(entry.id for entry in entries), any(entry.described for entry in entries)
    turn = keep_turn(ctx, text=heard.text, memories=ids, photos=heard.photos, journal=True, outside=outside)
    repeated = [] if ctx.offline else recall.repeats(recall.catch_up(ctx.app, ctx.scopes), entries[0])
    return Result(entries[0], keep(ctx, entries) + turn + Effects(repeated=tuple(repeated[-3:])))


@action("journal.write", WRITES, Caller.PAGE | Caller.WEB, private=True)
def write(ctx: Context, text: str, day: date | None = None, category: str = "") -> Result[Memory]:
    """An entry that is no part of a chat, for today or for noon of an earlier day. A repeated request adds nothing."""
    _check_can_be_kept(ctx, has_words=bool(text := trimmed(text)))
    if len(text) > LONGEST:
        raise Problem("journal.too_long", size=len(text), most=LONGEST)
    today = ctx.time.astimezone(ctx.zone).date()
    if day and not EARLIEST_DAY <= day <= today:
        raise Problem("journal.bad_day", first=EARLIEST_DAY.year)
    entry = Memory(
        id=digest(FROM_A_PAGE, ctx.request, day, text),
        scope=ctx.scope,
        time=datetime.combine(day, NOON, ctx.zone) if day and day != today else ctx.time,
        text=text,
        person=ctx.person.id,
        speaker=ctx.person.name,
        account=ctx.person.account,
        conversation=FROM_A_PAGE,
        journal=True,
        category=category and category_of(ctx.person, category),
        category_confirmed=bool(category),
    )
    if not (category or store.get(ctx.app, ctx.scope, entry.id)):
        guarded = replace(ctx, unchanged=guard(ctx.app, ctx.scope))
        try:
            entry = entry.but(category=_filing(guarded, text, entry.cited).category)
        except Overtaken:  # Something was forgotten just then, so the model was not asked.
            entry = entry.but(category=_guessed(ctx, text))
    store.add(ctx.app, [entry])
    if (stored := store.get(ctx.app, ctx.scope, entry.id)) is None:
        raise Problem("journal.forgotten_since")
    in_crisis = screening.judge(ctx, text) is Verdict.CRISIS
    return Result(stored, screening.begin_gentleness.later() if in_crisis else Effects())


@action("journal.set_mode", WRITES, private=True)
def set_mode(ctx: Context, mode: Literal["reply", "journal"]) -> None:
    choose(ctx.app, ctx.place, mode=mode)


@action("journal.count", READS, private=True)
def count_by_category(ctx: Context) -> dict[str, int]:
    return recall.category_counts(recall.catch_up(ctx.app, ctx.scopes))


@action("journal.add_category", WRITES, private=True)
def add_category(ctx: Context, name: str) -> Person:
    name, known = normalise(name).lstrip("#"), ctx.person.categories
    if not re.fullmatch(r"[\w-]{1,20}", name):
        raise Problem("journal.bad_category")
    if find_category(name, known):
        return ctx.person
    if len(known) >= _MOST_CATEGORIES:
        raise Problem("journal.too_many_categories", most=_MOST_CATEGORIES)
    return prefer(ctx.app, ctx.person, categories=(*known[:-1], name, known[-1]))


@action("journal.remove_category", WRITES, private=True)
def remove_category(ctx: Context, name: str) -> Person:
    person, category = ctx.person, category_of(ctx.person, name)
    # The last one takes whatever fits nowhere else.
    if category == person.categories[-1]:
        raise Problem("journal.last_category", name=label(category, ctx.language))
    if any(category in shared for shared in person.guests.values()):
        raise Problem("journal.category_is_shared", name=label(category, ctx.language))
    strengths = {other: strength for other, strength in person.strengths.items() if other != category}
    return prefer(
        ctx.app, person, categories=tuple(it for it in person.categories if it != category), strengths=strengths
    )


@action("journal.set_strength", WRITES, private=True)
def set_strength(ctx: Context, name: str, strength: float) -> Person:
    """How readily a category's memories come to mind; 1 is ordinary."""
    if not 0.1 <= strength <= 3:
        raise Problem("journal.bad_strength", value=f"{strength:g}")
    return prefer(ctx.app, ctx.person, strengths=ctx.person.strengths | {category_of(ctx.person, name): strength})


@action("journal.file", WRITES, private=True)
def file(ctx: Context, memory_id: str, name: str) -> str:
    memory, category = own_memory(ctx, memory_id), category_of(ctx.person, name)
    _refile(ctx, memory, category, confirmed=True)
    return category


@action("journal.restore_filing", WRITES, Caller.COMMAND, private=True)
def restore_filing(ctx: Context, memory_id: str, category: str, *, confirmed: bool) -> None:
    """For an undo. A model's guess must not come back as confirmed, since guests may hear of what is confirmed."""
    _refile(ctx, own_memory(ctx, memory_id), category, confirmed=confirmed)


def _refile(ctx: Context, memory: Memory, category: str, *, confirmed: bool) -> None:
    store.change(ctx.app, memory.scope, memory.id, lambda old: old.but(category=category, category_confirmed=confirmed))
    if category != memory.category or (memory.category_confirmed and not confirmed):
        withhold_memory(ctx.app, memory, from_=guests_of(ctx.app, ctx.scopes))


def filing_of(ctx: ChatContext, text: str) -> Filing:
    return _filing(ctx, text, own_words(ctx), lambda: noticing.read_open(ctx))


def _filing(ctx: Context, text: str, cited: Derived, follow_ups: Callable[[], list[FollowUp]] = list) -> Filing:
    categories = ctx.person.categories
    guess = Filing(category=_guessed(ctx, text))
    # A request in words has had its one model call.
    if ctx.in_words or screening.judge(ctx, text) is not Verdict.OK:
        return guess
    template = ctx.app.shared(PersonaLibrary).template("filing", ctx.language)
    messages = [Message("system", fill(template, categories=", ".join(categories))), Message("user", text[:2000])]
    if known := follow_ups():
        lines = (f"## {ctx.say('prompt.follow_ups')}", *noticing.numbered(known, ctx.zone, ctx.language))
        messages.insert(1, Message("system", "\n".join(lines)))
    try:
        with Meter(ctx.app, ctx.payer, "journal") as meter:
            # A page's request is cut off long before a slow model's own timeout.
            can_wait = meter.config.timeout_is_set and ctx.caller is not Caller.WEB
            timeout = meter.config.timeout if can_wait else _FILING_SECONDS
            answer = meter.ask(messages, Filing, ctx.provenance(cited, *known), timeout=timeout, max_tokens=200)
    except ModelError:
        return guess
    return answer.model_copy(update={"category": find_category(answer.category, categories) or guess.category})


@action("journal.add_from_assistant", WRITES, Caller.MCP, private=True)
def add_from_assistant(ctx: Context, text: Annotated[str, Field(max_length=10_000)], category: str = "") -> Memory:
    """It is stored like the other side of an imported chat: as outside text, and never as the person's own words."""
    _check_can_be_kept(ctx, has_words=bool(text := text.strip()))
    entry = Memory(
        id=digest(FROM_AN_ASSISTANT, ctx.request),
        scope=ctx.scope,
        time=ctx.time,
        text=text,
        person="",
        speaker=ctx.say("mcp.speaker"),
        conversation=FROM_AN_ASSISTANT,
        journal=True,
        category=category_of(ctx.person, category) if category else _guessed(ctx, text),
    )
    store.add(ctx.app, [entry])
    return entry


def _check_can_be_kept(ctx: Context, *, has_words: bool) -> None:
    if not has_words:
        raise Problem("journal.nothing_to_note")
    if ctx.privacy is Privacy.OFF:
        raise Problem("journal.privacy_off")


def _guessed(ctx: Context, text: str) -> str:
    return guess_category(text, ctx.person.categories) or ctx.person.categories[-1]
