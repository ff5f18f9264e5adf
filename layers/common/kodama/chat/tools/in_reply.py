"""A character's tools in a conversation. What they write waits until the reply has gone."""

from collections.abc import Callable, Sequence
from datetime import timedelta

from kodama.actions import Attempt, Caller, Context, Effects
from kodama.chat.answers import Answer, CompanionAnswer, PastSelfAnswer, Said
from kodama.chat.context import ChatContext
from kodama.chat.inner_life import Mind
from kodama.chat.life_lines import source_lines
from kodama.chat.recording import keep
from kodama.chat.scene import Scene, sees_journal
from kodama.chat.tools.context import Brief, Seen, ToolContext, Work
from kodama.chat.tools.loop import answers
from kodama.chat.tools.notes import leaves_a_request_undone
from kodama.chat.tools.web_search import names_in
from kodama.chat.tools.writes import Writes, store_tool_writes
from kodama.conversation.friend_book import Page
from kodama.ids import digest
from kodama.life.outside import is_outside_text, without_addresses
from kodama.llm.errors import ModelError
from kodama.llm.prompt import Message
from kodama.log import log_failure
from kodama.memory.hits import Hit
from kodama.memory.model import Memory
from kodama.people.model import Privacy

_TURNS_IN_HAND = 2
_SOURCES_SHOWN = 3
_TOKENS_A_REPLY = 30_000
_CALLS_TO_LOOK_AGAIN = 2

Ask = Callable[[ToolContext, type[Answer], Sequence[Message]], Answer]


def tool_context(ctx: ChatContext, scene: Scene, own: Sequence[Memory], seconds: float) -> ToolContext:
    """`own` holds the memories that this very message will become."""
    own, character = keep(ctx, own).memories, scene.persona.id
    mind = scene.inner if isinstance(scene.inner, Mind) else Mind()
    in_hand = scene.turns[-_TURNS_IN_HAND:]
    return ToolContext(
        app=ctx.app,
        person=ctx.person,
        place=ctx.place,
        room=ctx.room,
        caller=Caller.MODEL,
        request=ctx.request,
        time=ctx.time,
        attempt=Attempt(ctx.app.now() + timedelta(seconds=seconds)),
        journal=sees_journal(character, ctx.person),
        unchanged=ctx.unchanged,
        brief=Brief(
            subject="\n".join((scene.message, *(turn.text for turn in in_hand if turn.person == scene.person))),
            typed="\n".join(memory.text for memory in own if not memory.described) or ctx.incoming.text,
            cards=mind.cards,
        ),
        seen=_seen_in(ctx, scene, mind),
        work=Work(Writes(scope=ctx.scope, character=character, event=digest(ctx.request, length=10), time=ctx.time)),
        scene=scene,
    )


def _seen_in(ctx: Context, scene: Scene, mind: Mind) -> Seen:
    page = scene.pages.get(scene.person, Page())
    recalled = (*(hit.text for hit in scene.hits), *(fact.text for fact in (*scene.portrait, *scene.facts)))
    turns = (*scene.turns, *filter(None, [scene.quoted]))
    said = (scene.message, *(turn.text for turn in turns), *recalled)
    remembered = [card.gist for card in mind.cards if card.is_memory]
    speakers = {turn.name for turn in turns} | {posted.name for posted in scene.channel if not posted.ours}
    return Seen(
        names=(ctx.person.name, page.name, *speakers, *names_in("\n".join((*said, *remembered)))),
        private=(*said, *remembered[:30], page.profile, scene.summary.text if scene.summary else ""),
        read=(scene.read,),
        outside=(mind.outside_text, *(hit.text for hit in scene.hits if is_outside_text(hit.memory))),
        replies=tuple(reply.text for reply in (*scene.said, *(r for turn in turns for r in turn.replies))),
        unquotable=said if ctx.privacy is Privacy.LIGHT else (),
    )


def reply_with_tools(ctx: ToolContext, ask: Ask, *, call_tokens: int) -> Said:
    """Raises ModelError, but only if the first call fails."""
    budget = max(_TOKENS_A_REPLY, 3 * call_tokens)
    result: type[Answer] = CompanionAnswer
    rounds = answers(ctx, result, ask, call_tokens=call_tokens, budget=budget)
    (answer, ctx), informed = next(rounds), False
    try:
        for later, ctx in rounds:
            # Feelings, concerns and requests stay as they were before anything was read, so no page can move them.
            if reply := (without_addresses(later.reply) if ctx.outside_text else later.reply).strip():
                answer, informed = answer.model_copy(update={"reply": reply}), True
    except ModelError as error:
        log_failure("no answer after an action", error, event=ctx.request)
    writes = ctx.work.writes
    written = answer.concern == "none" and bool(writes.changes or writes.thoughts or writes.wishes)
    effects = store_tool_writes.later(effects=writes.model_dump_json()) if written else Effects()
    footnotes = [*_search_lines(ctx, informed=informed), *_marks(ctx, written=written)]
    return Said(answer, ctx.cited, "\n".join(footnotes), effects, _used(ctx, answer), ctx.outside_text)


def look_and_reply(ctx: ToolContext, ask: Ask, *, call_tokens: int) -> Said:
    """The past self's. Raises ModelError, but only if the first call fails."""
    result: type[Answer] = PastSelfAnswer
    calls = 1 + _CALLS_TO_LOOK_AGAIN
    budget = calls * call_tokens + _TOKENS_A_REPLY
    rounds = answers(ctx, result, ask, call_tokens=call_tokens, budget=budget, most_calls=calls)
    answer, ctx = next(rounds)
    try:
        for later, ctx in rounds:  # noqa: B007 - the last context is the one that counts
            if later.reply.strip():
                answer = answer.model_copy(update={"reply": later.reply, "used": later.used})
    except ModelError as error:
        log_failure("no answer after looking again", error, event=ctx.request)
    outside = any(is_outside_text(hit.memory) for hit in ctx.work.hits)
    return Said(answer, ctx.cited, used=_used(ctx, answer), read_outside_text=outside)


def _used(ctx: ToolContext, answer: Answer) -> tuple[Hit, ...]:
    return answer.hits((*(ctx.scene.hits if ctx.scene else ()), *ctx.work.hits))


def _search_lines(ctx: ToolContext, *, informed: bool) -> list[str]:
    work = ctx.work
    if not work.query:
        return [ctx.say("life.not_searched_declined")] if ("search", "beside_the_point") in work.declined else []
    if not work.results:
        return [ctx.say(f"life.not_searched_{work.trouble}" if work.trouble else "life.nothing_found")]
    return [
        ctx.say("life.sources" if informed else "life.sources_unread"),
        *source_lines(work.results[:_SOURCES_SHOWN], markdown=ctx.channel.abilities.markdown),
    ]


def _marks(ctx: ToolContext, *, written: bool) -> list[str]:
    if written and ctx.work.writes.changes:
        return [ctx.say(f"life.mark_{change.kind}", title=change.title) for change in ctx.work.writes.changes]
    return [ctx.say("life.notes_unchanged")] if leaves_a_request_undone(ctx) else []
