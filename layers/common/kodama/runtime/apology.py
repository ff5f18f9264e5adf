"""Telling a person that their message became a dead letter.

An event's last delivery only apologises, in case it was the work itself that killed the function. If that fails too,
the hourly job finds the dead letter and queues the apology as a task. Its receipt records that the person was told.
"""

from contextlib import suppress
from dataclasses import replace

from kodama.actions import Attempt, Response
from kodama.app import App
from kodama.aws import dead_letters
from kodama.aws.dead_letters import DeadLetter
from kodama.aws.errors import ServiceDown
from kodama.chat.context import ChatContext
from kodama.conversation import receipts
from kodama.conversation.receipts import DONE, Receipt
from kodama.forgetting.tombstones import tombstone_of
from kodama.ids import person_id
from kodama.messages.channel import ChannelDown
from kodama.messages.incoming import Incoming, Kind
from kodama.messages.outgoing import Outgoing
from kodama.pieces.worker import Run
from kodama.records import NewerFormat
from kodama.runtime import photo_sets
from kodama.runtime.held_text import hold
from kodama.runtime.loading import bare_context, is_spoken_to, load_context, load_offline

_TASK = "apology"


def give_up(app: App, incoming: Incoming, attempt: Attempt) -> bool:
    """False if no dead letter is needed: the event turns out to be finished, or will come again."""
    if incoming.task == _TASK:
        return False  # The hourly job queues it again.
    receipt = None
    with suppress(ServiceDown):
        receipt = receipts.get_receipt(app, incoming)
    with suppress(ServiceDown):
        if (receipt and receipt.stage == "done") or receipts.get_waiting(app, incoming):
            return False
    if apology := _apology(incoming, receipt):
        ctx = _any_context(app, receipts.apology_for(incoming), attempt)
        if ctx.served and ctx.talk.held:
            app.queue.send(_task_for(incoming))  # Held text goes first, which takes the whole pipeline.
        elif _tell(ctx, ctx.tell(apology).outgoing):
            with suppress(ServiceDown):  # Then the hourly job apologises once more.
                receipts.put_receipt(app, ctx.incoming, DONE)
    return True


def sweep_dead_letters(run: Run) -> None:
    """Queue an apology for each whose person is not known to have had one, and discard those that need no keeping."""
    app = run.app

    def dealt_with(letter: DeadLetter) -> bool:
        if (incoming := letter.incoming) is None:
            return False
        if _needs_no_keeping(app, incoming):
            return True
        if _apology(incoming, None) and not receipts.is_done(app, receipts.apology_for(incoming)):
            app.queue.send(_task_for(incoming))
        return False

    dead_letters.discard(app.host, dealt_with, has_time=lambda: run.has_time)


def fire(ctx: ChatContext) -> Response:
    about = ctx.incoming.arguments
    failed = replace(ctx.incoming, id=about["event"], task=about["task"])
    receipt = receipts.get_receipt(ctx.app, failed)
    if receipt and (receipt.stage == "done" or (receipt.stage == "sent" and failed.task)):
        return Response()
    if failed.task == "reminder":
        return ctx.tell("chat.sorry_reminder")
    return ctx.tell("delivery.sorry_late", time=ctx.stamp(ctx.time))


def _needs_no_keeping(app: App, incoming: Incoming) -> bool:
    # A function that dies takes its whole batch back to the queue, finished events included.
    if incoming.task == _TASK or receipts.is_done(app, incoming):
        return True
    # An erasure can't see the letters that this job is looking at just then.
    erased = tombstone_of(app, person_id(incoming.account)) if incoming.account else None
    return erased is not None and incoming.time < erased.time


def _task_for(failed: Incoming) -> Incoming:
    """It holds none of their words. A hidden ticket stays, spent, so that the apology goes to the asker alone."""
    ticket = replace(failed.ticket, token="", expires=failed.time) if failed.ticket and failed.is_hidden else None
    about = {"event": failed.id, "task": failed.task}
    event = receipts.apology_for(failed).id
    return Incoming(
        event, Kind.TASK, failed.place, failed.time, failed.account, ticket=ticket, task=_TASK, arguments=about
    )


def _apology(incoming: Incoming, receipt: Receipt | None) -> str:
    sent = receipt is not None and receipt.stage == "sent"
    if incoming.task == "reminder" and not sent:
        return "chat.sorry_reminder"
    if is_spoken_to(incoming) or incoming.task == photo_sets.TASK:
        return "delivery.sorry_unsaved" if sent else "chat.sorry"
    return ""


def _tell(ctx: ChatContext, sorry: Outgoing) -> bool:
    """Whether to record it as told: nothing is kept about a stranger. It never takes an answer's place."""
    incoming, ticket = ctx.incoming, ctx.incoming.ticket
    with suppress(ChannelDown):
        if ctx.channel.send_if_unanswered(incoming, sorry):
            return ctx.served
        spent = replace(incoming, ticket=ticket and replace(ticket, expires=incoming.time))
        if ctx.served and not ctx.channel.send(spent, sorry).undelivered:
            return True
    if not ctx.served or incoming.is_hidden:
        return False
    hold(ctx, sorry.bubbles)
    return True


def _any_context(app: App, incoming: Incoming, attempt: Attempt) -> ChatContext:
    for load in (load_context, load_offline):
        with suppress(ServiceDown, NewerFormat):
            return load(app, incoming, attempt)
    return bare_context(app, incoming, attempt, None)
