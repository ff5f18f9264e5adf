"""Reading what the cast may see: one round trip for the state, and one for the memories that match."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import cache, partial
from typing import Any, TypeVar

from kodama.actions import Context
from kodama.actions.memories import query_of
from kodama.aws.errors import BucketDown
from kodama.aws.keys import Key, Shelf
from kodama.chat import screening
from kodama.chat.channel_history import read_history, sources_of
from kodama.chat.context import ChatContext
from kodama.chat.friends import load_friends
from kodama.chat.inner_life import latest_thoughts, load_inner
from kodama.chat.noticing import read_open
from kodama.chat.recording import own_memory_id, own_words
from kodama.chat.scene import Inner, Scene, Sight, as_seen_by, sees_journal, visible_turns, window
from kodama.chat.thread import in_thread, quoted_turn
from kodama.conversation import friend_book
from kodama.conversation.friend_book import Page
from kodama.conversation.summaries import read_summaries, summary_key
from kodama.conversation.talk import HISTORY_READ, PAST_SELF
from kodama.conversation.turns import Turn
from kodama.life.words import bears_on
from kodama.llm.budget import Allowance
from kodama.llm.meter import Meter
from kodama.memory import index_loader, recall
from kodama.memory.categories import guess_category
from kodama.memory.facts import Fact, bearing_on, outside_the_journal, read_facts
from kodama.memory.findings import FOR_A_QUESTION, HITS_FOR_TALK, find
from kodama.memory.mission import Mission, Voice
from kodama.memory.missions import read_mission
from kodama.memory.portrait import portrait
from kodama.memory.query import Query
from kodama.memory.view import Indexes
from kodama.messages.channel import Posted
from kodama.people.model import Privacy
from kodama.personas.library import PersonaLibrary
from kodama.personas.model import Persona
from kodama.requests.cues import may_concern_reminders
from kodama.schedules.reminder import Reminder
from kodama.schedules.reminder_store import kept_in
from kodama.sources import joined
from kodama.texts import Problem

T = TypeVar("T")
_FACTS = 8
_PORTRAIT = 1200
_REMINDERS = 20


@dataclass(frozen=True)
class Stage:
    scenes: list[Scene]
    allowance: Allowance = field(default_factory=Allowance.unchecked)
    realm: str = ""
    indexes: Indexes = field(default_factory=dict)
    follows_up: bool = False


def cast_of(ctx: ChatContext) -> list[Persona]:
    """A character whose files have been removed is left out."""
    library = ctx.app.shared(PersonaLibrary)
    cast = list(filter(None, (library.get(character, ctx.language) for character in ctx.talk.cast)))
    return cast or list(filter(None, [library.get(PAST_SELF, ctx.language)]))


def bare_scene(ctx: ChatContext, persona: Persona, message: str) -> Scene:
    return Scene(
        persona=persona,
        language=ctx.language,
        now=ctx.app.now(),
        zone=ctx.zone,
        asker=ctx.person.name,
        person=ctx.person.id,
        in_a_room=not ctx.place.private,
        message=message,
        message_is_outside=any(it.kind == "image" for it in ctx.incoming.attachments),
        heard=own_words(ctx),
        situation="" if ctx.place.private else ctx.say("prompt.in_a_room"),
        gentle=screening.needs_gentleness(ctx),
    )


def query_for(ctx: ChatContext, text: str) -> Query:
    return replace(query_of(ctx, text, HITS_FOR_TALK), exclude={own_memory_id(ctx)}, silent=ctx.opted_out)


def gather(ctx: ChatContext, message: str, wanted: str, meter: Meter | None = None) -> Stage:
    """`meter` pays for the query's embedding, if the caller wants to say when that is settled."""
    if ctx.offline:
        channel = _channel_messages(ctx)
        return Stage([_with_channel(ctx, bare_scene(ctx, persona, message), channel) for persona in cast_of(ctx)])
    started: list[Future[Any]] = []

    def start(work: Callable[..., T], *arguments: object) -> Future[T]:
        started.append(ctx.app.start(work, *arguments))
        return started[-1]

    try:
        with nullcontext(meter) if meter else Meter(ctx.app, ctx.payer, "recall") as paying:
            return _gather(ctx, message, wanted, paying, start)
    finally:
        wait(started)


def _gather(ctx: ChatContext, message: str, wanted: str, meter: Meter, start: Callable[..., Future[Any]]) -> Stage:
    app, person, ids = ctx.app, ctx.person, ctx.talk.cast
    ahead = replace(ctx, app=app.read_ahead(ctx.snapshot, _state_keys(ctx)))
    cast, allowance = start(cast_of, ctx), start(Allowance.load, app, ctx.payer)
    indexes, summaries = start(_indexes, ctx), start(read_summaries, ahead.app, ctx.place, ids)
    facts = start(read_facts, ahead.app, ctx.scopes, person.scopes if ctx.place.private else [person.id])
    book, channel = start(_friend_book, ahead), start(_channel_messages, ctx)
    friends = start(load_friends, ctx, message)
    quote, reminders = start(quoted_turn, ctx), start(_reminders, ctx)
    follow_ups = start(read_open, ahead)
    mission = start(_mission, ctx) if PAST_SELF in ids and ctx.place.private else None
    inner = {
        who: start(latest_thoughts, ctx) if who == PAST_SELF else start(load_inner, ahead, who, wanted) for who in ids
    }

    heard = [turn for turn in ctx.turns if turn.person not in ctx.opted_out]

    @cache
    def thread(journal: bool) -> tuple[Sequence[Turn], Turn | None, Query]:
        """Whether a character may see the journal decides its turns, and so what a follow-up is taken to be about."""
        turns, quoted = visible_turns(heard, ids, journal=journal), _as_quoted(ctx, quote.result(), journal=journal)
        return turns, quoted, in_thread(replace(query_for(ctx, wanted), journal=journal), turns, quoted, ctx=ctx)

    vector = recall.embed_query(meter, thread(all(sees_journal(who, person) for who in ids))[2].with_earlier)
    readers = {(sees_journal(it.id, person), it.id == PAST_SELF) for it in cast.result()}
    queries = {journal: replace(thread(journal)[2], vector=vector) for journal, _ in readers}
    # A companion is asked many things that have nothing to do with the record, and three may answer at once.
    found = {
        (journal, own): start(
            partial(find, room=FOR_A_QUESTION // (1 if own else 2), eager=own),
            app,
            indexes.result(),
            queries[journal],
        )
        for journal, own in readers
    }

    realm, pages = book.result()
    scenes = []
    for persona in cast.result():
        journal, summary = sees_journal(persona.id, person), summaries.result().get(persona.id)
        turns, quoted, _ = thread(journal)
        summary = summary if summary and (journal or not summary.journal) else None
        scene = replace(
            _with_channel(ctx, bare_scene(ctx, persona, message), channel.result()),
            company=tuple(other for other in cast.result() if other is not persona),
            turns=window(turns, summary),
            summary=summary,
            quoted=quoted,
            quote_is_lost=bool(ctx.incoming.quoted_id) and not quoted,
            found=found[journal, persona.id == PAST_SELF].result(),
            sight=Sight(indexes.result(), queries[journal]),
            pages={who: as_seen_by(page, persona.id, journal=journal) for who, page in pages.items()},
            friends=friends.result(),
            reminders=tuple(it for it in reminders.result() if journal or not it.journal),
            follow_ups=tuple(it for it in follow_ups.result() if journal or not it.journal),
            inner=inner[persona.id].result() if persona.id in inner else Inner(),
        )
        known = facts.result() if journal else outside_the_journal(facts.result())
        scene = with_facts(scene, known, queries[journal].with_earlier, private=ctx.place.private)
        if persona.id == PAST_SELF and mission:
            scene = with_mission(replace(scene, categories=person.categories), mission.result())
        scenes.append(scene)
    return Stage(scenes, allowance.result(), realm, indexes.result())


def _state_keys(ctx: ChatContext) -> list[Key]:
    """What `_gather` reads by key. Anything that is missing here only costs a request of its own."""
    cast, private = ctx.talk.cast, ctx.place.private
    keys = [summary_key(ctx.place, who) for who in cast]
    for scope in ctx.scopes:
        keys += [Shelf.FACTS.key(scope, who) for who in (ctx.person.scopes if private else [ctx.person.id])]
        if not ctx.place.server:  # There, only the platform knows whose book it is.
            keys += [Shelf.PAGE.key(scope, who) for who in (*cast, ctx.person.id)]
        if private:
            keys += [Shelf.FOLLOW_UPS.key(scope), *(Shelf.LIFE.key(scope, who) for who in cast if who != PAST_SELF)]
    return keys


def _as_quoted(ctx: ChatContext, turn: Turn | None, *, journal: bool) -> Turn | None:
    """Whoever is quoted is heard, even a character who has left."""
    if turn is None or turn.person in ctx.opted_out:
        return None
    return next(iter(visible_turns([turn], [reply.speaker for reply in turn.replies], journal=journal)), None)


def with_facts(scene: Scene, known: Sequence[Fact], text: str, *, private: bool) -> Scene:
    """A room has no portrait: it would change with each speaker, and spoil the part of the prompt that is cached."""
    drawn = portrait(known, scene.now, _PORTRAIT) if private else []
    bearing = bearing_on(known, text, limit=_FACTS, or_newest=not private)
    return replace(scene, portrait=tuple(drawn), facts=tuple(fact for fact in bearing if fact not in drawn))


def with_mission(scene: Scene, mission: Mission) -> Scene:
    """The category that picks the voice must be known before the one model call, so code guesses it."""
    recalled = next((hit.memory.category for hit in scene.hits if hit.direct), "")
    category = guess_category(scene.message, list(dict.fromkeys((*scene.categories, *mission.categories)))) or recalled
    return replace(scene, mission=mission, voice=Voice() if scene.gentle else mission.voice_for(category))


def _indexes(ctx: ChatContext) -> Indexes:
    held = ctx.index.result() if ctx.index else None
    if held is None:
        return recall.catch_up(ctx.app, ctx.scopes)
    ctx.attempt.background.append(ctx.app.start(index_loader.top_up, ctx.app, ctx.scope))
    return {ctx.scope: held, **recall.catch_up(ctx.app, [s for s in ctx.scopes if s != ctx.scope])}


def _mission(ctx: Context) -> Mission:
    try:
        return read_mission(ctx.app, ctx.scopes)
    except (BucketDown, Problem):
        return Mission()  # `/mission` says what is wrong with a broken one.


def _reminders(ctx: ChatContext) -> list[Reminder]:
    """The person's own, and only if the message may be about one."""
    own = [it for it in kept_in(ctx.app, ctx.scopes) if it.next and it.person in ctx.person.scopes and not it.letter]
    text = ctx.incoming.text
    if not (own and (may_concern_reminders(text) or bears_on(text, "\n".join(it.words for it in own)))):
        return []
    return sorted(own, key=lambda it: it.next or ctx.time)[:_REMINDERS]


def _friend_book(ctx: ChatContext) -> tuple[str, dict[str, Page]]:
    realm = friend_book.realm_of(ctx.app, ctx.place)
    realms: Sequence[str] = ctx.scopes if ctx.place.private else [realm]
    about = [*ctx.talk.cast, *filter(None, [ctx.person.id])]
    pages = friend_book.read_pages(ctx.app, realms, about)
    return realm, {who: friend_book.still_shared(ctx.app, ctx.place, page) for who, page in pages.items()}


def _channel_messages(ctx: ChatContext) -> tuple[Posted, ...]:
    """What the platform itself shows. In private that is wanted only while our own turns can't be read."""
    if not ctx.channel.abilities.has_history or (ctx.room and ctx.room.privacy is Privacy.OFF):
        return ()
    # A private chat's history can hold what was said to the past self alone.
    if ctx.place.private and not (ctx.offline and all(sees_journal(c, ctx.person) for c in ctx.talk.cast)):
        return ()
    posted = read_history(ctx, ctx.talk, limit=HISTORY_READ)
    return tuple(message for message in posted if message.id != ctx.incoming.message_id)


def _with_channel(ctx: ChatContext, scene: Scene, posted: tuple[Posted, ...]) -> Scene:
    return replace(scene, channel=posted, heard=joined((scene.heard, sources_of(ctx, ctx.talk, posted))))
