"""Switching research on and off, and reading what companions have written down, the journal's notes included."""

from itertools import product

from kodama.actions import DESTROYS, READS, WRITES, Context, Result, action, cite
from kodama.life import store
from kodama.life.model import Life, Thought, joined
from kodama.life.vault.cards import Card, newest_first
from kodama.life.vault.store import Vault
from kodama.people.directory import save_person
from kodama.people.model import Privacy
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
    return Result(logged, cite(joined(it for life, log in logged.values() for it in (life.want, *log) if it).sources))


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


@action("notes.list", READS, private=True)
def list_notes(ctx: Context) -> list[Card]:
    return newest_first(
        card for scope, character in _vaults(ctx) for card in Vault(ctx.app, scope, character).refresh()
    )


@action("notes.read", READS, private=True)
def read_note(ctx: Context, card: Card) -> Result[str]:
    """Its body is Markdown from a model or the owner: render it with raw HTML off."""
    if not (found := _vault_of(ctx, card).read(card.path)):
        raise Problem("vault.gone")
    return Result(found[0].body, cite(card.sources))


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
