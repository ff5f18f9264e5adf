"""A companion's inner life with one person: its want, its log, its wishes and its vault."""

from collections.abc import Sequence
from dataclasses import replace

from flask import Blueprint, abort, render_template, request, url_for

from kodama.actions import invoke
from kodama.features.research.actions import LifeView, lives_of, read_note
from kodama.life.model import Day, Life
from kodama.life.store import read_wishes
from kodama.life.vault.cards import Card, newest_first
from kodama.life.vault.note import folded
from kodama.pages.graph import MOST_NOTES, drawing_of
from kodama.pages.markdown import markdown
from kodama.pages.requests import viewer
from kodama.personas.layout import ECHO

blueprint = Blueprint("life", __name__, url_prefix="/life")

_LOG_LINES = 40
_MOST_WISHES = 20
_MOST_MENTIONS = 20
_NOTES_A_PAGE = 12


@blueprint.get("")
def page() -> str:
    app, person = viewer().app, viewer().person
    # One line more than is shown tells whether there are more.
    views = sorted(lives_of(app, person, log_lines=_LOG_LINES + 1), key=lambda view: not view.life.on)
    others = (persona.id for persona in viewer().personas() if persona.id != ECHO)
    companions = list(dict.fromkeys([*(view.character for view in views), *others]))
    character = request.args.get("character") or companions[0]
    if character not in companions:
        abort(404)
    view = _merged([view for view in views if view.character == character], character)
    wishes = [wish for scope in person.scopes for wish in read_wishes(app, scope) if wish.character == character]
    return render_template(
        "life.html",
        companions=companions,
        character=character,
        life=view.life,
        log=view.log[::-1],
        wishes=sorted(wishes, key=lambda wish: wish.time, reverse=True),
        cards=view.notes,
        interests=view.interests,
        graph=drawing_of(view),
        most={"notes": MOST_NOTES, "log": _LOG_LINES, "wishes": _MOST_WISHES, "mentions": _MOST_MENTIONS},
        listed=_listed(view.notes),
        notes_a_page=_NOTES_A_PAGE,
        **_opened(character, view.notes),
    )


def _merged(views: Sequence[LifeView], character: str) -> LifeView:
    """Merge the lives that linked accounts had with one character before they were linked."""
    first = views[0] if views else LifeView("", character, Life(), Day(), [], [], [])
    log = sorted((line for view in views for line in view.log), key=lambda line: line.time)
    return replace(first, log=log, notes=newest_first(card for view in views for card in view.notes))


def _listed(cards: Sequence[Card]) -> range:
    """The places of the notes in the list: from `start`, or else the stretch that has the open note."""
    opened = next((at for at, card in enumerate(cards) if card.path == request.args.get("note")), 0)
    wanted = max(0, min(request.args.get("start", opened, type=int), len(cards) - 1))
    first = wanted - wanted % _NOTES_A_PAGE
    return range(first, min(first + _NOTES_A_PAGE, len(cards)))


def _opened(character: str, cards: Sequence[Card]) -> dict[str, object]:
    """The note that was asked for, or else the newest."""
    card = next((card for card in cards if card.path == request.args.get("note", card.path)), None)
    if card is None:
        return {"opened": None}
    named = {name: each for each in reversed(cards) for name in each.names}

    def address_of(name: str) -> str:
        note = named.get(folded(name))
        return url_for(".page", character=character, note=note.path, _anchor="note") if note else ""

    return {
        "opened": card,
        "body": markdown(invoke(read_note, viewer().ctx, card).value, notes=address_of),
        "mentions": [other for other in cards if card.names.intersection(map(folded, other.links))],
    }
