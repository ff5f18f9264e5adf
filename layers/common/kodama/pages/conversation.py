"""One person's conversation on the terminal channel, through the real queue and reply function."""

import time
from collections.abc import Iterator
from datetime import timedelta
from uuid import uuid4

from kodama.app import App
from kodama.channels.terminal import Letter, collect
from kodama.conversation.talk import Talk, get_talk
from kodama.conversation.turns import Turn, recent_turns
from kodama.llm.config import ModelConfig
from kodama.messages.incoming import Incoming, Kind, Place
from kodama.texts import Language, Problem

LONGEST = 20_000
_TYPED = "typed-"
_LEFT_BEHIND = timedelta(seconds=10)
_PATIENCE_SECONDS = 120


class Conversation:
    def __init__(self, app: App, account: str, language: Language) -> None:
        self.account = account
        self.place = Place("terminal", account, private=True)
        self._app = app
        self._language = language
        self._own = f"{_TYPED}{uuid4().hex[:8]}-"

    def send(self, text: str) -> str:
        """Put a message on the queue, and return its event id."""
        event = f"{self._own}{uuid4().hex[:16]}"
        self._app.queue.send(self.incoming(text, event))
        return event

    def incoming(self, text: str, event: str) -> Incoming:
        if len(text) > LONGEST:
            raise Problem("terminal.too_long", size=len(text), most=LONGEST)
        kind, _, name = self.account.partition(":")
        return Incoming(
            event,
            Kind.MESSAGE,
            self.place,
            self._app.now(),
            account=self.account,
            text=text.encode(errors="replace").decode().strip(),
            name=name if kind == "local" and name != "me" else "",
            locale=self._language,
        )

    def collect(self) -> list[Letter]:
        """The letters that have arrived. Another window's answers are left alone unless they are stale."""
        stale = self._app.now() - _LEFT_BEHIND
        return collect(
            self._app,
            self.place,
            lambda letter: (
                letter.time < stale or not letter.event.startswith(_TYPED) or letter.event.startswith(self._own)
            ),
        )

    def exchange(self, text: str, *, poll_seconds: float = 0.02) -> Iterator[Letter]:
        """Send a message and yield what arrives, up to its answer. The stack must be working meanwhile."""
        event = self.send(text)
        give_up = time.monotonic() + _PATIENCE_SECONDS + 4 * ModelConfig.of(self._app.settings).timeout
        while time.monotonic() < give_up:
            letters = self.collect()
            yield from letters
            # The last attempt's apology has the event's id and a suffix.
            if any(letter.final and letter.event.startswith(event) for letter in letters):
                return
            time.sleep(poll_seconds)
        raise Problem("terminal.no_answer")

    def history(self, limit: int = 30) -> tuple[Turn, ...]:
        return recent_turns(self._app, self.place.scope, self.place.conversation, limit=limit)

    def talk(self) -> Talk:
        return get_talk(self._app, self.place)
