"""Joining in: at once when the talk touches an interest, and after a while when a question hangs."""

from contextlib import suppress
from dataclasses import replace
from datetime import timedelta

from kodama.actions import Effects, Response, cite
from kodama.aws.scheduler import SchedulerDown, schedule_name
from kodama.chat import screening
from kodama.chat.attention import is_a_question, is_to_nobody, leaving
from kodama.chat.context import ChatContext
from kodama.chat.lines import Alarming, say_a_line
from kodama.chat.recording import keep_turn
from kodama.chat.scene_loader import cast_of, gather
from kodama.chat.speaking import bubble_of
from kodama.conversation.talk import PAST_SELF
from kodama.conversation.turns import Reply, Turn
from kodama.guard.screen import Verdict
from kodama.ids import digest
from kodama.life.outside import without_addresses
from kodama.life.words import content_words, echoes
from kodama.llm.budget import BACKGROUND_SHARE
from kodama.llm.config import ModelConfig
from kodama.llm.errors import ModelError
from kodama.llm.meter import Meter
from kodama.manners.quota import is_down_to_the_reserve
from kodama.messages.channel import ChannelDown
from kodama.messages.incoming import Incoming, Kind
from kodama.people.directory import get_person
from kodama.personas.library import PersonaLibrary
from kodama.personas.model import Persona
from kodama.requests.cues import claims_a_change
from kodama.sources import joined

_HANGS_AFTER = timedelta(minutes=3)
_STALE_AFTER = timedelta(minutes=4)
_THEIR_TURN = timedelta(minutes=20)
_TURNS_IN_MIND = 6
_LETTER = "j"


def consider(ctx: ChatContext, overheard: Response) -> Response:
    """`overheard` is what the message leaves if nobody speaks."""
    turn, text = overheard.turn, ctx.incoming.text
    if not (turn and is_to_nobody(ctx) and _is_a_good_time(ctx, turn)):
        return overheard
    if is_a_question(text) and len(content_words(text)) > 1 and _can_afford_a_push(ctx):
        _come_back(ctx)  # The others get the first chance to answer.
        return overheard
    has_just_spoken = any(it.replies and ctx.time - it.time < _THEIR_TURN for it in ctx.turns)
    if has_just_spoken or not (persona := _most_interested(ctx, text)):
        return overheard
    if not (reply := _line(ctx, persona, turn, "joining_interest")):
        return overheard + leaving(ctx.talk.floor.after_looking(ctx.app.now()))
    no_push = ctx.incoming.ticket is not None
    return overheard + _saying(ctx, reply) + Effects(turn=turn.but(replies=(reply,)), no_push=no_push)


def fire(ctx: ChatContext) -> Response:
    """Answer a question, if only its asker has spoken since."""
    turn = next((it for it in ctx.turns if it.event == ctx.incoming.arguments["event"]), None)
    if not (turn and ctx.talk.joins_in and turn.person not in ctx.opted_out):
        return Response()
    position, asker = ctx.turns.index(turn), get_person(ctx.app, turn.person)
    hangs = all(it.person == turn.person and it.overheard and not it.replies for it in ctx.turns[position:])
    if not (asker and hangs and _is_a_good_time(ctx, turn) and _can_afford_a_push(ctx)):
        return Response()
    then = replace(ctx, person=asker, turns=ctx.turns[:position] + ctx.turns[position + 1 :])
    persona = _most_interested(then, turn.text) or _companions(then)[0]
    if not (then.served and (reply := _line(then, persona, turn, "joining_question"))):
        return Response() + leaving(ctx.talk.floor.after_looking(ctx.app.now()))
    return _saying(ctx, reply) + keep_turn(then, reply, overheard=True)


def _is_a_good_time(ctx: ChatContext, turn: Turn) -> bool:
    now = ctx.app.now()
    is_fresh = now - ctx.time < _STALE_AFTER and not ctx.offline
    if not (
        is_fresh and ctx.talk.floor.may_join(now) and ModelConfig.of(ctx.app.settings).has_chat and _companions(ctx)
    ):
        return False
    troubled = any(until > now for until in (*ctx.talk.gentle.values(), *ctx.talk.paused.values()))
    lately = (*ctx.turns[-_TURNS_IN_MIND:], turn)
    return not troubled and all(screening.judge(ctx, it.text) is Verdict.OK for it in lately)


def _can_afford_a_push(ctx: ChatContext) -> bool:
    """A push to a LINE group counts once for each member, so this may use only the first half of the quota."""
    try:
        quota = ctx.channel.quota(ctx.place)
    except ChannelDown:
        return False
    return quota is None or (2 * (quota.used + quota.cost) <= quota.limit and not is_down_to_the_reserve(ctx))


def _come_back(ctx: ChatContext) -> None:
    at = (ctx.time + _HANGS_AFTER).replace(microsecond=0)
    name = schedule_name(ctx.scope, _LETTER, digest(ctx.request, length=8), at)
    with suppress(SchedulerDown):
        task = Incoming(name, Kind.TASK, ctx.place, at, task="join", arguments={"event": ctx.request})
        ctx.app.scheduler.put(name, at, task)


def _companions(ctx: ChatContext) -> list[Persona]:
    return [persona for persona in cast_of(ctx) if persona.id != PAST_SELF]


def _most_interested(ctx: ChatContext, text: str) -> Persona | None:
    def interest(persona: Persona) -> int:
        facets = sum(not facet.constant for facet in persona.facets_for(text))
        return facets + sum(echoes(text, subject) for subject in persona.interests)

    return max(filter(interest, _companions(ctx)), key=interest, default=None)


def _line(ctx: ChatContext, persona: Persona, turn: Turn, cue: str) -> Reply | None:
    """None if it has nothing to add, or anything goes wrong: nobody is waiting for it."""
    stage = gather(ctx, turn.text, turn.text)
    [scene] = (it for it in stage.scenes if it.persona.id == persona.id)
    scene = replace(scene, heard=joined((scene.heard, turn.said)))
    try:
        with Meter(ctx.app, ctx.payer, "joining", allowance=stage.allowance, share=BACKGROUND_SHARE) as meter:
            reply = say_a_line(ctx, meter, scene, "joining", ctx.app.shared(PersonaLibrary).template(cue, ctx.language))
    except (Alarming, ModelError):
        return None
    is_fit = without_addresses(reply.text) == reply.text and not claims_a_change(reply.text, was_told=False)
    return reply.but(outside=True) if is_fit else None


def _saying(ctx: ChatContext, reply: Reply) -> Response:
    floor = ctx.talk.floor
    # The first time, and while it goes unanswered, the way to stop it comes with it.
    buttons = () if floor.joined and not floor.ignored else (ctx.button("joining.off_button", "/join off"),)
    said = Response(bubbles=(bubble_of(ctx, reply),), buttons=buttons) + cite(reply)
    return said + leaving(floor.after_joining(reply.speaker, ctx.app.now()))
