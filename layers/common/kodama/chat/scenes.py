"""Reading what the cast may see: one round trip for the state, and one for the memories that match."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from kodama.aws.errors import BucketDown
from kodama.chat import screening as guarding
from kodama.chat.context import Visit
from kodama.chat.inner_life import latest_thoughts, load_inner
from kodama.chat.recording import own_memory_id
from kodama.chat.scene import Inner, Scene, as_seen_by, sees_journal, visible_turns, window
from kodama.conversation import friend_book
from kodama.conversation.friend_book import Page
from kodama.conversation.summaries import read_summaries
from kodama.conversation.talk import PAST_SELF
from kodama.ids import person_id
from kodama.llm.meter import Allowance, Meter
from kodama.memory import loading, recall
from kodama.memory.categories import guess_category
from kodama.memory.facts import bearing_on, outside_the_journal, read_facts
from kodama.memory.forgettings import forgettings
from kodama.memory.mission import Mission, Voice
from kodama.memory.missions import read_mission
from kodama.memory.query import Query
from kodama.messages.channel import Blocked, ChannelDown, Posted
from kodama.people.model import Privacy
from kodama.personas.library import PersonaLibrary
from kodama.personas.model import Persona
from kodama.texts import Problem

T = TypeVar("T")
_RECALLED = 8
_FACTS = 8
_RESTS_FOR_TURNS = 3
_CHANNEL_MESSAGES = 30


@dataclass(frozen=True)
class Stage:
    scenes: list[Scene]
    allowance: Allowance = field(default_factory=Allowance.unchecked)
    realm: str = ""
    indexes: recall.Indexes = field(default_factory=dict)
    forgettings: dict[str, int] = field(default_factory=dict)


def cast_of(visit: Visit) -> list[Persona]:
    """A character whose files have been removed is left out."""
    library = visit.app.shared(PersonaLibrary)
    cast = list(filter(None, (library.get(character, visit.language) for character in visit.talk.cast)))
    return cast or list(filter(None, [library.get(PAST_SELF, visit.language)]))


def bare_scene(visit: Visit, persona: Persona, message: str) -> Scene:
    return Scene(
        persona=persona,
        language=visit.language,
        now=visit.app.now(),
        zone=visit.person.zone,
        asker=visit.person.name,
        person=visit.person.id,
        message=message,
        situation="" if visit.place.private else visit.say("prompt.in_a_room"),
        gentle=guarding.needs_gentleness(visit),
    )


def query_for(visit: Visit, text: str) -> Query:
    rested = (memory for turn in visit.turns[-_RESTS_FOR_TURNS:] for reply in turn.replies for memory in reply.used)
    return Query(
        text,
        visit.incoming.time,
        visit.person.zone,
        person=visit.person.id,
        limit=_RECALLED,
        strengths=visit.person.strengths if visit.place.private else {},
        resting=frozenset(rested),
        exclude={own_memory_id(visit)},
    )


def gather(visit: Visit, message: str, wanted: str) -> Stage:
    if visit.offline:
        channel = _channel_messages(visit)
        return Stage([replace(bare_scene(visit, persona, message), channel=channel) for persona in cast_of(visit)])
    started: list[Future[Any]] = []

    def start(work: Callable[..., T], *arguments: object) -> Future[T]:
        started.append(visit.app.start(work, *arguments))
        return started[-1]

    try:
        return _gather(visit, message, wanted, start)
    finally:
        wait(started)


def _gather(visit: Visit, message: str, wanted: str, start: Callable[..., Future[Any]]) -> Stage:
    app, person, ids = visit.app, visit.person, visit.talk.cast
    cast, allowance = start(cast_of, visit), start(Allowance.load, app, visit.payer)
    # Counted before any memory is read, so that a forgetting in between is noticed afterwards.
    counts = {scope: start(forgettings, app, scope) for scope in visit.scopes}
    indexes, summaries = start(_indexes, visit), start(read_summaries, app, visit.place, ids)
    facts = start(read_facts, app, visit.scopes, person.scopes if visit.place.private else [person.id])
    book, channel = start(_friend_book, visit), start(_channel_messages, visit)
    mission = start(_mission, visit) if PAST_SELF in ids and visit.place.private else None
    inner = {
        who: start(latest_thoughts, visit) if who == PAST_SELF else start(load_inner, visit, who, wanted) for who in ids
    }

    with Meter(app, visit.payer, "recall", allowance=allowance.result()) as meter:
        query = replace(query_for(visit, wanted), vector=recall.embed_query(meter, wanted))
        wait(counts.values())
        views = {sees_journal(persona.id, person) for persona in cast.result()}
        hits = {view: start(recall.recall_hits, app, indexes.result(), replace(query, journal=view)) for view in views}

    realm, pages = book.result()
    silent, scenes = _opted_out(visit), []
    turns = [turn for turn in visit.turns if turn.person not in silent]
    for persona in cast.result():
        journal, summary = sees_journal(persona.id, person), summaries.result().get(persona.id)
        summary = summary if summary and (journal or not summary.journal) else None
        known = facts.result() if journal else outside_the_journal(facts.result())
        scene = replace(
            bare_scene(visit, persona, message),
            company=tuple(other for other in cast.result() if other is not persona),
            turns=window(visible_turns(turns, [p.id for p in cast.result()], journal=journal), summary),
            summary=summary,
            hits=tuple(hit for hit in hits[journal].result() if hit.memory.person not in silent),
            facts=tuple(bearing_on(known, wanted, limit=_FACTS)),
            pages={who: as_seen_by(page, persona.id, journal=journal) for who, page in pages.items()},
            channel=channel.result(),
            inner=inner[persona.id].result() if persona.id in inner else Inner(),
        )
        if persona.id == PAST_SELF and mission:
            scene = with_mission(replace(scene, categories=person.categories), mission.result())
        scenes.append(scene)
    read = {scope: count.result() for scope, count in counts.items()}
    return Stage(scenes, allowance.result(), realm, indexes.result(), read)


def with_mission(scene: Scene, mission: Mission) -> Scene:
    """The category that picks the voice must be known before the one model call, so code guesses it."""
    recalled = next((hit.memory.category for hit in scene.hits if hit.direct), "")
    category = guess_category(scene.message, list(dict.fromkeys((*scene.categories, *mission.categories)))) or recalled
    return replace(scene, mission=mission, voice=Voice() if scene.gentle else mission.voice_for(category))


def _indexes(visit: Visit) -> recall.Indexes:
    held = visit.index.result() if visit.index else None
    if held is None:
        return recall.catch_up(visit.app, visit.scopes)
    visit.attempt.loose_ends.append(visit.app.start(loading.top_up, visit.app, visit.scope))
    return {visit.scope: held, **recall.catch_up(visit.app, [s for s in visit.scopes if s != visit.scope])}


def _mission(visit: Visit) -> Mission:
    try:
        return read_mission(visit.app, visit.scopes)
    except (BucketDown, Problem):
        return Mission()  # `/mission` says what is wrong with a broken one.


def _friend_book(visit: Visit) -> tuple[str, dict[str, Page]]:
    realm = friend_book.realm_of(visit.app, visit.place)
    realms: Sequence[str] = visit.scopes if visit.place.private else [realm]
    about = [*visit.talk.cast, *filter(None, [visit.person.id])]
    return realm, friend_book.read_pages(visit.app, realms, about)


def _channel_messages(visit: Visit) -> tuple[Posted, ...]:
    """What the platform itself shows. In private that is wanted only while our own turns can't be read."""
    if not visit.channel.abilities.has_history or (visit.room and visit.room.privacy is Privacy.OFF):
        return ()
    # A private chat's history can hold what was said to the past self alone.
    if visit.place.private and not (visit.offline and all(sees_journal(c, visit.person) for c in visit.talk.cast)):
        return ()
    try:
        posted = visit.channel.history(visit.place, limit=_CHANNEL_MESSAGES)
    except (Blocked, ChannelDown):
        return ()
    kept, hidden, after = [], False, visit.talk.history_after
    if visit.place.private:
        after = max(visit.person.since, after or visit.person.since)  # They may have been erased before.
    for message in posted:
        # What we said after someone who opted out is an answer to them, and may repeat them.
        hidden = hidden if message.ours else person_id(message.account) in _opted_out(visit)
        if (
            message.text
            and not hidden
            and message.id != visit.incoming.message_id
            and not (after and message.time <= after)
        ):
            kept.append(message)
    return tuple(kept)


def _opted_out(visit: Visit) -> tuple[str, ...]:
    return visit.room.opted_out if visit.room else ()
