"""A reminder that is waiting for the answer to a question. A person has one at a time in each place."""

from datetime import timedelta

from kodama.aws.keys import Key, Shelf
from kodama.chat.context import Visit
from kodama.records import Derived
from kodama.when.grammar.fields import Fields

_KEPT_FOR = timedelta(hours=20)


class Draft(Derived):
    id: str
    """The id of the reminder that it becomes, or changes."""
    fields: Fields
    words: str
    letter: bool = False
    changing: bool = False
    question: str = ""
    bound: str = ""


def get_draft(visit: Visit, draft: str) -> Draft | None:
    found = visit.app.table.get(_key(visit), Draft)
    return found if found and found.id == draft else None


def keep_draft(visit: Visit, draft: Draft) -> None:
    visit.app.table.put(_key(visit), draft, expires=visit.app.now() + _KEPT_FOR)


def drop_draft(visit: Visit) -> None:
    visit.app.table.delete(_key(visit))


def _key(visit: Visit) -> Key:
    return Shelf.REMINDER.key(visit.scope, "draft", visit.person.id)
