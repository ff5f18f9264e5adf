"""Switching research on and off, and reading companions' lives and notes, those from the journal included."""

from dataclasses import dataclass
from itertools import product

from kodama.actions import DESTROYS, READS, WRITES, Caller, Context, Result, action, cite
from kodama.app import App
from kodama.aws.keys import STACK
from kodama.chat.tools import web_search
from kodama.features.research.tick import PURPOSE
from kodama.life import store
from kodama.life.model import Day, Life, Thought, Wish
from kodama.life.vault.cards import Card, Interest, interests_of, newest_first
from kodama.life.vault.store import Vault
from kodama.llm import usage
from kodama.people.directory import all_people, save_person
from kodama.people.model import Person, Privacy
from kodama.texts import Problem


@action("research.lives", READS, private=True)
def lives(ctx: Context, log_lines: int) -> Result[dict[str, tuple[Life, list[Thought]]]]:
    """Each character's life and its latest log. Where linked accounts have one each, the one that is on."""
    found = [
        (character, scope, store.get_life(ctx.app, scope, character) or Life()) for scope, character in _vaults(ctx)
    ]
    chosen = {
        character: (scope, life)
        for character, scope, life in sorted(found, key=lambda it: (it[2].on, it[1] == ctx.scope))
    }
    logged = {
        who: (life, store.read_log(ctx.app, scope, who, limit=log_lines))
        for who, (scope, life) in sorted(chosen.items())
    }
    return Result(logged, cite(*(it for life, log in logged.values() for it in (life.want, *log) if it)))


@action("research.start", WRITES, private=True)
def start(ctx: Context, characters: list[str]) -> None:
    if not characters:
        raise Problem("life.no_companion")
    if ctx.privacy is Privacy.OFF:
        raise Problem("life.needs_privacy")
    # Someone served through KODAMA_ALLOW may not be stored yet, and a tick starts from the stored person.
    save_person(ctx.app, ctx.person, lambda person: person)
    # Linked accounts are one person, who gets one life with each character, where they last asked for it.
    for character, scope in product(characters, ctx.scopes):
        store.switch(ctx.app, scope, character, on=scope == ctx.scope)


@action("research.stop", WRITES, private=True)
def stop(ctx: Context, characters: list[str]) -> None:
    for character, scope in product(characters, ctx.scopes):
        store.switch(ctx.app, scope, character, on=False)


@action("notes.list", READS, Caller.PERSON | Caller.MCP, private=True)
def list_notes(ctx: Context) -> list[Card]:
    return newest_first(
        card for scope, character in _vaults(ctx) for card in Vault(ctx.app, scope, character).refresh()
    )


@action("notes.read", READS, Caller.PERSON | Caller.MCP, private=True)
def read_note(ctx: Context, card: Card) -> Result[str]:
    """Its body is Markdown from a model or the owner: render it with raw HTML off."""
    if not (found := _vault_of(ctx, card).read(card.path)):
        raise Problem("vault.gone")
    return Result(found[0].body, cite(card))


@action("notes.delete", DESTROYS, private=True)
def delete_note(ctx: Context, card: Card) -> None:
    vault = _vault_of(ctx, card)
    vault.remove([card.path])
    vault.refresh()


def _vaults(ctx: Context) -> list[tuple[str, str]]:
    return [(scope, character) for scope in ctx.scopes for character in store.characters_of(ctx.app, scope)]


def _vault_of(ctx: Context, card: Card) -> Vault:
    if card.scope not in ctx.scopes:
        raise Problem("vault.gone")
    return Vault(ctx.app, card.scope, card.character)


@dataclass(frozen=True)
class LifeView:
    scope: str
    character: str
    life: Life
    today: Day
    log: list[Thought]
    """Oldest first."""
    notes: list[Card]
    """Newest first."""
    interests: list[Interest]


@dataclass(frozen=True)
class Spending:
    model: usage.Spent
    stack_searches: int
    search_limit: int


def lives_of(app: App, person: Person, *, log_lines: int = 20) -> list[LifeView]:
    day, views = app.now().astimezone(person.zone).date(), []
    for scope in person.scopes:
        for character in store.characters_of(app, scope):
            life, cards = store.get_life(app, scope, character) or Life(), Vault(app, scope, character).refresh()
            today = life.today if life.today.day == day else Day(day=day)
            log = store.read_log(app, scope, character, limit=log_lines)
            views.append(LifeView(scope, character, life, today, log, newest_first(cards), interests_of(cards)))
    return views


def spending_of(app: App, person: Person) -> Spending:
    """Today's."""
    days = (usage.history(app, scope, 1)[-1] for scope in person.scopes)
    spent = sum((day.purposes.get(PURPOSE, usage.Spent()) for day in days), usage.Spent())
    return Spending(spent, sum(web_search.searches_today(app, STACK).values()), web_search.daily_searches(app))


def all_wishes(app: App) -> list[tuple[Person, Wish]]:
    """Oldest first."""
    wishes = [(person, wish) for person in all_people(app) for wish in store.read_wishes(app, person.id)]
    return sorted(wishes, key=lambda pair: pair[1].time)
