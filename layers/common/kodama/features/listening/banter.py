"""The characters talk among themselves: the command says the first line, and a task in a lane says each next one.

A task sends the next to the queue only while it is alone in its batch, and never across the break in the middle. That
keeps a chain to half of the sixteen or so invocations at which Lambda stops one. Scheduler starts the rest.
"""

from contextlib import suppress
from dataclasses import replace
from datetime import datetime, timedelta

from kodama.aws.keys import Key, Shelf
from kodama.aws.scheduler import schedule_name
from kodama.chat import screening as guarding
from kodama.chat.context import Visit
from kodama.chat.speaking import bubble_of
from kodama.clipping import clipped
from kodama.conversation.talk import get_talk
from kodama.conversation.turns import Reply, recent_turns
from kodama.features.listening.beats import LINES, LINES_IN_ONE_REPLY, Beat, Cue, beats_of
from kodama.features.listening.lines import Alarming, players_of, set_the_stage, write_line
from kodama.features.listening.sleep_slots import leave_to_wait
from kodama.guard.screen import Verdict
from kodama.ids import digest
from kodama.llm.config import ModelConfig
from kodama.llm.errors import ModelError, ModelRejected, OverBudget, Refused
from kodama.log import log_failure
from kodama.messages.channel import Blocked, ChannelDown
from kodama.messages.incoming import Incoming, Kind
from kodama.messages.outgoing import Bubble, Outgoing, notice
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


def begin(visit: Visit, topic: str) -> Outgoing:
    players = players_of(visit)
    if objection := _objection(visit, topic, len(players)):
        return objection
    banter = Banter(
        id=digest(visit.place.conversation, visit.incoming.id, length=10),
        event=visit.incoming.id,
        asked=visit.incoming.time,
        started=visit.app.now(),
        person=visit.person.id,
        topic=clipped(topic, _TOPIC_CHARS),
        players=tuple(persona.id for persona in players),
    )
    end(visit)
    if not _can_take_its_time(visit):
        visit.hold_back()
        return _opening(visit, banter, beats_of(banter.id, banter.players, LINES_IN_ONE_REPLY))
    opening = _opening(visit, banter, beats_of(banter.id, banter.players)[:1])
    if visit.receipt.turn is None:
        return opening
    visit.app.table.put(_key(visit), banter, expires=banter.started + _LONGEST)
    _then(visit, banter, 1)
    bubbles = (Bubble(text=visit.say("listening.banter_begins")), *opening.bubbles)
    return Outgoing(bubbles=bubbles, buttons=(visit.button("listening.stop_button", "/banter off"),))


def end(visit: Visit, *, only: str = "") -> bool:
    """Says whether one was under way. Its next task finds nothing, and stops."""
    banter = visit.app.table.get(_key(visit), Banter)
    if found := banter is not None and only in ("", banter.id):
        visit.app.table.delete(_key(visit))
    return found


def fire(visit: Visit) -> Outgoing | None:
    banter, number = visit.app.table.get(_key(visit), Banter), int(visit.incoming.arguments["line"])
    if banter is None or banter.id != visit.incoming.arguments["banter"]:
        return None
    beat = beats_of(banter.id, banter.players)[number]
    if _PAUSE_FIRST.items() <= visit.incoming.arguments.items() and not _pause(visit, beat):
        _schedule(visit, _task(visit, banter.id, number, visit.app.now() + timedelta(seconds=beat.pause)))
        return None
    outgoing = None if _gives_way(visit, banter) else _say(visit, banter, beat)
    if visit.receipt.turn and number + 1 < LINES:
        _then(visit, banter, number + 1)
    else:
        visit.afterwards(end, only=banter.id)
    return outgoing


def carry_on(visit: Visit, banter: str, line: str, due: str, through: str) -> None:
    task = _task(visit, banter, int(line), datetime.fromisoformat(due))
    if through == "queue" and visit.attempt.alone:
        visit.app.queue.send(replace(task, arguments={**task.arguments, **_PAUSE_FIRST}))
    else:
        _schedule(visit, task)


def _objection(visit: Visit, topic: str, players: int) -> Outgoing | None:
    if (verdict := guarding.judge(visit, topic)) is Verdict.CRISIS:
        return guarding.care(visit)
    if pause := guarding.pause(visit):
        return pause
    if verdict is Verdict.REFUSE:
        return guarding.refuse(visit)
    if players < 2:
        key = (
            "listening.past_self_sits_out" if len(visit.talk.cast) > 1 and visit.place.private else "listening.need_two"
        )
        return visit.tell(key, visit.button("listening.cast_button", "/cast"))
    return None if ModelConfig.of(visit.app.settings).has_chat else visit.tell("chat.no_model")


def _can_take_its_time(visit: Visit) -> bool:
    """Later lines need unasked messages that cost no quota, and the earlier lines on record."""
    try:
        is_free = visit.channel.quota(visit.place) is None
    except ChannelDown:
        return False
    return is_free and visit.privacy is not Privacy.OFF and visit.channel.obstacle(visit.place) is None


def _opening(visit: Visit, banter: Banter, beats: list[Beat]) -> Outgoing:
    visit.beside(visit.channel.show_typing, visit.incoming)
    stage = set_the_stage(visit, banter.topic, banter.players)
    said: list[Reply] = []
    trouble: tuple[Bubble, ...] = ()
    try:
        for beat in beats:
            said.append(write_line(visit, stage, beat, said, lines_left=len(beats) - len(said)))
    except Alarming:
        return guarding.care(visit)
    except ModelError as error:
        if isinstance(error, Refused) and not said:
            return guarding.refuse(visit)
        trouble = _broken_off(visit, error).bubbles
    if said:
        _keep(visit, *said)
    return Outgoing(bubbles=(*(bubble_of(visit, reply) for reply in said), *trouble))


def _pause(visit: Visit, beat: Beat) -> bool:
    with leave_to_wait(visit, beat.pause + 1) as may_wait:
        if may_wait:
            visit.app.host.clock.sleep(beat.pause)
        return may_wait


def _say(visit: Visit, banter: Banter, beat: Beat) -> Outgoing | None:
    visit.beside(visit.channel.show_typing, visit.incoming)
    said = [reply for turn in visit.turns if _is_its_own(banter, turn.event) for reply in turn.replies]
    try:
        reply = write_line(visit, set_the_stage(visit, banter.topic, banter.players), beat, said)
    except Alarming:
        return guarding.care(visit)
    except ModelError as error:
        return _broken_off(visit, error)
    # Someone may have spoken while the line was being written.
    if _gives_way(visit, banter):
        return None
    _keep(visit, reply)
    asides = {Cue.AWAY: "listening.steps_away", Cue.CLOSE: "listening.banter_over"}
    aside = (Bubble(text=visit.say(asides[beat.cue], name=reply.name)),) if beat.cue in asides else ()
    return Outgoing(bubbles=(bubble_of(visit, reply), *aside))


def _gives_way(visit: Visit, banter: Banter) -> bool:
    """Reads the conversation again, since people's messages are handled beside this lane."""
    app, place = visit.app, visit.place
    visit.talk, visit.turns = get_talk(app, place), recent_turns(app, visit.scope, place.conversation)
    talk = visit.talk
    return (
        not visit.served
        or talk.away
        or app.table.get(_key(visit), Banter) != banter
        or any(_is_its_own(banter, held.event) for held in talk.held)
        or (talk.heard_at is not None and talk.heard_at > banter.started)
        or any(turn.text and turn.time > banter.asked for turn in visit.turns)
        or _someone_has_posted(visit, banter)
    )


def _someone_has_posted(visit: Visit, banter: Banter) -> bool:
    """A blank message of ours is a command that is still being thought about."""
    if visit.channel.abilities.has_history:
        with suppress(Blocked, ChannelDown):
            later = (one for one in visit.channel.history(visit.place, limit=_LOOK_BACK) if one.time > banter.asked)
            return any(not one.from_bot or (one.ours and not one.text) for one in later)
    return False


def _broken_off(visit: Visit, error: ModelError) -> Outgoing:
    if isinstance(error, OverBudget):
        return visit.tell("listening.banter_over_budget")
    if isinstance(error, Refused):
        return visit.tell("listening.banter_over")
    log_failure("no line from the model", error, event=visit.incoming.id)
    return notice(visit.say(f"chat.rejected_{error.reason}" if isinstance(error, ModelRejected) else "chat.model_busy"))


def _keep(visit: Visit, *replies: Reply) -> None:
    # As overheard talk it counts little towards a summary, and doesn't pass for a person having spoken.
    visit.keep_turn(*replies, overheard=True, time=visit.app.now())


def _then(visit: Visit, banter: Banter, number: int) -> None:
    beat = beats_of(banter.id, banter.players)[number]
    due = (visit.app.now() + timedelta(seconds=beat.pause)).isoformat()
    through = "scheduler" if beat.cue is Cue.BACK else "queue"
    visit.afterwards(carry_on, banter=banter.id, line=str(number), due=due, through=through)


def _task(visit: Visit, banter: str, number: int, due: datetime) -> Incoming:
    """A line has one id whichever way it comes, so it is said once."""
    arguments, account = {"banter": banter, "line": str(number)}, visit.incoming.account
    return Incoming(
        f"{banter}-{number}", Kind.TASK, visit.place, due, account, task=_TASK, arguments=arguments, lane=_TASK
    )


def _schedule(visit: Visit, task: Incoming) -> None:
    visit.app.scheduler.put(schedule_name(visit.scope, _LETTER, task.id, task.time), task.time, task)


def _is_its_own(banter: Banter, event: str) -> bool:
    return event == banter.event or event.startswith(f"{banter.id}-")


def _key(visit: Visit) -> Key:
    return Shelf.LIMIT.key(visit.scope, "banter", visit.place.conversation)
