"""One person's conversation on the terminal channel, through the real queue and reply function."""

import time
from collections.abc import Iterator
from datetime import timedelta
from uuid import uuid4

from kodama.app import App
from kodama.channels.terminal import Letter, collect, drop_drafts, note_asked
from kodama.commands import split_command
from kodama.conversation.talk import Talk, get_talk
from kodama.conversation.transcript import without_its_code
from kodama.llm.config import ModelConfig
from kodama.messages.incoming import FROM_A_PAGE, SIGNED_IN, Incoming, Kind, Place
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

    def send_from_a_page(self, text: str, *, signed_in: bool) -> str:
        """The same, and any page can show the message until its answer comes."""
        incoming = self.incoming(text, f"{SIGNED_IN if signed_in else FROM_A_PAGE}{uuid4().hex[:20]}")
        cast = self.talk().cast
        typing = cast[0] if len(cast) == 1 and not split_command(text) else ""
        note_asked(self._app, incoming, without_its_code(incoming.text), typing)
        try:
            self._app.queue.send(incoming)
        except Exception:
            drop_drafts(self._app, incoming)
            raise
        return incoming.id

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
        """The letters that have arrived. A page's answers are left alone, and another terminal's unless stale."""
        stale = self._app.now() - _LEFT_BEHIND

        def is_ours(letter: Letter) -> bool:
            if letter.event.startswith(_TYPED):
                return letter.time < stale or letter.event.startswith(self._own)
            return not letter.event.startswith(FROM_A_PAGE)

        return collect(self._app, self.place, is_ours)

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

    def talk(self) -> Talk:
        return get_talk(self._app, self.place)
