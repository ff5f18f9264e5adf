"""Where each command, request, task and after-send step lives.

A feature is imported on first use, to keep cold starts short.
"""

from collections.abc import Callable
from typing import Any

from kodama.actions import Action, AfterSend, Response
from kodama.chat.context import ChatContext
from kodama.commands import Command
from kodama.conversation.receipts import Step
from kodama.requests.table import Asked


def command(command: Command) -> Callable[[ChatContext, str], Response]:  # noqa: C901
    match command.feature:
        case "access":
            from kodama.features.access.commands import HANDLERS
        case "account":
            from kodama.features.account.commands import HANDLERS
        case "archive":
            from kodama.features.archive.commands import HANDLERS
        case "catch_up":
            from kodama.features.catch_up.commands import HANDLERS
        case "characters":
            from kodama.features.characters.commands import HANDLERS
        case "follow_ups":
            from kodama.features.follow_ups.commands import HANDLERS
        case "imports":
            from kodama.features.imports.commands import HANDLERS
        case "joining":
            from kodama.features.joining.commands import HANDLERS
        case "journal":
            from kodama.features.journal.commands import HANDLERS
        case "listening":
            from kodama.features.listening.commands import HANDLERS
        case "memories":
            from kodama.features.memories.commands import HANDLERS
        case "mission":
            from kodama.features.mission.commands import HANDLERS
        case "past_self":
            from kodama.features.past_self.commands import HANDLERS
        case "photos":
            from kodama.features.photos.commands import HANDLERS
        case "quiet":
            from kodama.features.quiet.commands import HANDLERS
        case "reminders":
            from kodama.features.reminders.commands import HANDLERS
        case "research":
            from kodama.features.research.commands import HANDLERS
        case "rituals":
            from kodama.features.rituals.commands import HANDLERS
        case "voice":
            from kodama.features.voice.commands import HANDLERS
        case "web":
            from kodama.features.web.commands import HANDLERS
    return HANDLERS[command.name]


def request(asked: Asked) -> Callable[[ChatContext, Asked], Response]:  # noqa: C901
    match asked.command.feature:
        case "access":
            from kodama.features.access.requests import REQUESTS
        case "account":
            from kodama.features.account.requests import REQUESTS
        case "archive":
            from kodama.features.archive.requests import REQUESTS
        case "catch_up":
            from kodama.features.catch_up.requests import REQUESTS
        case "characters":
            from kodama.features.characters.requests import REQUESTS
        case "follow_ups":
            from kodama.features.follow_ups.requests import REQUESTS
        case "imports":
            from kodama.features.imports.requests import REQUESTS
        case "joining":
            from kodama.features.joining.requests import REQUESTS
        case "journal":
            from kodama.features.journal.requests import REQUESTS
        case "listening":
            from kodama.features.listening.requests import REQUESTS
        case "memories":
            from kodama.features.memories.requests import REQUESTS
        case "mission":
            from kodama.features.mission.requests import REQUESTS
        case "past_self":
            from kodama.features.past_self.requests import REQUESTS
        case "photos":
            from kodama.features.photos.requests import REQUESTS
        case "quiet":
            from kodama.features.quiet.requests import REQUESTS
        case "reminders":
            from kodama.features.reminders.requests import REQUESTS
        case "research":
            from kodama.features.research.requests import REQUESTS
        case "rituals":
            from kodama.features.rituals.requests import REQUESTS
        case "voice":
            from kodama.features.voice.requests import REQUESTS
        case "web":
            from kodama.features.web.requests import REQUESTS
    return REQUESTS[asked.do]


def action(name: str) -> Action[Any, ..., Any]:  # noqa: C901
    """One that an undo can name."""
    match name.partition(".")[0]:
        case "account":
            from kodama.features.account.requests import UNDOES
        case "characters" | "profile":
            from kodama.features.characters.requests import UNDOES
        case "follow_ups":
            from kodama.features.follow_ups.requests import UNDOES
        case "journal":
            from kodama.features.journal.requests import UNDOES
        case "memories":
            from kodama.features.memories.requests import UNDOES
        case "mission":
            from kodama.features.mission.requests import UNDOES
        case "photos":
            from kodama.features.photos.requests import UNDOES
        case "quiet":
            from kodama.features.quiet.requests import UNDOES
        case "reminders":
            from kodama.features.reminders.requests import UNDOES
        case "research":
            from kodama.features.research.requests import UNDOES
        case "rituals":
            from kodama.features.rituals.requests import UNDOES
        case "voice":
            from kodama.features.voice.requests import UNDOES
    return next(it for it in UNDOES if it.name == name)


def task(name: str) -> Callable[[ChatContext], Response]:  # noqa: C901
    """Work of our own that comes by the queue. Its arguments are in `incoming.arguments`."""
    match name:
        case "reminder":
            from kodama.features.reminders.tasks import fire
        case "ritual":
            from kodama.features.rituals.tasks import fire
        case "follow_up":
            from kodama.features.follow_ups.tasks import fire
        case "join":
            from kodama.features.joining.tasks import fire
        case "finding":
            from kodama.features.research.tasks import fire
        case "errand":
            from kodama.features.research.errands.tasks import fire
        case "listen":
            from kodama.features.listening.tasks import fire
        case "banter":
            from kodama.features.listening.banter import fire
        case "health":
            from kodama.features.health.tasks import fire
        case "import":
            from kodama.features.imports.tasks import fire
        case "export":
            from kodama.features.archive.tasks import fire
        case "apology":
            from kodama.runtime.apology import fire
        case _:
            raise LookupError(name)
    return fire


def after_send(step: Step) -> AfterSend[Any, ...]:  # noqa: C901
    found: AfterSend[Any, ...]
    match step:
        case Step.BEGIN_GENTLENESS:
            from kodama.chat.screening import begin_gentleness as found
        case Step.COUNT_REFUSAL:
            from kodama.chat.screening import count_refusal as found
        case Step.NOTE_FLOOR:
            from kodama.chat.attention import note_floor as found
        case Step.OPEN_FOLLOW_UPS:
            from kodama.chat.noticing import open_follow_ups as found
        case Step.CLOSE_FOLLOW_UPS:
            from kodama.chat.noticing import close_follow_ups as found
        case Step.PUT_OFF_FOLLOW_UP:
            from kodama.chat.noticing import put_off_follow_up as found
        case Step.DROP_REQUESTS:
            from kodama.chat.offers import drop_settled as found
        case Step.STORE_TOOL_WRITES:
            from kodama.chat.tools.writes import store_tool_writes as found
        case Step.FINISH_ERASING:
            from kodama.features.archive.actions import finish_erasing as found
        case Step.NOTE_OWNER_TOLD:
            from kodama.features.health.tasks import note_owner_told as found
        case Step.CONTINUE_BANTER:
            from kodama.features.listening.banter import continue_banter as found
        case Step.END_BANTER:
            from kodama.features.listening.banter import end_banter as found
        case Step.STOP_LISTENING:
            from kodama.features.listening.tasks import stop_listening as found
        case Step.DISCARD_UNDO:
            from kodama.features.memories.actions import discard_undo as found
        case Step.DROP_DRAFT:
            from kodama.features.reminders.questions import drop_draft as found
        case Step.NOTE_DELIVERY:
            from kodama.features.reminders.tasks import note_delivery as found
        case Step.CLOSE_ERRAND:
            from kodama.features.research.errands.actions import close_errand as found
        case Step.LOG_FINDING_TOLD:
            from kodama.features.research.tasks import log_finding_told as found
        case Step.CLOSE_PROPOSAL:
            from kodama.features.rituals.actions import close_proposal as found
        case Step.ADVANCE_RITUAL:
            from kodama.features.rituals.tasks import advance_ritual as found
        case Step.NOTE_VOICE_OFFERED:
            from kodama.features.voice.actions import note_voice_offered as found
        case Step.KEEP_PHOTO:
            from kodama.features.photos.keeping import keep_photo as found
        case Step.NOTE_PHOTOS_OFFERED:
            from kodama.features.photos.keeping import note_offered as found
        case Step.END_PHOTOS_WAIT:
            from kodama.runtime.photo_sets import end_wait as found
    return found
