"""The task that reads a conversation's ordinary messages: once a minute, and faster while people are talking."""

from datetime import datetime, timedelta

from kodama.chat.context import Visit
from kodama.features.listening import store
from kodama.features.listening.forwarding import forward, from_people
from kodama.features.listening.sleep_slots import leave_to_wait
from kodama.features.listening.store import Listening
from kodama.log import log_failure
from kodama.messages.channel import Blocked, ChannelDown, Obstacle
from kodama.messages.outgoing import Outgoing, notice
from kodama.texts import Language, say

SOON = timedelta(seconds=5)
_QUIET_INTERVAL = timedelta(minutes=1)
_LIVELY_FOR = timedelta(minutes=2)
_FAST_SECONDS = 3
_WATCH_SECONDS = 48
# What one read can take when Discord is slow.
_SECONDS_TO_READ = 30
_AT_ONCE = 200
_REFUSALS = 3
_EXPLAINED = (Obstacle.NO_PERMISSION, Obstacle.NO_CONTENT_INTENT, Obstacle.NOT_CONFIGURED)


def fire(visit: Visit) -> Outgoing | None:
    app, listening = visit.app, store.get_listening(visit.app, visit.place)
    if listening is None:
        return None
    if not visit.served or visit.talk.away:
        stop(visit)
    elif listening.due != visit.incoming.time:
        store.arm(app, listening)  # The first delivery may have died before it made the next schedule.
    else:
        try:
            _poll(visit, listening)
        except Blocked as blocked:
            return _refused(visit, listening, blocked.obstacle)
    return None


def stop(visit: Visit) -> None:
    store.stop(visit.app, visit.place)


def explanation(language: Language, obstacle: Obstacle) -> str:
    return say(language, f"listening.{obstacle if obstacle in _EXPLAINED else Obstacle.UNREACHABLE}")


def _poll(visit: Visit, before: Listening) -> None:
    """Raises Blocked, and then has scheduled nothing."""
    listening = _read(visit, before) or before
    if not _is_lively(visit, listening):
        _come_back(visit, _in_a_minute(visit))
    elif not visit.attempt.alone:
        # At random, or two conversations that came in one batch would keep doing so.
        _come_back(visit, visit.app.now() + SOON * visit.app.host.random.uniform(1, 3))
    else:
        with leave_to_wait(visit, _WATCH_SECONDS) as may_wait:
            # Scheduler can be a minute late, so it is asked first. Its task waits behind this one in the lane.
            _come_back(visit, visit.app.now() + SOON if may_wait else _in_a_minute(visit))
            if may_wait:
                _watch(visit)


def _watch(visit: Visit) -> None:
    app = visit.app
    until = app.now() + timedelta(seconds=min(_WATCH_SECONDS, visit.seconds_left() - _SECONDS_TO_READ))
    while (until - app.now()).total_seconds() >= _FAST_SECONDS:
        app.host.clock.sleep(_FAST_SECONDS)
        listening = store.get_listening(app, visit.place)
        try:
            if not (listening and _is_lively(visit, listening) and _read(visit, listening)):
                return
        except Blocked:
            return  # The next poll counts it.


def _read(visit: Visit, listening: Listening) -> Listening | None:
    """None if the platform is down, or listening has just been switched off."""
    try:
        posted = visit.channel.history(visit.place, limit=_AT_ONCE, after=listening.after)
    except ChannelDown as error:
        log_failure("poll failed", error, scope=visit.scope)
        return None
    if not posted:
        return listening
    said = from_people(posted)
    forward(visit, said)
    spoke_at = visit.app.now() if said else listening.spoke_at
    return store.change_listening(visit.app, visit.place, lambda old: old.but(after=posted[-1].id, spoke_at=spoke_at))


def _is_lively(visit: Visit, listening: Listening) -> bool:
    spoken = filter(None, (listening.spoke_at, visit.talk.heard_at))
    return any(visit.app.now() - moment < _LIVELY_FOR for moment in spoken)


def _in_a_minute(visit: Visit) -> datetime:
    """Counted from when this poll was due, so that Scheduler's lateness doesn't add up."""
    return max(visit.incoming.time + _QUIET_INTERVAL, visit.app.now() + SOON)


def _come_back(visit: Visit, at: datetime, *, refusals: int = 0) -> None:
    # Scheduler keeps only to the minute. Should it fire early, the next poll must still have a name of its own.
    due = max(at.replace(microsecond=0), visit.incoming.time + timedelta(seconds=1))
    if listening := store.change_listening(visit.app, visit.place, lambda old: old.but(due=due, refusals=refusals)):
        store.arm(visit.app, listening)


def _refused(visit: Visit, listening: Listening, obstacle: Obstacle) -> Outgoing | None:
    """A few are let pass, for a token or a role that is just being changed. Discord bans a bot that keeps asking."""
    if listening.refusals + 1 < _REFUSALS:
        _come_back(visit, _in_a_minute(visit), refusals=listening.refusals + 1)
        return None
    visit.afterwards(stop)
    return notice(say(listening.language, "listening.gave_up", why=explanation(listening.language, obstacle)))
