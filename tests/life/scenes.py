"""A person with a companion, for the tests of its inner life."""

from contextlib import nullcontext
from datetime import timedelta

from kodama.aws.keys import Folder
from kodama.life.vault.store import Vault
from kodama.memory.model import Memory
from tests.fixtures.inspecting import Inside


def acting(*actions, reply="All right."):
    return {"reply": reply, "actions": [dict(zip(("do", "what", "text"), action, strict=False)) for action in actions]}


class Friends:
    def __init__(self, platform, character="nimbo", name="Akiko"):
        self.stack, self.app, self.character = platform.stack, platform.stack.app, character
        self.inside = Inside(self.app)
        self.user = platform.person(name)
        self.scope, self.say = self.user.scope, self.user.say
        self.choose(language="en", language_chosen=True)
        self.inside.choose(self.user.place, cast=(character,))
        self.vault = Vault(self.app, self.scope, character)

    def choose(self, **choices):
        self.inside.change_person(self.scope, **choices)

    def plant(self, path, text):
        self.inside.begin_life(self.scope, self.character)
        self.vault.write(path, text.encode(), etag=None)
        self.vault.refresh()

    def take_in(self, text):
        """As an import does, with the journal shared."""
        self.choose(journal_shared=True)
        memory = Memory(id="m", scope=self.scope, time=self.app.now(), text=text, person=self.scope, journal=True)
        self.inside.add_memories([memory.but(import_id="i")])

    def tick(self, hours=1):
        self.stack.clock.advance(timedelta(hours=hours))
        self.stack.invoke("research", {"job": "hourly"})
        self.stack.drain(jobs=False)

    @property
    def life(self):
        return self.inside.life(self.scope, self.character)

    @property
    def log(self):
        return self.inside.life_log(self.scope, self.character, limit=100)

    @property
    def paths(self):
        return [card.path for card in self.vault.cards()]

    def note(self, path):
        return self.vault.read(path)[0]

    def every_version(self):
        """The names and text of all that the bucket holds of the vault."""
        bucket = self.app.bucket
        versions = bucket.versions(Folder.VAULTS.path(self.scope))
        return "\n".join(f"{v.path}\n{bucket.get(v.path, version=v.version).body.decode()}" for v in versions)

    def watch(self):
        calls = []
        self.stack.watchers.append(lambda call: nullcontext(calls.append(call)))
        return calls
