"""Choosing the cast, and a person's own page in the friend book."""

from collections.abc import Mapping

from kodama.actions import DESTROYS, READS, WRITES, Context, Result, action, cite
from kodama.aws.keys import Shelf
from kodama.conversation.friend_book import LONGEST, Page, read_pages, realm_of
from kodama.conversation.talk import choose
from kodama.memory.facts import Fact, read_facts
from kodama.memory.terms import normalise
from kodama.personas.library import PersonaLibrary
from kodama.texts import LANGUAGES, Problem

MOST_IN_A_CAST = 3
_FACTS = 10


@action("characters.cast", WRITES)
def cast(ctx: Context, names: list[str]) -> tuple[str, ...]:
    """Put these characters in the conversation, by id, name or alias. Returns their ids."""
    library = ctx.app.shared(PersonaLibrary)
    personas = [persona for language in LANGUAGES for persona in library.all(language)]
    known = {normalise(name): persona.id for persona in personas for name in (*persona.aliases, persona.name)}
    known |= {persona.id: persona.id for persona in personas}
    if unknown := [name for name in names if normalise(name) not in known]:
        raise Problem(
            "cast.unknown", name=unknown[0][:40], known=", ".join(persona.id for persona in library.all("en"))
        )
    chosen = tuple(dict.fromkeys(known[normalise(name)] for name in names))
    if not 0 < len(chosen) <= MOST_IN_A_CAST:
        raise Problem("cast.too_many", most=MOST_IN_A_CAST)
    return choose(ctx.app, ctx.place, cast=chosen, mode="reply").cast


@action("profile.get", READS)
def get_profile(ctx: Context) -> Result[tuple[Page, list[Fact]]]:
    """Their page, and the latest facts that still hold."""
    (realm, who), *_ = books = _books(ctx)
    page = read_pages(ctx.app, [realm], [who])[who]
    facts = [fact for fact in read_facts(ctx.app, ctx.scopes, [who for _, who in books]) if not fact.closed][-_FACTS:]
    return Result((page, facts), cite(*page.impressions.values(), *(fact.cited for fact in facts)))


@action("profile.set", WRITES)
def set_profile(ctx: Context, name: str | None = None, about: str | None = None) -> None:
    """What they like to be called, and their own description. What is not given stays."""
    given = {"name": name and " ".join(name.split()), "profile": about and about.strip()}
    changes = {part: text for part, text in given.items() if text is not None}
    for part, text in changes.items():
        if len(text) > LONGEST[part]:
            raise Problem("profile.too_long", most=LONGEST[part])
    _write(ctx, changes)


@action("profile.clear", DESTROYS)
def clear_profile(ctx: Context) -> None:
    _write(ctx, dict(Page()))


def _books(ctx: Context) -> list[tuple[str, str]]:
    """Each realm that has a page for the asker, and their id there."""
    return [(it, it) for it in ctx.scopes] if ctx.place.private else [(realm_of(ctx.app, ctx.place), ctx.person.id)]


def _write(ctx: Context, changes: Mapping[str, object]) -> None:
    for realm, who in _books(ctx):
        ctx.app.table.update(Shelf.PAGE.key(realm, who), Page, lambda page: (page or Page()).but(**changes))
