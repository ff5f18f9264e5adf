"""Which code answers an event."""

from collections.abc import Callable
from datetime import timedelta
from difflib import get_close_matches
from importlib import import_module
from typing import Any

from kodama.aws.keys import Shelf
from kodama.chat import screening as guarding
from kodama.chat.context import NotForMe, Visit
from kodama.chat.keywords import command_in_words, means
from kodama.commands import COMMANDS, Audience, Command, find_command, split_command
from kodama.forgetting.tombstones import predates_erasure
from kodama.guard.screen import Verdict, screen
from kodama.messages.incoming import Kind
from kodama.messages.outgoing import Button, Outgoing, notice
from kodama.records import Record
from kodama.runtime import platform_events as presence
from kodama.runtime.converse import converse, is_for_us, overhear
from kodama.runtime.events import is_talk
from kodama.texts import Problem

# A task is a function from a Visit to what to say, or None. Its arguments are in `incoming.arguments`.
TASKS = {
    "reminder": "reminders.firing:fire",
    "ritual": "rituals.firing:fire",
    "finding": "life.speaking:fire",
    "listen": "listening.polling:fire",
    "banter": "listening.banter:fire",
    "health": "health.telling:fire",
}
_MOVED = {
    "chat.commands.help": "features.account.help",
    "chat.commands.settings": "features.account.commands",
    "chat.commands.pairing": "features.account.pairing",
    "chat.commands.usage": "features.account.usage",
    "chat.commands.journal": "features.journal.commands",
    "chat.commands.mission": "features.mission.commands",
    "chat.commands.past": "features.past_self.past",
    "chat.commands.guests": "features.past_self.commands",
    "chat.commands.memories": "features.memories.commands",
    "chat.commands.cast": "features.characters.cast",
    "chat.commands.profile": "features.characters.commands",
    "chat.commands.privacy": "features.account.privacy",
    "reminders.commands": "features.reminders.commands",
    "rituals.commands": "features.rituals.commands",
    "manners.commands": "features.quiet.commands",
    "life.commands": "features.research.commands",
    "listening.commands": "features.listening.commands",
    "archive.commands": "features.archive.commands",
    "reminders.firing": "features.reminders.tasks",
    "rituals.firing": "features.rituals.tasks",
    "life.speaking": "features.research.tasks",
    "listening.polling": "features.listening.polling",
    "listening.banter": "features.listening.banter",
    "health.telling": "features.health.telling",
    "reminders.sweep": "features.reminders.sweep",
    "listening.sweep": "features.listening.sweep",
    "archive.erasing": "forgetting.erasure",
    "rituals.schedule": "schedules.ritual_store",
    "health.checking": "features.health.tasks",
    "reminders.drafts": "features.reminders.drafts",
    "chat.guarding": "chat.screening",
    "rituals.rereading": "features.rituals.rereading",
    "life.replying": "chat.tools.in_reply",
}
REPLAY = "replay"
"""A task with nothing to do but make the pipeline look for what is waiting in S3."""

_FOR_STRANGERS = {"pair", "link", "admit"}
# Someone whom we know only from a room still has a say over what is kept about them.
_FOR_ACQUAINTANCES = _FOR_STRANGERS | {"export", "erase", "timezone", "usage"}


def answer(visit: Visit) -> Outgoing | None:
    incoming = visit.incoming
    if predates_erasure(visit):
        return None
    if incoming.kind is Kind.TASK:
        return _task(visit)
    if incoming.kind is not Kind.MESSAGE:
        return presence.EVENTS[incoming.kind](visit)
    command = find_command(incoming.text)
    open_to_them = _FOR_ACQUAINTANCES if visit.known and visit.place.private else _FOR_STRANGERS
    if not visit.served and (visit.person.blocked or not command or command.name not in open_to_them):
        return _turn_away(visit) if command or incoming.addressed or visit.place.private else None
    try:
        return _message(visit, command)
    except Problem as problem:
        return notice(problem.say(visit.language))


def load(function: str) -> Callable[..., Any]:
    """Imported on first use, so that a cold reply loads only what it needs."""
    module, name = function.removeprefix("kodama.").split(":")
    found: Callable[..., Any] = getattr(import_module(f"kodama.{_MOVED.get(module, module)}"), name)
    return found


def _task(visit: Visit) -> Outgoing | None:
    if visit.incoming.task == REPLAY:
        return None
    outgoing: Outgoing | None = load(TASKS[visit.incoming.task])(visit)
    # The task still runs, so that a repeating one is there when the person comes back.
    if not visit.served or visit.talk.away:
        visit.receipt = visit.receipt.but(turn=None)
        return None
    return outgoing


def _message(visit: Visit, command: Command | None) -> Outgoing | None:
    text = visit.incoming.text
    if parts := split_command(text):
        return _run(visit, command, parts[1]) if command else _unknown(visit, parts[0])
    asked = visit.talk.expecting.get(visit.person.id)
    if asked and text and asked.until > visit.app.now() and (command := find_command(asked.command)):
        try:
            return _answered(visit, command, asked.command.partition(" ")[2])
        except NotForMe:
            visit.answering = False
    if (visit.place.private or visit.incoming.addressed) and (command := command_in_words(text)) and not visit.offline:
        return _run(visit, command, "")
    if is_for_us(visit):
        return converse(visit)
    overhear(visit)
    return None


def _answered(visit: Visit, command: Command, so_far: str) -> Outgoing | None:
    text = visit.incoming.text
    # These take any text as the answer, so changing one's mind must be noticed before it is stored as one.
    if command.function.startswith("chat.commands."):
        if means(text, "cancel"):
            return visit.tell("chat.cancelled")
        if not is_talk(visit.incoming):
            raise NotForMe
    visit.answering = True
    return _run(visit, command, f"{so_far} {text}".strip())


def _run(visit: Visit, command: Command, text: str) -> Outgoing | None:
    if command.audience is Audience.PRIVATE and not visit.place.private:
        return visit.tell("chat.private_only", command=command.name)
    if not visit.person.id:
        return visit.tell("chat.unidentified")
    try:
        outgoing: Outgoing = load(command.function)(visit, text) or Outgoing()
    except Problem as problem:
        outgoing = notice(problem.say(visit.language))
    if visit.asked_in_a_room:
        outgoing = outgoing.followed_by(visit.tell("chat.answer_by_command", command=visit.asked_in_a_room))
    if screen(text) is Verdict.CRISIS and (care := guarding.care(visit)).bubbles[0] not in outgoing.bubbles:
        outgoing = outgoing.followed_by(care)
    return outgoing


def _unknown(visit: Visit, name: str) -> Outgoing | None:
    if not (visit.place.private or visit.incoming.addressed):
        return None  # In a group it may be another bot's.
    names = [known for command in COMMANDS for known in (command.name, command.alias)]
    guesses = [Button(label=f"/{guess}", command=f"/{guess}") for guess in get_close_matches(name, names, n=2)]
    return visit.tell("chat.unknown_command", *guesses, visit.button("help.button", "/help"), name=name[:40])


class _Noticed(Record):
    event: str


def _turn_away(visit: Visit) -> Outgoing | None:
    if visit.member:
        return visit.tell("pairing.room_not_admitted", visit.button("pairing.admit_button", "/admit"))
    key, notice_now = Shelf.LIMIT.key(visit.payer, "notice"), _Noticed(event=visit.incoming.id)
    table = visit.app.table
    first = table.create(key, notice_now, expires=visit.app.now() + timedelta(days=1))
    if visit.person.blocked or not (first or table.get(key, _Noticed) == notice_now):
        return None
    visit.hold_back()
    return visit.tell("pairing.stranger")
