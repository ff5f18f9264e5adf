"""What Kodama knows of one person: their portrait, their profile and the characters' impressions of them.

With `room` in the address, it is their page in that room, as `/profile` shows it there.
"""

from dataclasses import dataclass, replace

from flask import Blueprint, abort, render_template, request

from kodama.actions import Context, invoke
from kodama.aws.keys import Shelf
from kodama.conversation import page_facts
from kodama.conversation.friend_book import LONGEST, MOST_AFFINITY, Page
from kodama.features.characters import actions, own_page
from kodama.features.characters.own_page import Line
from kodama.memory import facts
from kodama.memory.portrait import still_holds
from kodama.pages.names import known, place_name
from kodama.pages.requests import Answer, done, show, typed, viewer
from kodama.people.directory import get_room
from kodama.people.servers import following, get_server
from kodama.texts import Problem, say

blueprint = Blueprint("portrait", __name__, url_prefix="/portrait")

_AROUND = 80


@dataclass(frozen=True)
class Book:
    own: Page
    characters: dict[str, Page]
    """Their moods and views of each other. Others' talk went into these, so only the console shows them."""


@blueprint.get("")
def page() -> str:
    ctx, now = _where_asked(viewer().ctx), viewer().app.now()
    books = [Book(own, _characters(realm)) for realm, own in invoke(own_page.get_pages, ctx).items()]
    lines = invoke(own_page.get_lines, ctx) if ctx.place.private else _lines_in_a_room(ctx)
    holding = [line for line in lines if still_holds(line.fact, now)]
    topics = {topic: [line for line in holding if line.fact.topic == topic] for topic in facts.TOPICS}
    theirs = {room for account in known().own_accounts for room in account.rooms}
    return render_template(
        "portrait.html",
        room=ctx.room and ctx.room.id,
        where="" if ctx.place.private else place_name(ctx.place),
        own=books[0].own,
        books=[book for book in books if book.own.impressions],
        topics={say(viewer().language, f"profile.topic_{topic}"): its for topic, its in topics.items() if its},
        past=[line for line in lines if not still_holds(line.fact, now)],
        said=invoke(actions.get_facts, ctx).value,
        rooms={room.id: place_name(room.place) for room in known().rooms if room.id in theirs},
        around=_around,
        version_of=own_page.version_of,
        now=now,
        longest=LONGEST | {"line": facts.LONGEST},
        most={"affinity": MOST_AFFINITY, "lines": facts.MOST_FACTS, "said": page_facts.MOST_FACTS},
    )


@blueprint.post("/profile")
def save_profile() -> Answer:
    opened = {part: typed(f"{part}_version") for part in LONGEST}
    ctx = _where_asked(viewer().ctx_to_write())
    if newer := invoke(own_page.save_profile, ctx, typed("name"), typed("profile"), opened, typed("over").split()):
        return show("portrait_newer.html", newer=newer, over=" ".join(map(own_page.version_of, newer.values())))
    return done("saved")


@blueprint.post("/clear")
def clear() -> Answer:
    invoke(actions.clear_profile, _where_asked(viewer().ctx_to_write()))
    return done("portrait_cleared")


@blueprint.post("/lines/<line_id>")
def correct_line(line_id: str) -> Answer:
    invoke(own_page.rewrite_line, viewer().ctx, line_id, typed("text"))
    return done("portrait_corrected")


@blueprint.post("/lines/<line_id>/strike")
def strike_line(line_id: str) -> Answer:
    invoke(actions.strike_line, viewer().ctx, line_id)
    return done("portrait_struck")


def _where_asked(ctx: Context) -> Context:
    """In the room that the address names, as whichever of their accounts has spoken there."""
    if not (room_id := request.args.get("room")):
        return ctx
    person = next((account for account in known().own_accounts if room_id in account.rooms), None) or abort(404)
    room = get_room(ctx.app, room_id) or abort(404)
    server = get_server(ctx.app, room.place)
    follows = server and room.inherits and ctx.app.channel(room.place).is_open(room.place)
    there = replace(ctx, person=person, place=room.place, room=following(room, server if follows else None))
    if not (there.served or viewer().at_the_console):
        raise Problem("page_portrait.portrait_room_closed")
    return there


def _lines_in_a_room(ctx: Context) -> list[Line]:
    return [Line(fact, None) for fact in invoke(actions.get_profile, ctx).value[1]]


def _characters(realm: str) -> dict[str, Page]:
    if not viewer().at_the_console:
        return {}
    keys = {persona.id: Shelf.PAGE.key(realm, persona.id) for persona in viewer().personas()}
    found = viewer().app.table.get_many(keys.values(), Page)
    return {character: found[key] for character, key in keys.items() if key in found}


def _around(line: Line) -> tuple[str, str]:
    """What the memory says just before and after the line."""
    before, found, after = (line.memory.text if line.memory else "").partition(line.fact.text)
    if not found:
        return "", ""
    return "…" * (len(before) > _AROUND) + before[-_AROUND:], after[:_AROUND] + "…" * (len(after) > _AROUND)
