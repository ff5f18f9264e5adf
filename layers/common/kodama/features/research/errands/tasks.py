"""Bringing an errand's answer. It was asked for, so it takes none of the day's slots for unasked messages."""

from datetime import timedelta

from kodama.actions import Context, Effects, Response, cite, respond
from kodama.chat.context import ChatContext
from kodama.chat.life_lines import sections, source_lines
from kodama.chat.names import name_of
from kodama.chat.recording import keep_turn
from kodama.chat.speaking import bubble_of
from kodama.chat.tools.writes import Writes, store_tool_writes
from kodama.clipping import clipped
from kodama.conversation.talk import PAST_SELF
from kodama.conversation.turns import Reply
from kodama.features.research.errands.actions import close_errand
from kodama.life.errands import Errand, get_errand
from kodama.life.outside import cleaned
from kodama.life.vault.changes import Change
from kodama.life.vault.note import passage
from kodama.manners import gate, quota
from kodama.people.model import Privacy

_STILL_AWAITED = timedelta(minutes=30)
_TITLE_CHARS = 60


def fire(ctx: ChatContext) -> Response:
    errand = get_errand(ctx.app, ctx.scope, ctx.incoming.arguments["id"])
    if errand is None or errand.stage != "ready":
        return Response()
    is_late = ctx.app.now() - errand.time > _STILL_AWAITED
    waits = quota.is_down_to_the_reserve(ctx) or (is_late and gate.quiet_now(ctx.app, ctx.person))
    said = _answer(ctx, errand) if errand.answer else _apology(ctx, errand)
    return said + cite(errand) + Effects(no_push=waits) + close_errand.later(scope=errand.scope, errand=errand.id)


def _answer(ctx: ChatContext, errand: Errand) -> Response:
    reply = Reply(
        speaker=errand.character,
        name=name_of(ctx, errand.character),
        text=sections(ctx.say("errands.about", topic=errand.topic), errand.answer),
        markdown=True,
        sources=errand.sources,
        journal=errand.journal,
        outside=True,
    )
    # Light privacy keeps none of the person's words for good, and the note is titled with them.
    is_noted = ctx.privacy is Privacy.FULL
    lines = [ctx.say("life.sources"), *_sources(ctx, errand)]
    lines += [ctx.say("errands.cut_short", why=ctx.say(f"errands.{errand.trouble}"))] if errand.trouble else []
    lines += [ctx.say("life.mark_add", title=_title(errand))] if is_noted else []
    bubble = bubble_of(ctx, reply, "\n".join(lines))
    # The past self knows only the record, so this is not said in its name.
    said = respond(bubble.text) if errand.character == PAST_SELF else Response(bubbles=(bubble,))
    if is_noted:
        said += Response(buttons=(ctx.button("life.notes_button", "/notes"),)) + _note(ctx, errand)
    # Its turn names the message that asked, which is what "forget that" then means.
    return said + keep_turn(ctx, reply, memories=(errand.message,), outside=True)


def _apology(ctx: Context, errand: Errand) -> Response:
    text = ctx.say("errands.no_luck", topic=errand.topic, why=ctx.say(f"errands.{errand.trouble}"))
    found = [ctx.say("errands.found_anyway"), *_sources(ctx, errand)] if errand.results else []
    return respond(sections(text, "\n".join(found)))


def _sources(ctx: Context, errand: Errand) -> list[str]:
    return source_lines(errand.results, markdown=ctx.channel.abilities.markdown)


def _note(ctx: Context, errand: Errand) -> Effects:
    text = "\n".join(cleaned(line) for line in errand.answer.splitlines())
    change = Change(
        kind="add",
        scope=errand.scope,
        event=errand.id,
        time=ctx.time.astimezone(ctx.zone),
        title=_title(errand),
        id=errand.id,
        section="research",
        text=passage(errand.language, text.replace("[", "").replace("]", ""), results=errand.results),
        urls=tuple(result.url for result in errand.results),
        sources=errand.sources,
        journal=errand.journal,
    )
    writes = Writes(scope=errand.scope, character=errand.character, event=errand.id, time=ctx.time, changes=(change,))
    return store_tool_writes.later(effects=writes.model_dump_json())


def _title(errand: Errand) -> str:
    return clipped(errand.topic, _TITLE_CHARS)
