"""Days of an inner life in minutes, on a copy in memory. Nothing is sent, and the real stack is only read."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta

from kodama.app import App
from kodama.aws.keys import Folder
from kodama.life import store
from kodama.life.model import Thought
from kodama.life.vault.store import Vault
from kodama.memory import store as memories
from kodama.people.directory import save_person
from kodama.people.model import Person, Privacy
from kodama.personas.library import EDITS_PREFIX
from kodama.texts import Problem
from kodama_cli.local.clock import FakeClock
from kodama_cli.local.stack import LocalStack

_MEMORIES = 200
_LOG_LINES = 30


@contextmanager
def throwaway_copy(app: App, person: Person, character: str, settings: Mapping[str, str]) -> Iterator[LocalStack]:
    """The personas, and this person's latest memories and notes, with the character's research switched on."""
    environ = {name: value for name, value in settings.items() if "LINE_" not in name and "DISCORD_" not in name}
    with LocalStack(None, environ, clock=FakeClock(app.now())) as stack:
        for prefix in (EDITS_PREFIX, Folder.VAULTS.path(person.id, character, "")):
            for entry in app.bucket.listing(prefix):
                if stored := app.bucket.get(entry.path):
                    stack.app.bucket.put(entry.path, stored.body)
        save_person(stack.app, person, lambda copy: copy.but(paired=True, linked=(), privacy=Privacy.FULL))
        memories.add(stack.app, memories.everything(app, person.id)[-_MEMORIES:])
        store.switch(stack.app, person.id, character, on=True)
        Vault(stack.app, person.id, character).refresh()
        yield stack


def live(stack: LocalStack, person: Person, character: str, *, hours: int) -> Iterator[Thought]:
    """Each line of the log as it is written. Raises Problem if the first day brings none."""
    for hour in range(1, hours + 1):
        started = stack.clock.now()
        stack.invoke("research", {"job": "hourly"})
        log = store.read_log(stack.app, person.id, character, limit=_LOG_LINES)
        if hour == 24 and not log:
            raise Problem("life.simulation_idle")
        yield from (line for line in log if line.time >= started)
        stack.clock.sleep((started + timedelta(hours=1) - stack.clock.now()).total_seconds())
