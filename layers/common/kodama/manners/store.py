"""A person's manners, which their linked accounts share."""

from kodama.app import App
from kodama.aws.keys import Shelf
from kodama.manners.rules import Manners
from kodama.people.model import Person


def get_manners(app: App, person: Person) -> Manners:
    """An account that has chosen nothing follows one that is linked to it. Raises NewerFormat: they may have muted."""
    chosen = (app.table.get(Shelf.MANNERS.key(scope), Manners) for scope in person.scopes)
    return next(filter(None, chosen), Manners())


def choose_manners(app: App, person: Person, **choices: object) -> Manners:
    current = get_manners(app, person)
    for scope in person.scopes:
        app.table.update(Shelf.MANNERS.key(scope), Manners, lambda stored: (stored or current).but(**choices))
    return current.but(**choices)
