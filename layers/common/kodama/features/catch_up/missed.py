"""What people have said in a room since one of them last spoke.

The characters' replies are left out, since they may repeat someone who has opted out.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from kodama.chat import screening
from kodama.chat.channel_history import read_history, sources_of
from kodama.chat.context import ChatContext
from kodama.chat.names import without_call
from kodama.chat.recording import memory_id
from kodama.commands import split_command
from kodama.conversation.summaries import DayNotes, read_day_notes
from kodama.conversation.turns import recent_turns
from kodama.guard.screen import Verdict
from kodama.ids import person_id
from kodama.memory.evidence import without_pleasantries
from kodama.people.model import Privacy
from kodama.records import Derived
from kodama.requests.phrases import read_requests

MOST_LINES = 100
_MOST_DAYS = 3
_JUST_ARRIVED, _A_FEW = timedelta(minutes=10), 3
_BACK_AGAIN = re.compile(r"\b(?:i'?m )?back\b|\b(?:all|everyone|guys|folks)\b|(?:今|いま)?(?:戻|もど)(?:った|りました)")


@dataclass(frozen=True)
class Line:
    time: datetime
    person: str
    name: str
    text: str
    cited: Derived


@dataclass(frozen=True)
class Missed:
    lines: tuple[Line, ...]
    since: datetime | None
    """When the asker last spoke, unless that was before all that can be read."""
    days: tuple[DayNotes, ...] = ()
    """Notes on earlier days, whose messages have expired."""


def missed_by(ctx: ChatContext) -> Missed:
    me, lines = ctx.person.id, _latest(ctx)
    since = _last_took_part(lines, me, ctx.time)
    theirs = tuple(
        line
        for line in lines
        if line.person not in (me, *ctx.opted_out) and (since is None or line.time > since)
        if screening.judge(ctx, line.text) is Verdict.OK
    )
    # A day's notes don't say whose words they hold.
    if since or ctx.opted_out or len(lines) == MOST_LINES:
        return Missed(theirs, since)
    start = (lines[0].time if lines else ctx.time).timestamp() * 1e6
    days = [day for day in read_day_notes(ctx.app, ctx.place) if day.text and day.first < start]
    return Missed(theirs, None, tuple(days[-_MOST_DAYS:]))


def _last_took_part(lines: list[Line], person: str, now: datetime) -> datetime | None:
    """A few words on coming back, such as "just off shift", don't count until the talk has moved on from them."""
    own = [line.time for line in lines if line.person == person and _takes_part(line.text)]
    earlier = [time for time in own if now - time > _JUST_ARRIVED]
    has_moved_on = bool(own) and sum(line.time > own[-1] for line in lines) >= _A_FEW
    return max(own if has_moved_on or len(own) - len(earlier) > _A_FEW else earlier, default=None)


def _latest(ctx: ChatContext) -> list[Line]:
    """Oldest first. The room's own turns reach back past a forgetting, where the platform's history is cut."""
    lines = dict(_kept(ctx)) | dict(_posted(ctx))
    talk = (line for line in lines.values() if not _is_for_the_program(ctx, line.text))
    return sorted(talk, key=lambda line: line.time)[-MOST_LINES:]


def _kept(ctx: ChatContext) -> Iterator[tuple[str, Line]]:
    for turn in recent_turns(ctx.app, ctx.scope, ctx.place.conversation, limit=MOST_LINES):
        if turn.text and turn.memories and not turn.request:
            yield turn.memories[0], Line(turn.time, turn.person, turn.name, turn.text, turn.said)


def _posted(ctx: ChatContext) -> Iterator[tuple[str, Line]]:
    if not (ctx.room and ctx.channel.abilities.has_history) or ctx.room.privacy is Privacy.OFF:
        return
    # The asker's own messages only mark the place, so they are read even if the asker has opted out.
    others = ctx.room.but(opted_out=tuple(who for who in ctx.opted_out if who != ctx.person.id))
    for it in read_history(replace(ctx, room=others), ctx.talk, limit=MOST_LINES):
        if not it.from_bot and it.id != ctx.incoming.message_id:
            line = Line(it.time, person_id(it.account), it.name, it.text, sources_of(ctx, ctx.talk, [it]))
            yield memory_id(ctx.place, it.id), line


def _is_for_the_program(ctx: ChatContext, text: str) -> bool:
    return bool(split_command(text)) or any(it.do == "catch_up" for it in read_requests(without_call(ctx, text)))


def _takes_part(text: str) -> bool:
    """Someone who says "hi, I'm back" before asking has still missed it all."""
    return bool(without_pleasantries(_BACK_AGAIN.sub("", text.lower().replace("’", "'"))))
