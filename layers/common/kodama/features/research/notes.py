"""/notes: the person reads what their companions have written down, the journal's notes included."""

import re
from collections.abc import Sequence

from kodama.chat.context import Visit
from kodama.chat.keywords import subcommand
from kodama.chat.polish import without_markdown
from kodama.clipping import clipped, shortened
from kodama.ids import digest
from kodama.life.store import characters_of
from kodama.life.vault.cards import Card, linked, matching, named, newest_first
from kodama.life.vault.names import folded
from kodama.life.vault.store import Vault
from kodama.messages.outgoing import Button, Outgoing, notice
from kodama.personas.library import PersonaLibrary
from kodama.when import dates

_A_PAGE = 8
_NOTE_CHARS = 1700
_RELATED = 4
# What a button sends: a page, or a note by a digest of its place, since a title can be too long for one.
_PAGE = re.compile(r"@p(\d{1,6})")
_NOTE = re.compile(r"@([a-z2-7]{10})(!?)")


def notes(visit: Visit, text: str) -> Outgoing:
    app = visit.app
    vaults = [Vault(app, scope, character) for scope in visit.scopes for character in characters_of(app, scope)]
    cards = newest_first(card for vault in vaults for card in vault.refresh())
    word, rest = subcommand(text)
    deleting = word == "remove" and bool(rest)
    wanted = rest if deleting else text
    if pressed := _NOTE.fullmatch(wanted):
        card = next((card for card in cards if handle_of(card) == pressed[1]), None)
    else:
        card = named(cards, wanted)
    if card:
        return _delete(visit, card, confirmed=bool(pressed and pressed[2])) if deleting else _show(visit, card, cards)
    if pressed or not cards:
        return visit.tell("vault.gone" if pressed else "vault.empty")
    page = _PAGE.fullmatch(text)
    if page or not text:
        return _list(visit, cards, min(int(page[1]) if page else 0, (len(cards) - 1) // _A_PAGE))
    by_them = [card for card in cards if folded(wanted) in (card.character, folded(name_of(visit, card.character)))]
    if found := by_them[:_A_PAGE] or matching(cards, wanted, limit=_A_PAGE, loosely=True):
        return _list(visit, found, 0)
    return visit.tell("vault.no_match", visit.button("vault.all_button", "/notes"), text=clipped(wanted, 40))


def handle_of(card: Card) -> str:
    return digest(card.scope, card.character, card.path, length=10)


def name_of(visit: Visit, character: str) -> str:
    persona = visit.app.shared(PersonaLibrary).get(character, visit.language)
    return persona.name if persona else character


def _list(visit: Visit, cards: Sequence[Card], page: int) -> Outgoing:
    first = page * _A_PAGE + 1
    shown = dict(enumerate(cards[first - 1 : first - 1 + _A_PAGE], first))
    visit.cite(source for card in shown.values() for source in card.sources)
    lines = [visit.say("vault.listing", first=first, last=max(shown), count=len(cards))]
    lines += [visit.say("vault.line", number=number, **_about(visit, card)) for number, card in shown.items()]
    buttons = [_button(f"{number}. {card.title}", card) for number, card in shown.items()]
    buttons += [visit.button("vault.more_button", f"/notes @p{page + 1}")] * (max(shown) < len(cards))
    return notice("\n".join(lines), *buttons)


def _show(visit: Visit, card: Card, cards: Sequence[Card]) -> Outgoing:
    if not (found := Vault(visit.app, card.scope, card.character).read(card.path)):
        return visit.tell("vault.gone")
    visit.cite(card.sources)
    body = re.sub(r"\[\[([^\[\]]{1,240})\]\]", r"#\1", found[0].body[: 4 * _NOTE_CHARS])
    body = body if visit.channel.abilities.markdown else without_markdown(body)
    related = linked([other for other in cards if other.character == card.character], [card])[:_RELATED]
    return notice(
        f"{visit.say('vault.heading', **_about(visit, card))}\n\n{shortened(body, _NOTE_CHARS)}",
        *(_button(other.title, other) for other in related),
        visit.button("vault.all_button", "/notes"),
        visit.button("vault.delete_button", f"/notes remove @{handle_of(card)}"),
    )


def _delete(visit: Visit, card: Card, *, confirmed: bool) -> Outgoing:
    if not confirmed:
        yes = visit.button("vault.confirm_button", f"/notes remove @{handle_of(card)}!")
        return visit.tell("vault.confirm_delete", yes, visit.button("vault.all_button", "/notes"), title=card.title)
    vault = Vault(visit.app, card.scope, card.character)
    vault.remove([card.path])
    vault.refresh()
    return visit.tell("vault.deleted", title=card.title)


def _about(visit: Visit, card: Card) -> dict[str, str]:
    day = dates.day(card.updated, visit.person.zone, visit.language)
    return {"title": card.title, "name": name_of(visit, card.character), "date": day}


def _button(label: str, card: Card) -> Button:
    return Button(label=clipped(label, 20), command=f"/notes @{handle_of(card)}")
