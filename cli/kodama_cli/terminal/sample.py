"""A short fictional journal to try recall on. It belongs to a person of its own, never to the real one."""

import tomllib
from datetime import timedelta
from pathlib import Path

from kodama.app import App
from kodama.ids import digest
from kodama.memory import store
from kodama.memory.categories import guess_category
from kodama.memory.model import Memory
from kodama.people.directory import change_person, meet
from kodama.texts import Language


def load_sample(app: App, language: Language) -> str:
    """Returns the fictional person's account."""
    person = meet(app, f"local:sample-{language}")
    change_person(app, person.id, lambda stored: stored.but(language=language))
    entries = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))[language]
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
