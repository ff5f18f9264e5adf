"""The friend book of one person, and everyone whom the stack knows."""

from dataclasses import dataclass

from flask import Blueprint, abort, render_template

from kodama.actions import Caller, context_for, invoke
from kodama.aws.keys import Shelf
from kodama.conversation.friend_book import LONGEST, MOST_AFFINITY, Page
from kodama.features.account import actions as account
from kodama.features.characters.actions import set_profile
from kodama.ids import server_id
from kodama.memory.facts import read_facts
from kodama.pages.requests import Answer, done, typed, viewer
from kodama.people.directory import all_people, all_rooms, get_person, meet
from kodama.people.model import Room, is_member

blueprint = Blueprint("people", __name__, url_prefix="/people")


@dataclass(frozen=True)
class Book:
    where: str
    """Empty for the private one."""
    own: Page
    characters: dict[str, Page]


@blueprint.get("")
def page() -> str:
    app, person = viewer().app, viewer().person
    people, rooms = all_people(app), all_rooms(app)
    private = [_book(scope, scope, "") for scope in person.scopes]
    shared = [_book(realm, person.id, where) for realm, where in _realms(rooms).items()]
    allowed = app.settings.allowed
    return render_template(
        "people.html",
        own=private[0].own,
        books=[book for book in (*private, *shared) if book.own.impressions],
        facts=sorted(read_facts(app, person.scopes, person.scopes), key=lambda fact: fact.time, reverse=True),
        people=people,
        members={each.id for each in people if is_member(each, allowed)},
        rooms=rooms,
        now=app.now(),
        most_affinity=MOST_AFFINITY,
        longest=LONGEST,
    )


@blueprint.post("/profile")
def save_profile() -> Answer:
    ctx = context_for(viewer().app, meet(viewer().app, viewer().account), Caller.PAGE)
    invoke(set_profile, ctx, typed("name"), typed("profile"))
    return done("saved")


@blueprint.post("/<person_id>/block")
def block(person_id: str) -> Answer:
    app, blocked = viewer().app, typed("blocked") == "yes"
    person = get_person(app, person_id[:64]) or abort(404)
    invoke(account.block, context_for(app, person, Caller.PAGE), blocked)
    return done("person_blocked" if blocked else "person_unblocked")


def _realms(rooms: list[Room]) -> dict[str, str]:
    """The rooms and servers whose friend books may have a page on them, each with a label."""
    places = [room.place for room in rooms if room.id in viewer().person.rooms]
    servers = {server_id(it.channel, it.server): f"{it.channel}:{it.server}" for it in places if it.server}
    return {place.scope: place.conversation for place in places} | servers


def _book(realm: str, who: str, where: str) -> Book:
    pages = {key.name: page for key, page in viewer().app.table.entries(Shelf.PAGE.of(realm), Page)}
    return Book(where, pages.get(who, Page()), {it.id: pages[it.id] for it in viewer().personas() if it.id in pages})
