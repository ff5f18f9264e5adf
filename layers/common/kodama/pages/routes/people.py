"""The owner's page: everyone whom the stack knows, its rooms, blocking and inviting."""

from dataclasses import replace

from flask import Blueprint, render_template

from kodama.actions import invoke
from kodama.features.access.inviting import issue_invitation, message_for
from kodama.features.account import actions as account
from kodama.messages.incoming import Place
from kodama.pages.names import known, person_name, place_name, platform_of
from kodama.pages.requests import Answer, done, only_the_owner, show, typed, viewer
from kodama.people.model import Room, is_member
from kodama.people.servers import following, get_server

blueprint = Blueprint("people", __name__, url_prefix="/people")
blueprint.before_request(only_the_owner)

_PLATFORMS = {"LINE": ("line", "LINE_CHANNEL_ACCESS_TOKEN"), "Discord": ("discord", "DISCORD_BOT_TOKEN")}


@blueprint.get("")
def page() -> str:
    people, allowed = known().people, viewer().app.settings.allowed
    return render_template(
        "people.html",
        people=people,
        members={each.id for each in people if is_member(each, allowed)},
        rooms=[(place_name(room.place), room, _access_of(room)) for room in known().rooms],
        person_name=person_name,
        platform_of=platform_of,
    )


@blueprint.post("/<person_id>/block")
def block(person_id: str) -> Answer:
    blocked = typed("blocked") == "yes"
    invoke(account.block, viewer().ctx, person_id[:64], blocked)
    return done("person_blocked" if blocked else "person_unblocked")


@blueprint.post("/invitations")
def invite() -> Answer:
    """One code, in a message for each platform that is connected."""
    ctx = replace(viewer().ctx, person=viewer().person.but(language=viewer().language))
    invitation = invoke(issue_invitation, ctx)
    connected = {name: channel for name, (channel, token) in _PLATFORMS.items() if ctx.app.settings.get(token)}
    places = {name: Place(channel, "", private=True) for name, channel in (connected or {"": "terminal"}).items()}
    messages = {name: message_for(ctx, invitation, place) for name, place in places.items()}
    return show("people_invitation.html", code=invitation.code, messages=messages)


def _access_of(room: Room) -> str:
    app, place = viewer().app, room.place
    if room.admitted_by or {place.conversation, f"{place.channel}:{place.server}"} & app.settings.allowed:
        return "admitted"
    return "with_its_server" if following(room, get_server(app, place)).admitted_by else "not_admitted"
