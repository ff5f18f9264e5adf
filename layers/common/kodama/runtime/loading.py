"""Loading an event's context, in one round trip."""

from concurrent.futures import Future, wait
from dataclasses import replace
from typing import Any

from kodama.actions import Attempt, Caller
from kodama.app import App
from kodama.aws.keys import Key, Shelf
from kodama.aws.snapshot import Snapshot
from kodama.aws.table import Guard
from kodama.chat.context import ChatContext
from kodama.chat.recording import memory_id
from kodama.chat.room_setup import under_its_server
from kodama.commands import Audience, find_command, split_command
from kodama.conversation.talk import Talk, copied_talk, get_talk, talk_key
from kodama.conversation.turns import recent_turns
from kodama.ids import person_id
from kodama.memory import index_loader
from kodama.memory.forgettings import forgotten_among, guard
from kodama.messages.incoming import Incoming, Kind, Place
from kodama.people.directory import get_person, get_room, newcomer, read_copy
from kodama.people.language import language_of
from kodama.people.model import Person, Room
from kodama.people.servers import copied_server, get_server, server_key
from kodama.personas.library import PersonaLibrary
from kodama.requests.phrases import is_a_request


def context_keys(incoming: Incoming) -> list[Key]:
    """What `load_context` reads by key. Anything that is missing here only costs a request of its own."""
    place, who = acting_place(incoming), _person_of(incoming)
    keys = [talk_key(place), *(Shelf.FORGOTTEN.key(place.scope, it) for it in _own_memories(incoming))]
    keys += [Shelf.PERSON.key(who)] if who else []
    keys += [] if place.private else [Shelf.ROOM.key(place.scope)]
    return keys + ([server_key(place)] if place.server and not incoming.lane else [])


def load_context(
    app: App, incoming: Incoming, attempt: Attempt, unchanged: Guard | None = None, snapshot: Snapshot | None = None
) -> ChatContext:
    """`unchanged` is the count of forgettings, if the caller has it already. `snapshot` must not be older than that."""
    place, who = acting_place(incoming), _person_of(incoming)
    unchanged = unchanged or guard(app, place.scope)
    if snapshot is None:
        app.read_ahead(snapshot := Snapshot(), context_keys(incoming))
    ahead = app.through(app.table.seeing(snapshot))
    person = app.start(get_person, ahead, who) if who else None
    room = None if place.private else app.start(get_room, ahead, place.scope)
    server = app.start(get_server, ahead, place) if place.server and not incoming.lane else None
    talk = app.start(get_talk, ahead, place)
    turns = app.start(recent_turns, app, place.scope, place.conversation)
    forgotten = app.start(forgotten_among, ahead, place.scope, _own_memories(incoming))
    talking = is_talk(incoming)
    personas = app.start(app.shared(PersonaLibrary).warm) if talking else None
    index = app.start(index_loader.if_held, app, place.scope) if talking and is_spoken_to(incoming) else None
    attempt.background.extend(filter(None, (personas, index)))
    reads: list[Future[Any] | None] = [person, room, server, talk, turns, forgotten]
    try:
        app.secrets.values()  # Refreshed beside the reads, not after them.
    finally:
        wait([read for read in reads if read])
    ctx = bare_context(app, incoming, attempt, person.result() if person else None)
    if forgotten.result():
        ctx = replace(ctx, forgotten=True, incoming=replace(incoming, text="", attachments=()))
    state = replace(ctx, room=room.result() if room else None, talk=_guarded(ctx, talk.result()), turns=turns.result())
    state = replace(state, index=index, unchanged=unchanged, offline=False, snapshot=snapshot)
    app.shared(PersonaLibrary).notice(state.talk.cast, state.talk.cast_at)
    if incoming.lane and state.room and "access" in state.room.inherits:
        # A poll runs every minute and nobody waits for it, so it reads the server only if its access depends on that.
        return under_its_server(state, get_server(app, place))
    return under_its_server(state, server.result() if server else None)


def _own_memories(incoming: Incoming) -> list[str]:
    return [memory_id(incoming.place, incoming.message_id)] if incoming.kind is Kind.MESSAGE else []


def load_offline(app: App, incoming: Incoming, attempt: Attempt) -> ChatContext:
    """From the copies in S3, for when the table is down."""
    who = _person_of(incoming)
    ctx = bare_context(app, incoming, attempt, read_copy(app, who, "person", Person) if who else None)
    room = None if ctx.place.private else read_copy(app, ctx.scope, "room", Room)
    return under_its_server(replace(ctx, room=room, talk=copied_talk(app, ctx.place)), copied_server(app, ctx.place))


def bare_context(app: App, incoming: Incoming, attempt: Attempt, stored: Person | None) -> ChatContext:
    """With nothing read for the conversation."""
    return ChatContext(
        app=app,
        person=_as_heard(app, incoming, stored),
        place=acting_place(incoming),
        caller=Caller.COMMAND,
        request=incoming.id,
        time=incoming.time,
        attempt=attempt,
        incoming=incoming,
        loaded=app.now(),
        known=stored is not None,
        talk=Talk(),
        offline=True,
    )


def with_changes(ctx: ChatContext) -> ChatContext:
    """After a request that may have changed the person's settings, or the conversation's."""
    stored = get_person(ctx.app, ctx.person.id)
    person = _as_heard(ctx.app, ctx.incoming, stored) if stored else ctx.person
    if ctx.incoming.text.startswith("/") and stored and not stored.language_chosen:
        person = person.but(language=stored.language)  # A button's command is in English, whoever presses it.
    return replace(ctx, person=person, talk=_guarded(ctx, get_talk(ctx.app, ctx.place)), as_of=None)


def _guarded(ctx: ChatContext, talk: Talk) -> Talk:
    """The chat page shares the pauses and the gentleness of the person's own chat."""
    if ctx.address == ctx.place:
        return talk
    own = get_talk(ctx.app, ctx.address)
    return talk.but(paused=talk.paused | own.paused, gentle=talk.gentle | own.gentle)


def is_spoken_to(incoming: Incoming) -> bool:
    meant_for_us = incoming.place.private or incoming.addressed or find_command(incoming.text) is not None
    return incoming.kind is Kind.MESSAGE and meant_for_us


def is_talk(incoming: Incoming) -> bool:
    """A message that characters answer: neither a command nor a request that code is sure of."""
    return incoming.kind is Kind.MESSAGE and not split_command(incoming.text) and not is_a_request(incoming.text)


def _as_heard(app: App, incoming: Incoming, stored: Person | None) -> Person:
    """The person, with the name and the language that this message shows."""
    person = stored or newcomer(app, _account_of(incoming), incoming.locale)
    command = split_command(incoming.text)
    written = language_of(command[0] if command else incoming.text)
    if command and stored is None:
        # Only for a newcomer: later, `/cast lenora nimbo gonroku` must not pass for English.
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


def acting_place(incoming: Incoming) -> Place:
    command = find_command(incoming.text)
    if command and command.audience is Audience.PRIVATE and incoming.is_hidden and not incoming.place.private:
        channel, user = incoming.account.split(":", 1)
        return Place(channel, user, private=True)
    return incoming.place
