"""A companion's inner life with one person: its want, its log, its wishes and its vault."""

from collections.abc import Sequence

from flask import Blueprint, abort, render_template, request, url_for

from kodama.life import store
from kodama.life.model import Life
from kodama.life.vault.cards import Card, newest_first
from kodama.life.vault.interests import interests_of
from kodama.life.vault.names import folded
from kodama.life.vault.store import Vault
from kodama.personas.layout import ECHO
from kodama_cli.console.graph import MOST_NOTES, graph_of, notes_by_name
from kodama_cli.console.markdown import markdown
from kodama_cli.console.viewer import viewer

blueprint = Blueprint("life", __name__, url_prefix="/life")

_LOG_LINES = 40


@blueprint.get("")
def page() -> str:
    app, scopes = viewer().app, viewer().person.scopes
    living = [character for scope in scopes for character in store.characters_of(app, scope)]
    companions = list(dict.fromkeys([*living, *(it.id for it in viewer().personas() if it.id != ECHO)]))
    character = request.args.get("character") or companions[0]
    if character not in companions:
        abort(404)
    lives = list(filter(None, (store.get_life(app, scope, character) for scope in scopes)))
    log = [line for scope in scopes for line in store.read_log(app, scope, character, limit=_LOG_LINES)]
    wishes = [wish for scope in scopes for wish in store.read_wishes(app, scope) if wish.character == character]
    cards = newest_first(card for scope in scopes for card in Vault(app, scope, character).cards())
    return render_template(
        "life.html",
        companions=companions,
        character=character,
        life=max(lives, key=lambda life: life.on, default=Life()),
        log=sorted(log, key=lambda line: line.time)[::-1],
        wishes=wishes[::-1],
        cards=cards,
        interests=interests_of(cards),
        graph=graph_of(cards),
        most_notes=MOST_NOTES,
        **_opened(character, cards),
    )


def _opened(character: str, cards: Sequence[Card]) -> dict[str, object]:
    """The note that was asked for, or else the newest."""
    card = next((card for card in cards if card.path == request.args.get("note", card.path)), None)
    if not (card and (found := Vault(viewer().app, card.scope, character).read(card.path))):
        return {"opened": None}
    named = notes_by_name(cards)

    def address_of(name: str) -> str:
        note = named.get(folded(name))
        return url_for(".page", character=character, note=note.path, _anchor="note") if note else ""

    return {
        "opened": card,
        "body": markdown(found[0].body, notes=address_of),
        "mentions": [other for other in cards if card.names.intersection(map(folded, other.links))],
    }
