"""An export that is waiting to be downloaded can't be edited, so it goes when it may hold forgotten words."""

from collections.abc import Sequence

from kodama.app import App
from kodama.aws.keys import Folder
from kodama.inventory.owners import realms_in
from kodama.people.directory import get_person
from kodama.records import NewerFormat


def discard_exports(app: App, owners: Sequence[str]) -> None:
    """A person's export also holds what they said in rooms, on any of their accounts. Few are kept at any time."""
    for exporter in {listed.path.split("/")[1] for listed in app.bucket.versions(f"{Folder.EXPORTS}/")}:
        if exporter in owners or _exports_any(app, exporter, owners):
            app.bucket.purge(Folder.EXPORTS.path(exporter))


def _exports_any(app: App, exporter: str, owners: Sequence[str]) -> bool:
    try:
        person = get_person(app, exporter)
        accounts = filter(None, (get_person(app, scope) for scope in person.scopes)) if person else ()
        rooms = [room for account in accounts for room in account.rooms]
    except NewerFormat:
        return True
    return not set(owners).isdisjoint(realms_in(app, rooms))
