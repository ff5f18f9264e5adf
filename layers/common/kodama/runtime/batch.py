"""The reply function: one batch from the queue, each conversation on a thread of its own."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

from kodama.actions import Attempt
from kodama.app import App
from kodama.log import log_failure, logger
from kodama.messages.incoming import ANSWER_LATER, Incoming
from kodama.runtime import bursts, pipeline
from kodama.runtime.visibility import Visibility

_ENOUGH_TO_START = timedelta(seconds=25)


@dataclass(frozen=True)
class Delivered:
    id: str
    handle: str
    body: str
    receives: int


def handle_batch(app: App, event: Mapping[str, Any], context: Any) -> dict[str, list[dict[str, str]]]:
    deadline = app.now() + timedelta(milliseconds=context.get_remaining_time_in_millis())
    groups: dict[str, list[Delivered]] = defaultdict(list)
    for record in event["Records"]:
        about = record["attributes"]
        message = Delivered(
            record["messageId"], record["receiptHandle"], record["body"], int(about["ApproximateReceiveCount"])
        )
        groups[about["MessageGroupId"]].append(message)
    # Powertools' FIFO processor takes groups in turn, so one slow model call would outlast another's reply token.
    attempt = Attempt(deadline, alone=len(groups) == 1)
    working = [app.start(_Group(app, messages, attempt).handle) for messages in groups.values()]
    return {"batchItemFailures": [{"itemIdentifier": message.id} for group in working for message in group.result()]}


class _Group:
    """One conversation's messages in a batch."""

    def __init__(self, app: App, messages: list[Delivered], attempt: Attempt) -> None:
        self._app, self._messages, self._attempt = app, messages, attempt
        self._last_delivery = int(app.host.environ["KODAMA_MAX_RECEIVES"])
        self._burst: list[Incoming] = []
        """The messages just before the current one that are waiting for its answer."""

    def handle(self) -> list[Delivered]:
        """Returns the messages that must come back, which keeps their order."""
        given_up: list[Delivered] = []
        for position, message in enumerate(self._messages):
            has_time = self._attempt.deadline - self._app.now() >= _ENOUGH_TO_START
            tries_left = self._last_delivery - 1 - message.receives
            # A burst comes back whole, so that the next try carries its text too. The apology needs none.
            unfinished = self._messages[position - (len(self._burst) if tries_left > 0 else 0) :]
            if tries_left < 0:
                # SQS counts a receive against every message in a batch, so one that only stood behind a failing one
                # reaches its last delivery untried.
                handled = position and has_time and self._try(position, tries_left=0)
                if not handled and self._give_up(message):
                    given_up += self._back_in([message], seconds=0)
            elif position and not has_time:
                return given_up + self._back_in(unfinished, seconds=0)
            elif not self._try(position, tries_left):
                return given_up + self._back_in(unfinished, seconds=2 * message.receives)
        return given_up

    def _try(self, position: int, tries_left: int) -> bool:
        app, message, started = self._app, self._messages[position], self._app.now()
        burst, self._burst = self._burst, []
        try:
            incoming = Incoming.from_json(message.body)
            covered_by = self._covering(incoming, position)
            event = incoming.carrying(burst)
            if covered_by and bursts.is_still_to_answer(app, covered_by):
                event = replace(event, arguments={**event.arguments, **ANSWER_LATER})
            attempt = replace(self._attempt, tries_left=tries_left)
            visibility = self._visibility(self._messages)
            spoke = pipeline.handle(app, event, attempt, visibility, repeated=message.receives > 1)
        except Exception as error:
            log_failure("not handled", error, queued=message.id, receives=message.receives)
            return False
        if covered_by and not spoke:
            self._burst = [*burst, incoming]
        took = round((app.now() - started).total_seconds() * 1000)
        logger.info("handled", extra={"event": incoming.id, "kind": incoming.task or incoming.kind, "ms": took})
        return True

    def _covering(self, incoming: Incoming, position: int) -> Incoming | None:
        """The next message, if its answer can cover this one too."""
        with suppress(IndexError, ValueError, KeyError, TypeError):
            following = Incoming.from_json(self._messages[position + 1].body)
            return following if bursts.is_burst(incoming, following) else None
        return None

    def _give_up(self, message: Delivered) -> bool:
        from kodama.runtime.apology import give_up  # Imported late: it is seldom needed.

        try:
            return give_up(self._app, Incoming.from_json(message.body), self._attempt)
        except Exception as error:
            log_failure("no apology", error, queued=message.id)
            return True

    def _back_in(self, messages: list[Delivered], *, seconds: int) -> list[Delivered]:
        self._visibility(messages).hide_for(timedelta(seconds=seconds))
        return messages

    def _visibility(self, messages: list[Delivered]) -> Visibility:
        return Visibility(self._app, [message.handle for message in messages], self._attempt.deadline)
