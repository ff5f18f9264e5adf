"""The characters talk among themselves: the command says the first line, and a task in a lane says each next one.

A task sends the next to the queue only while it is alone in its batch, and never across the break in the middle. That
keeps a chain to half of the sixteen or so invocations at which Lambda stops one. Scheduler starts the rest.
"""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from kodama.actions import AfterSend, Context, Effects, Response, after_send, respond
from kodama.aws.keys import Key, Shelf
from kodama.aws.scheduler import schedule_name
from kodama.chat import screening
from kodama.chat.context import ChatContext
from kodama.chat.lines import Alarming
from kodama.chat.recording import keep_turn
from kodama.chat.speaking import bubble_of
from kodama.clipping import clipped
from kodama.conversation.receipts import Step
from kodama.conversation.talk import get_talk
from kodama.conversation.turns import Reply, recent_turns
from kodama.features.listening.beats import LINES, LINES_IN_ONE_REPLY, Beat, Cue, beats_of
from kodama.features.listening.lines import set_the_stage, write_line
from kodama.features.listening.sleep_slots import reserve_sleep_slot
from kodama.ids import digest
from kodama.llm.errors import ModelError, ModelRejected, OverBudget, Refused
from kodama.log import log_failure
from kodama.messages.channel import Blocked, ChannelDown
from kodama.messages.incoming import Incoming, Kind
from kodama.people.model import Privacy
from kodama.records import Record

_LETTER = "b"
_TASK = "banter"
_TOPIC_CHARS = 300
_LONGEST = timedelta(minutes=30)
_LOOK_BACK = 20
_PAUSE_FIRST = {"pause": "first"}


class Banter(Record):
    id: str
    event: str
    """The command that asked for it."""
    asked: datetime
    started: datetime
    person: str
    """Whose words the topic is, so that their erasure finds it."""
    topic: str
    players: tuple[str, ...]


def begin(ctx: ChatContext, topic: str, players: tuple[str, ...]) -> Response:
    banter = Banter(
        id=digest(ctx.place.conversation, ctx.request, length=10),
        event=ctx.request,
        asked=ctx.time,
        started=ctx.app.now(),
        person=ctx.person.id,
        topic=clipped(topic, _TOPIC_CHARS),
        players=players,
    )
    end(ctx)
    if not _can_take_its_time(ctx):
        return _opening(ctx, banter, beats_of(banter.id, players, LINES_IN_ONE_REPLY)) + Effects(no_push=True)
    opening = _opening(ctx, banter, beats_of(banter.id, players)[:1])
    if opening.turn is None:
        return opening
    ctx.app.table.put(_key(ctx), banter, expires=banter.started + _LONGEST)
    return (
        ctx.tell("listening.banter_begins", ctx.button("listening.stop_button", "/banter off"))
        + opening
        + _then(ctx, banter, 1)
    )


def end(ctx: Context, only: str = "") -> bool:
    """Says whether one was under way. Its next task finds nothing, and stops."""
    banter = ctx.app.table.get(_key(ctx), Banter)
    if found := banter is not None and only in ("", banter.id):
        ctx.app.table.delete(_key(ctx))
    return found


end_banter = AfterSend(Step.END_BANTER, end)


def fire(ctx: ChatContext) -> Response:
    banter, number = ctx.app.table.get(_key(ctx), Banter), int(ctx.incoming.arguments["line"])
    if banter is None or banter.id != ctx.incoming.arguments["banter"]:
        return Response()
    beat = beats_of(banter.id, banter.players)[number]
    if _PAUSE_FIRST.items() <= ctx.incoming.arguments.items() and not _pause(ctx, beat):
        _schedule(ctx, _task(ctx, banter.id, number, ctx.app.now() + timedelta(seconds=beat.pause)))
        return Response()
    floor = _unless_interrupted(ctx, banter)
    said = _say(floor, banter, beat) if floor else Response()
    return said + (
        _then(ctx, banter, number + 1) if said.turn and number + 1 < LINES else end_banter.later(only=banter.id)
    )


@after_send(Step.CONTINUE_BANTER)
def continue_banter(ctx: ChatContext, banter: str, line: str, due: str, through: str) -> None:
    task = _task(ctx, banter, int(line), datetime.fromisoformat(due))
    if through == "queue" and ctx.attempt.alone:
        ctx.app.queue.send(replace(task, arguments={**task.arguments, **_PAUSE_FIRST}))
    else:
        _schedule(ctx, task)


def _can_take_its_time(ctx: Context) -> bool:
    """Later lines need unasked messages that cost no quota, and the earlier lines on record."""
    try:
        is_free = ctx.channel.quota(ctx.place) is None
    except ChannelDown:
        return False
    return is_free and ctx.privacy is not Privacy.OFF and ctx.channel.obstacle(ctx.place) is None


def _opening(ctx: ChatContext, banter: Banter, beats: list[Beat]) -> Response:
    said, trouble = list[Reply](), Response()
    with ctx.typing():
        stage = set_the_stage(ctx, banter.topic, banter.players)
        try:
            for beat in beats:
                said.append(write_line(ctx, stage, beat, said, lines_left=len(beats) - len(said)))
        except Alarming:
            return screening.care(ctx)
        except ModelError as error:
            trouble = screening.refuse(ctx) if isinstance(error, Refused) and not said else _broken_off(ctx, error)
    return _kept(ctx, *said) + trouble if said else trouble


def _pause(ctx: Context, beat: Beat) -> bool:
    with reserve_sleep_slot(ctx, beat.pause + 1) as may_sleep:
        if may_sleep:
            ctx.app.host.clock.sleep(beat.pause)
        return may_sleep


def _say(ctx: ChatContext, banter: Banter, beat: Beat) -> Response:
    said = [reply for turn in ctx.turns if _is_its_own(banter, turn.event) for reply in turn.replies]
    try:
        with ctx.typing():
            reply = write_line(ctx, set_the_stage(ctx, banter.topic, banter.players), beat, said)
    except Alarming:
        return screening.care(ctx)
    except ModelError as error:
        return _broken_off(ctx, error)
    # Someone may have spoken while the line was being written.
    if not (floor := _unless_interrupted(ctx, banter)):
        return Response()
    asides = {Cue.AWAY: "listening.steps_away", Cue.CLOSE: "listening.banter_over"}
    return _kept(floor, reply) + respond(ctx.say(asides[beat.cue], name=reply.name) if beat.cue in asides else "")


def _unless_interrupted(ctx: ChatContext, banter: Banter) -> ChatContext | None:
    """The conversation read afresh, since people's messages are handled beside this lane. None if it must give way."""
    app, place = ctx.app, ctx.place
    talk, turns = get_talk(app, place), recent_turns(app, ctx.scope, place.conversation)
    interrupted = (
        not ctx.served
        or talk.away
        or app.table.get(_key(ctx), Banter) != banter
        or any(_is_its_own(banter, held.event) for held in talk.held)
        or (talk.heard_at is not None and talk.heard_at > banter.started)
        or any(turn.text and turn.time > banter.asked for turn in turns)
        or _someone_has_posted(ctx, banter)
    )
    return None if interrupted else replace(ctx, talk=talk, turns=turns)


def _someone_has_posted(ctx: Context, banter: Banter) -> bool:
    """A blank message of ours is a command that is still being thought about."""
    if ctx.channel.abilities.has_history:
        with suppress(Blocked, ChannelDown):
            later = (one for one in ctx.channel.history(ctx.place, limit=_LOOK_BACK) if one.time > banter.asked)
            return any(not one.from_bot or (one.ours and not one.text) for one in later)
    return False


def _broken_off(ctx: Context, error: ModelError) -> Response:
    if isinstance(error, OverBudget):
        return ctx.tell("listening.banter_over_budget")
    if isinstance(error, Refused):
        return ctx.tell("listening.banter_over")
    log_failure("no line from the model", error, event=ctx.request)
    return ctx.tell(f"chat.rejected_{error.reason}" if isinstance(error, ModelRejected) else "chat.model_busy")


def _kept(ctx: ChatContext, *replies: Reply) -> Response:
    # As overheard talk it counts little towards a summary, and doesn't pass for a person having spoken.
    turn = keep_turn(ctx, *replies, overheard=True, outside=True, time=ctx.app.now())
    return Response(bubbles=tuple(bubble_of(ctx, reply) for reply in replies)) + turn


def _then(ctx: Context, banter: Banter, number: int) -> Effects:
    beat = beats_of(banter.id, banter.players)[number]
    due = (ctx.app.now() + timedelta(seconds=beat.pause)).isoformat()
    through = "scheduler" if beat.cue is Cue.BACK else "queue"
    return continue_banter.later(banter=banter.id, line=str(number), due=due, through=through)


def _task(ctx: ChatContext, banter: str, number: int, due: datetime) -> Incoming:
    """A line has one id whichever way it comes, so it is said once."""
    arguments, account = {"banter": banter, "line": str(number)}, ctx.incoming.account
    return Incoming(
        f"{banter}-{number}", Kind.TASK, ctx.place, due, account, task=_TASK, arguments=arguments, lane=_TASK
    )


def _schedule(ctx: Context, task: Incoming) -> None:
    ctx.app.scheduler.put(schedule_name(ctx.scope, _LETTER, task.id, task.time), task.time, task)


def _is_its_own(banter: Banter, event: str) -> bool:
    return event == banter.event or event.startswith(f"{banter.id}-")


def _key(ctx: Context) -> Key:
    return Shelf.LIMIT.key(ctx.scope, "banter", ctx.place.conversation)
