"""The task that reads a conversation's ordinary messages: once a minute, and faster while people are talking."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from kodama.actions import Context, Response, after_send, respond
from kodama.app import App
from kodama.aws.keys import Roster
from kodama.chat.context import ChatContext
from kodama.conversation.receipts import Step
from kodama.features.listening import store
from kodama.features.listening.forwarding import forward, from_people
from kodama.features.listening.sleep_slots import reserve_sleep_slot
from kodama.features.listening.store import Listening
from kodama.log import log_failure
from kodama.messages.channel import Blocked, ChannelDown, Obstacle
from kodama.messages.incoming import Place
from kodama.pieces.sweeps import Sweep, on_roster
from kodama.pieces.worker import Run
from kodama.records import NewerFormat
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
# A poll that is sent twice runs once, so erring early is harmless.
_OVERDUE_AFTER = timedelta(minutes=3)


def fire(ctx: ChatContext) -> Response:
    app, listening = ctx.app, store.get_listening(ctx.app, ctx.place)
    if listening is None:
        return Response()
    if not ctx.served or ctx.talk.away:
        store.stop(app, ctx.place)
    elif listening.due != ctx.time:
        store.arm(app, listening)  # The first delivery may have died before it made the next schedule.
    else:
        try:
            _poll(ctx, listening)
        except Blocked as blocked:
            return _refused(ctx, listening, blocked.obstacle)
    return Response()


@after_send(Step.STOP_LISTENING)
def stop_listening(ctx: Context) -> None:
    store.stop(ctx.app, ctx.place)


def explanation(language: Language, obstacle: Obstacle) -> str:
    return say(language, f"listening.{obstacle if obstacle in _EXPLAINED else Obstacle.UNREACHABLE}")


def _poll(ctx: ChatContext, before: Listening) -> None:
    """Raises Blocked, and then has scheduled nothing."""
    listening = _read(ctx, before) or before
    if not _is_lively(ctx, listening):
        _come_back(ctx, _in_a_minute(ctx))
    elif not ctx.attempt.alone:
        # At random, or two conversations that came in one batch would keep doing so.
        _come_back(ctx, ctx.app.now() + SOON * ctx.app.host.random.uniform(1, 3))
    else:
        with reserve_sleep_slot(ctx, _WATCH_SECONDS) as may_sleep:
            # Scheduler can be a minute late, so it is asked first. Its task waits behind this one in the lane.
            _come_back(ctx, ctx.app.now() + SOON if may_sleep else _in_a_minute(ctx))
            if may_sleep:
                _watch(ctx)


def _watch(ctx: ChatContext) -> None:
    app = ctx.app
    until = app.now() + timedelta(seconds=min(_WATCH_SECONDS, ctx.seconds_left() - _SECONDS_TO_READ))
    while (until - app.now()).total_seconds() >= _FAST_SECONDS:
        app.host.clock.sleep(_FAST_SECONDS)
        listening = store.get_listening(app, ctx.place)
        try:
            if not (listening and _is_lively(ctx, listening) and _read(ctx, listening)):
                return
        except Blocked:
            return  # The next poll counts it.


def _read(ctx: ChatContext, listening: Listening) -> Listening | None:
    """None if the platform is down, or listening has just been switched off."""
    try:
        posted = ctx.channel.history(ctx.place, limit=_AT_ONCE, after=listening.after)
    except ChannelDown as error:
        log_failure("poll failed", error, scope=ctx.scope)
        return None
    if not posted:
        return listening
    said = from_people(posted)
    forward(ctx, said)
    spoke_at = ctx.app.now() if said else listening.spoke_at
    return store.change_listening(ctx.app, ctx.place, lambda old: old.but(after=posted[-1].id, spoke_at=spoke_at))


def _is_lively(ctx: ChatContext, listening: Listening) -> bool:
    spoken = filter(None, (listening.spoke_at, ctx.talk.heard_at))
    return any(ctx.app.now() - moment < _LIVELY_FOR for moment in spoken)


def _in_a_minute(ctx: Context) -> datetime:
    """Counted from when this poll was due, so that Scheduler's lateness doesn't add up."""
    return max(ctx.time + _QUIET_INTERVAL, ctx.app.now() + SOON)


def _come_back(ctx: Context, at: datetime, *, refusals: int = 0) -> None:
    # Scheduler keeps only to the minute. Should it fire early, the next poll must still have a name of its own.
    due = max(at.replace(microsecond=0), ctx.time + timedelta(seconds=1))
    if listening := store.change_listening(ctx.app, ctx.place, lambda old: old.but(due=due, refusals=refusals)):
        store.arm(ctx.app, listening)


def _refused(ctx: ChatContext, listening: Listening, obstacle: Obstacle) -> Response:
    """A few are let pass, for a token or a role that is just being changed. Discord bans a bot that keeps asking."""
    if listening.refusals + 1 < _REFUSALS:
        _come_back(ctx, _in_a_minute(ctx), refusals=listening.refusals + 1)
        return Response()
    why = explanation(listening.language, obstacle)
    return respond(say(listening.language, "listening.gave_up", why=why)) + stop_listening.later()


def restore(app: App, scopes: Iterable[str]) -> None:
    """For records that were written straight to the table, and so have no schedule and aren't on the roster."""
    for scope in scopes:
        for kept in store.kept_in(app, scope):
            store.enlist(app, kept.place)
            restart_if_overdue(app, kept.place)


def restart_if_overdue(app: App, place: Place) -> bool:
    try:
        listening = store.get_listening(app, place)
    except NewerFormat:
        return False
    if listening is None:
        store.stop(app, place)
    elif listening.due < app.now() - _OVERDUE_AFTER:
        app.queue.send(store.next_poll(listening))
        return True
    return False


def _visit(run: Run, listed: list[store.Listing]) -> None:
    for entry in listed:
        restart_if_overdue(run.app, entry.place)


sweep_listening = Sweep(on_roster(Roster.LISTENING, store.Listing), _visit, page=200)
