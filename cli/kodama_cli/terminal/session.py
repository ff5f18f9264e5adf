"""A terminal chat, apart from how it is drawn: buttons by number, the sample journal, and each bubble once."""

import tomllib
import unicodedata
from collections.abc import Iterable, Iterator
from datetime import timedelta
from pathlib import Path

from kodama.app import App
from kodama.aws.keys import Shelf
from kodama.channels.terminal import Letter
from kodama.commands import find_command, split_command
from kodama.ids import digest
from kodama.llm.config import ModelConfig
from kodama.memory import store
from kodama.memory.categories import guess_category
from kodama.memory.model import Memory
from kodama.messages.outgoing import Bubble, Button
from kodama.pages.conversation import Conversation
from kodama.people.directory import change_person, get_person, meet
from kodama.texts import LANGUAGES, Language, say
from kodama_cli.target import Target


class Session:
    def __init__(self, target: Target, account: str, language: Language) -> None:
        self._target = target
        self._own = self._conversation = Conversation(target.app, account, language)
        self._drafted: dict[str, tuple[Bubble, ...]] = {}
        self._person = get_person(target.app, self._own.place.scope)
        self.language = self._person.language if self._person else language
        self.buttons: tuple[Button, ...] = ()
        target.app.settings.check()

    def opening(self) -> Iterator[str]:
        app = self._target.app
        yield say(self.language, "terminal.welcome")
        if not ModelConfig.of(app.settings).has_chat:
            yield say(self.language, "terminal.no_model")
        scopes = self._person.scopes if self._person else ()
        if not any(app.table.query(Shelf.MEMORY.of(scope), Memory, limit=1) for scope in scopes):
            yield say(self.language, "terminal.empty")
            codes = sorted(LANGUAGES, key=lambda code: code != self.language)
            self.buttons = tuple(Button(label=say(c, f"terminal.sample_{c}"), command=f"/sample {c}") for c in codes)

    def say(self, typed: str, *, by_number: bool = False) -> Iterator[Bubble]:
        text, self.buttons = self._meant(typed, by_number), ()
        if (parts := split_command(text)) and parts[0] == "sample":
            yield Bubble(text=self._sample(parts[1]))
        else:
            yield from self._new(self._conversation.exchange(text, poll_seconds=0.02 if self._target.local else 0.25))

    def arrived(self) -> list[Bubble]:
        """Reminders, and whatever else came unasked."""
        return list(self._new(self._conversation.collect()))

    def _meant(self, typed: str, by_number: bool) -> str:
        numbered = {str(number): button.command for number, button in enumerate(self.buttons, 1)}
        if by_number and (pressed := numbered.get(unicodedata.normalize("NFKC", typed.strip()))):
            return pressed
        # Only the button holds the key to an undo.
        if (command := find_command(typed)) and command.name == "undo" and len(typed.split()) == 1:
            return next((pressed for pressed in numbered.values() if pressed.startswith("/undo ")), typed)
        return typed

    def _sample(self, choice: str) -> str:
        if choice == "off":
            self._conversation = self._own
            return say(self.language, "terminal.sample_left")
        language = next((code for code in LANGUAGES if code == choice), self.language)
        self._conversation = Conversation(self._target.app, load_sample(self._target.app, language), language)
        return say(language, "terminal.sample_loaded")

    def _new(self, letters: Iterable[Letter]) -> Iterator[Bubble]:
        for letter in letters:
            shown = self._drafted.pop(letter.event, ())
            if not letter.final:
                self._drafted[letter.event] = letter.outgoing.bubbles
            self.buttons = letter.outgoing.buttons or self.buttons
            yield from (bubble for bubble in letter.outgoing.bubbles if bubble not in shown)


def load_sample(app: App, language: Language) -> str:
    """Store a short fictional journal under a person of its own, and return that person's account."""
    person = meet(app, f"local:sample-{language}")
    change_person(app, person.id, lambda stored: stored.but(language=language))
    entries = tomllib.loads(Path(__file__).with_name("sample.toml").read_text("utf-8"))[language]
    store.add(
        app,
        (
            Memory(
                id=digest("sample", text),
                scope=person.id,
                person=person.id,
                account=person.account,
                conversation="sample",
                time=app.now() - timedelta(days=int(days_ago)),
                text=text,
                journal=True,
                category=guess_category(text, person.categories),
            )
            for days_ago, text in entries.items()
        ),
    )
    return person.account
