"""A companion's actions in a conversation. What they write waits until the reply has gone."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import timedelta
from functools import partial

from kodama.aws.errors import Conflict
from kodama.aws.keys import Shelf
from kodama.chat.answers import Answer, Said
from kodama.chat.context import Visit
from kodama.chat.inner_life import Mind
from kodama.chat.recording import own_memory_id
from kodama.chat.scene import Scene, sees_journal
from kodama.chat.tools.context import Desk, Setting
from kodama.chat.tools.loop import answers
from kodama.chat.tools.notes import leaves_a_request_undone
from kodama.chat.tools.queries import names_in
from kodama.chat.tools.writes import Effects, write_effects
from kodama.conversation.friend_book import Page
from kodama.ids import digest, person_id
from kodama.life import store
from kodama.life.model import joined
from kodama.life.outside import is_outside_text, without_addresses
from kodama.llm.errors import ModelError
from kodama.llm.prompt import Message
from kodama.log import log_failure
from kodama.memory.forgettings import guard
from kodama.messages.channel import Posted
from kodama.messages.incoming import Kind
from kodama.people.model import Privacy
from kodama.records import Derived, Record

_TURNS_IN_HAND = 2
_CHANNEL_MESSAGES = 100
_SOURCES_SHOWN = 3
_TOKENS_A_REPLY = 30_000

Ask = Callable[[type[Answer], Sequence[Message]], Answer]


def may_act(visit: Visit) -> bool:
    """Only in answer to a person, so characters who talk among themselves can't set each other off."""
    return visit.incoming.kind is Kind.MESSAGE and not visit.offline


def desk_for(visit: Visit, scene: Scene, seconds: float) -> Desk:
    person, private, character = visit.person, visit.place.private, scene.persona.id
    mind = scene.inner if isinstance(scene.inner, Mind) else Mind()
    in_hand, page = scene.turns[-_TURNS_IN_HAND:], scene.pages.get(scene.person, Page())
    replies = (*scene.said, *(reply for turn in scene.turns for reply in turn.replies))
    earlier: list[tuple[str, Derived]] = [
        *((turn.text, Derived(sources=turn.memories)) for turn in scene.turns),
        *((hit.memory.text, Derived(sources=(hit.memory.id,))) for hit in scene.hits),
        *((fact.text, fact) for fact in scene.facts),
    ]
    said = [scene.message, *(text for text, _ in earlier)]
    own = (own_memory_id(visit), *(memory.id for memory in visit.receipt.memories))
    recent = (memory for turn in in_hand for memory in (*turn.memories, *(m for r in turn.replies for m in r.used)))
    remembered = [card.gist for card in mind.cards if card.is_memory]
    speakers = {turn.name for turn in scene.turns} | {posted.name for posted in scene.channel if not posted.ours}
    others_words = [hit.memory.text for hit in scene.hits if is_outside_text(hit.memory)]
    own_words = "\n".join(m.text for m in visit.receipt.memories if not m.described) or visit.incoming.text
    readable = visit.channel.abilities.has_history and not (visit.room and visit.room.privacy is Privacy.OFF)
    return Desk(
        app=visit.app,
        setting=Setting.PRIVATE if private else Setting.ROOM,
        person=person,
        scopes=visit.scopes,
        effects=Effects(
            scope=visit.scope, character=character, event=digest(visit.incoming.id, length=10), time=visit.incoming.time
        ),
        deadline=visit.app.now() + timedelta(seconds=seconds),
        subject="\n".join((scene.message, *(turn.text for turn in in_hand if turn.person == scene.person))),
        typed=own_words,
        journal=sees_journal(character, person),
        keeps=visit.privacy is not Privacy.OFF,
        unquotable="\n".join(said) if visit.privacy is Privacy.LIGHT else "",
        cards=mind.cards,
        history=partial(_history, visit) if readable else None,
        names=[person.name, page.name, *speakers, *names_in("\n".join((*said, *remembered)))],
        private=[*said, *remembered[:30], page.profile, scene.summary.text if scene.summary else ""],
        read=[Derived(sources=(*own, *recent), journal=scene.journal)],
        shown=[*earlier, *mind.shown],
        outside="\n".join((mind.outside, *others_words)),
        replies="\n".join(reply.text for reply in replies),
    )


def reply_with_actions(visit: Visit, desk: Desk, result: type[Answer], ask: Ask, *, call_tokens: int) -> Said:
    """Raises ModelError, but only if the first call fails."""
    rounds = answers(desk, result, ask, call_tokens=call_tokens, budget=max(_TOKENS_A_REPLY, 3 * call_tokens))
    answer, informed = next(rounds), False
    try:
        for later in rounds:
            # Feelings, concerns and requests stay as they were before anything was read, so no page can move them.
            if reply := (without_addresses(later.reply) if desk.exposed else later.reply).strip():
                answer, informed = answer.model_copy(update={"reply": reply}), True
    except ModelError as error:
        log_failure("no answer after an action", error, event=visit.incoming.id)
    effects, read = desk.effects, joined(desk.read)
    writes = answer.concern == answer.request == "none" and (effects.changes or effects.thoughts or effects.wishes)
    if writes:
        visit.afterwards(write_later, effects=effects.model_dump_json())
    footnotes = [*_search_lines(visit, desk, informed=informed), *_marks(visit, desk, written=bool(writes))]
    return Said(answer, "\n".join(footnotes), (*read.sources, *effects.sources), read.journal)


def write_later(visit: Visit, effects: str) -> None:
    app, waiting = visit.app, Effects.model_validate_json(effects)
    unchanged = guard(app, waiting.scope)
    keys = (Shelf.FORGOTTEN.key(scope, source) for scope in visit.scopes for source in waiting.sources)
    if visit.served and not app.table.get_many(keys, Record):
        store.begin_life(app, waiting.scope, waiting.character)
        with suppress(Conflict):
            write_effects(app, waiting, visit.scopes, unchanged)


def _search_lines(visit: Visit, desk: Desk, *, informed: bool) -> list[str]:
    if desk.trouble:
        return [visit.say(f"life.not_searched_{desk.trouble}")]
    if not desk.results:
        return [visit.say("life.nothing_found")] if desk.query else []
    # On Discord, angle brackets stop each address from unfolding into a preview.
    shape = "{0.title} <{0.url}>" if visit.channel.abilities.markdown else "{0.title} {0.url}"
    lead = visit.say("life.sources" if informed else "life.sources_unread")
    return [lead, *map(shape.format, desk.results[:_SOURCES_SHOWN])]


def _marks(visit: Visit, desk: Desk, *, written: bool) -> list[str]:
    if written and desk.effects.changes:
        return [visit.say(f"life.mark_{change.kind}", title=change.title) for change in desk.effects.changes]
    return [visit.say("life.notes_unchanged")] if leaves_a_request_undone(desk) else []


def _history(visit: Visit) -> list[Posted]:
    silent = visit.room.opted_out if visit.room else ()
    posted = visit.channel.history(visit.place, limit=_CHANNEL_MESSAGES)
    return [message for message in posted if message.text and person_id(message.account) not in silent]
