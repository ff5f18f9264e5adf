"""Tools that look outside the vault: at the web, the person's memories and the channel."""

import re
from dataclasses import replace

from kodama.actions import READS, Caller, action, invoke
from kodama.actions.memories import search_memories
from kodama.chat.channel_history import read_history, sources_of
from kodama.chat.life_lines import result_lines
from kodama.chat.tools import web_search
from kodama.chat.tools.context import Declined, Report, Seen, ToolContext, What
from kodama.clipping import quoted
from kodama.conversation.talk import get_talk
from kodama.guard.screen import Verdict, screen
from kodama.life.outside import is_outside_text
from kodama.life.words import bears_on
from kodama.memory.hits import Hit
from kodama.people.model import Privacy

_ASKS_FOR_A_SEARCH = re.compile(
    r"\b(?:look\b.{0,30}\bup|search|google|find out)\b|調べ|しらべ|検索|ググ", re.IGNORECASE
)
_SEARCH_SECONDS = 10
_RECALLED = 5
_CHANNEL_MESSAGES = 100


@action("tools.search_web", READS, Caller.MODEL)
def search_web(ctx: ToolContext, query: What) -> Report:
    seen, brief = ctx.seen, ctx.brief
    if ctx.work.query:
        raise Declined("once_only")
    query = web_search.scrubbed(query, names=seen.names, private=seen.private + seen.outside, subject=brief.subject)
    wanted = bears_on(query, brief.subject) or _ASKS_FOR_A_SEARCH.search(brief.typed)
    if not query or not wanted or screen(query) is not Verdict.OK:
        raise Declined("beside_the_point")
    purpose: web_search.Purpose = "research" if brief.research else "chat"
    timeout = max(1, min(_SEARCH_SECONDS, ctx.seconds_left / 2))
    try:
        results = web_search.search(ctx.app, ctx.person, ctx.payer, purpose, query, timeout=timeout)
    except web_search.SearchFailed as failure:
        return Report(replace(ctx.work, query=query, trouble=failure.reason), [ctx.say("life.search_failed")])
    return Report(replace(ctx.work, query=query, results=results), result_lines(results), outside_text=bool(results))


@action("tools.recall", READS, Caller.MODEL)
def recall(ctx: ToolContext, query: What) -> Report:
    hits = invoke(search_memories, ctx, query, _RECALLED, related=True, by_meaning=False).value
    # What light privacy is about to delete must not live on in research.
    hits = [hit for hit in hits if not (hit.memory.expires and ctx.brief.research)]
    found = [hit.memory for hit in hits]
    own = [memory for memory in found if memory.person in ctx.person.scopes and not memory.described]

    def line(hit: Hit) -> str:
        memory = hit.memory
        who = ctx.say("prompt.described") if memory.described else quoted(memory.speaker, 40)
        who = ctx.say("prompt.someone") if memory in own else who
        return f"{ctx.stamp(memory.time)} {who}: {quoted(hit.best)}"

    texts = tuple(memory.text for memory in found)
    seen = Seen(
        names=tuple(name for text in texts for name in web_search.names_in(text)),
        private=texts,
        read=tuple(memory.cited for memory in found),
        unquotable=texts if ctx.seen.unquotable else (),
    )
    return Report(None, list(map(line, hits)), seen, outside_text=own != found or any(map(is_outside_text, found)))


@action("tools.read_channel", READS, Caller.MODEL)
def read_channel(ctx: ToolContext) -> Report:
    talk = get_talk(ctx.app, ctx.place)
    posted = read_history(ctx, talk, limit=_CHANNEL_MESSAGES)
    lines = [f"{ctx.stamp(it.time)} {quoted(it.name, 40)}: {quoted(it.text, 200)}" for it in reversed(posted)]
    return Report(None, lines, Seen(read=(sources_of(ctx, talk, posted),)), outside_text=bool(posted))


def can_read_channel(ctx: ToolContext) -> bool:
    """Only in a room: a private chat's history can hold what was said to the past self alone."""
    closed = ctx.place.private or (ctx.room and ctx.room.privacy is Privacy.OFF)
    return not closed and ctx.channel.abilities.has_history
