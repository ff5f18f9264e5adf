"""Loading a visit, in one round trip."""

from concurrent.futures import Future, wait
from typing import Any

from kodama.app import App
from kodama.chat.context import Attempt, Visit
from kodama.commands import Audience, find_command, split_command
from kodama.conversation.talk import copied_talk, get_talk
from kodama.conversation.turns import recent_turns
from kodama.ids import person_id
from kodama.memory import loading
from kodama.messages.incoming import Incoming, Place
from kodama.people.directory import get_person, get_room, newcomer, read_copy
from kodama.people.language import language_of
from kodama.people.model import Person, Room
from kodama.runtime.events import is_hidden, is_spoken_to, is_talk


def open_visit(app: App, incoming: Incoming, attempt: Attempt) -> Visit:
    place, who = _acting_place(incoming), _person_of(incoming)
    person = app.start(get_person, app, who) if who else None
    room = None if place.private else app.start(get_room, app, place.scope)
    talk = app.start(get_talk, app, place)
    turns = app.start(recent_turns, app, place.scope, place.conversation)
    index = app.start(loading.if_held, app, place.scope) if is_talk(incoming) and is_spoken_to(incoming) else None
    attempt.loose_ends.extend([index] if index else [])
    reads: list[Future[Any] | None] = [person, room, talk, turns]
    try:
        app.secrets.values()  # Refreshed beside the reads, not after them.
    finally:
        wait([read for read in reads if read])
    stored = person.result() if person else None
    return Visit(
        app,
        incoming,
        attempt,
        place,
        person=as_heard(app, incoming, stored),
        known=stored is not None,
        room=room.result() if room else None,
        talk=talk.result(),
        turns=turns.result(),
        index=index,
    )


def open_offline(app: App, incoming: Incoming, attempt: Attempt) -> Visit:
    """A visit from the copies in S3."""
    place, who = _acting_place(incoming), _person_of(incoming)
    stored = read_copy(app, who, "person", Person) if who else None
    room = None if place.private else read_copy(app, place.scope, "room", Room)
    person = as_heard(app, incoming, stored)
    return Visit(app, incoming, attempt, place, person, stored is not None, room, copied_talk(app, place), offline=True)


def as_heard(app: App, incoming: Incoming, stored: Person | None) -> Person:
    """The person, with the name and the language that this message shows."""
    person = stored or newcomer(app, _account_of(incoming), incoming.locale)
    command = split_command(incoming.text)
    written = language_of(command[0] if command else incoming.text)
    if command and stored is None:
        # Later, `/cast lenora nimbo gonroku` must not pass for English.
        written = written or language_of(command[1])
    language = person.language if person.language_chosen else written or person.language
    return person.but(name=incoming.name or person.name, language=language)


def _account_of(incoming: Incoming) -> str:
    place = incoming.place
    if incoming.account or not place.private:
        return incoming.account
    return place.id if place.channel == "terminal" else place.conversation


def _person_of(incoming: Incoming) -> str:
    account = _account_of(incoming)
    return person_id(account) if account else ""


def _acting_place(incoming: Incoming) -> Place:
    command = find_command(incoming.text)
    if command and command.audience is Audience.PRIVATE and is_hidden(incoming) and not incoming.place.private:
        channel, user = incoming.account.split(":", 1)
        return Place(channel, user, private=True)
    return incoming.place
