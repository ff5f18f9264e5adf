"""Choosing the cast, and a person's own page and portrait."""

from collections.abc import Mapping
from typing import Literal

from kodama.actions import DESTROYS, READS, WRITES, Caller, Context, Result, action, cite
from kodama.aws.keys import Key, Shelf
from kodama.chat.context import ChatContext
from kodama.chat.recording import is_journal, keep, memory_of
from kodama.chat.room_setup import choose_for_server
from kodama.conversation.friend_book import LONGEST, Page, read_pages, realm_of, still_shared
from kodama.conversation.page_facts import PageFact, clear_facts, read_page_facts, standing
from kodama.conversation.talk import choose
from kodama.memory.facts import LONGEST as LONGEST_FACT
from kodama.memory.facts import Fact, FactBook, read_facts
from kodama.memory.model import Memory
from kodama.memory.portrait import portrait
from kodama.memory.terms import normalise
from kodama.people.directory import change_room
from kodama.people.model import Privacy
from kodama.personas.layout import starters
from kodama.personas.library import PersonaLibrary
from kodama.texts import LANGUAGES, Problem

MOST_IN_A_CAST = 3
_PORTRAIT = 3000
_TO_KATAKANA = {code: code + ord("ァ") - ord("ぁ") for code in range(ord("ぁ"), ord("ゖ") + 1)}


@action("characters.cast", WRITES)
def cast(ctx: Context, names: list[str]) -> tuple[str, ...]:
    """Put these characters in the conversation, by id, name or alias. Returns their ids."""
    chosen = _checked_cast(ctx, names)
    if ctx.place.server:
        change_room(ctx.app, ctx.place, lambda room: room.choosing("cast"))
    return choose(ctx.app, ctx.place, cast=chosen, mode="reply").cast


@action("characters.cast_server", WRITES, Caller.COMMAND, by_button=True)
def cast_server(ctx: Context, names: list[str]) -> tuple[str, ...]:
    """For each open channel that has no cast of its own, from its next message on."""
    return choose_for_server(ctx, "cast", cast=_checked_cast(ctx, names)).cast


def _checked_cast(ctx: Context, names: list[str]) -> tuple[str, ...]:
    if not 0 < len(chosen := ids_of(ctx, names)) <= MOST_IN_A_CAST:
        raise Problem("cast.too_many", most=MOST_IN_A_CAST)
    return chosen


@action("characters.restore", WRITES, Caller.COMMAND)
def restore(ctx: Context, cast: tuple[str, ...], mode: Literal["reply", "journal"]) -> None:
    """Put the cast back as it was, for an undo. Choosing one also ends journal mode."""
    choose(ctx.app, ctx.place, cast=cast, mode=mode)


def ids_of(ctx: Context, names: list[str]) -> tuple[str, ...]:
    library = ctx.app.shared(PersonaLibrary)
    known = _ids_by_name(library)
    if not known.keys() >= set(map(folded, names)):
        library.expire()  # Another function may have just added them.
        known = _ids_by_name(library)
    if unknown := [name for name in names if folded(name) not in known]:
        raise Problem(
            "cast.unknown", name=unknown[0][:40], known=", ".join(persona.id for persona in library.all("en"))
        )
    return tuple(dict.fromkeys(known[folded(name)] for name in names))


def _ids_by_name(library: PersonaLibrary) -> dict[str, str]:
    """Of two with one name, a starter keeps it."""
    personas = [persona for language in LANGUAGES for persona in library.all(language)]
    personas.sort(key=lambda persona: persona.id in starters())
    known = {folded(name): persona.id for persona in personas for name in (*persona.aliases, persona.name)}
    return known | {persona.id: persona.id for persona in personas}


def folded(name: str) -> str:
    """にんぼ is ニンボ."""
    return normalise(name).translate(_TO_KATAKANA)


@action("profile.get", READS, Caller.PERSON | Caller.MCP)
def get_profile(ctx: Context) -> Result[tuple[Page, list[Fact]]]:
    """Their page, and their portrait."""
    (realm, who), *_ = books = books_of(ctx)
    page = still_shared(ctx.app, ctx.place, read_pages(ctx.app, [realm], [who])[who])
    facts = portrait(read_facts(ctx.app, ctx.scopes, [who for _, who in books]), ctx.app.now(), _PORTRAIT)
    return Result((page, facts), cite(*page.impressions.values(), *(fact.cited for fact in facts)))


@action("profile.get_facts", READS)
def get_facts(ctx: Context) -> Result[list[PageFact]]:
    """What their page in a room holds of what they have said, newest first."""
    facts = [] if ctx.place.private else standing(read_page_facts(ctx.app, ctx.place, ctx.person.id))
    return Result(facts, cite(*(fact.cited for fact in facts)))


@action("profile.set", WRITES)
def set_profile(ctx: Context, name: str | None = None, about: str | None = None) -> None:
    """What they like to be called, and their own description. What is not given stays."""
    write_page(ctx, profile_changes(name, about))


def profile_changes(name: str | None, about: str | None) -> dict[str, str]:
    """As the fields of a page, tidied and checked."""
    given = {"name": name and " ".join(name.split()), "profile": about and about.strip()}
    changes = {part: text for part, text in given.items() if text is not None}
    for part, text in changes.items():
        if len(text) > LONGEST[part]:
            raise Problem("profile.too_long", most=LONGEST[part])
    return changes


@action("profile.clear", DESTROYS)
def clear_profile(ctx: Context) -> None:
    """In a server, their facts go from every channel: one that has been closed since may be out of their reach."""
    if not ctx.place.private:
        clear_facts(ctx.app, ctx.place, ctx.person.id, until=ctx.time)
        ctx.app.table.update(Shelf.FACTS.key(ctx.scope, ctx.person.id), FactBook, lambda it: it and it.but(facts=()))
    write_page(ctx, {name: empty for name, empty in Page() if name != "cleared"})


@action("profile.get_line", READS, private=True)
def get_line(ctx: Context, line_id: str) -> Result[Fact]:
    fact = find_line(ctx, line_id)[1]
    return Result(fact, cite(fact.cited))


@action("profile.strike_line", WRITES, private=True)
def strike_line(ctx: Context, line_id: str) -> None:
    """Take a line out of the portrait for good. The memory that it quotes stays."""
    ctx.app.table.update(find_line(ctx, line_id)[0], FactBook, lambda book: book and book.striking(line_id))


@action("profile.correct_line", WRITES, Caller.COMMAND, private=True)
def correct_line(ctx: ChatContext, line_id: str, text: str) -> Result[Fact]:
    """The correction is kept as a memory, since every line must point to one. It closes the line that was there."""
    key, old = find_line(ctx, line_id)
    memory = memory_of(ctx, text).but(journal=old.journal or is_journal(ctx))
    new = correction(ctx, old, memory)
    ctx.app.table.update(key, FactBook, lambda book: book and book.learning(new, [old]), guard=ctx.unchanged)
    return Result(new, keep(ctx, [memory]) + cite(new.cited))


def correction(ctx: Context, old: Fact, said: Memory) -> Fact:
    """The line that is to take the old one's place."""
    if len(said.text) > LONGEST_FACT:
        raise Problem("profile.too_long", most=LONGEST_FACT)
    if ctx.privacy is not Privacy.FULL:
        raise Problem("profile.correction_not_kept")
    return Fact(
        text=said.text, time=said.time, sources=(said.id,), journal=said.journal, topic=old.topic, about=old.about
    )


def find_line(ctx: Context, line_id: str) -> tuple[Key, Fact]:
    books = ctx.app.table.get_many([Shelf.FACTS.key(it, who) for it in ctx.scopes for who in ctx.scopes], FactBook)
    if found := [(key, fact) for key, book in books.items() for fact in book.facts if fact.id == line_id]:
        return found[0]
    raise Problem("profile.no_such_line")


def books_of(ctx: Context) -> list[tuple[str, str]]:
    """Each realm that has a page for the asker, and their id there."""
    return [(it, it) for it in ctx.scopes] if ctx.place.private else [(realm_of(ctx.app, ctx.place), ctx.person.id)]


def write_page(ctx: Context, changes: Mapping[str, object]) -> None:
    for realm, who in books_of(ctx):
        ctx.app.table.update(Shelf.PAGE.key(realm, who), Page, lambda page: (page or Page()).but(**changes))
