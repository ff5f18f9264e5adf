"""Giving one person's export to another account, as when a journal begun in the terminal moves to LINE."""

from typing import Any

from pydantic import TypeAdapter

from kodama.aws.keys import Folder
from kodama.ids import person_id
from kodama.inventory.rows import Archive
from kodama.messages.incoming import Place
from kodama.people.model import Person

# What people and models wrote is never rewritten, even where it happens to spell an id.
_WRITTEN = {"text", "words", "profile", "topic", "name", "speaker", "source_id"}


def reassign(archive: Archive, source: Person, account: str) -> Archive:
    target = source.but(id=person_id(account), account=account)
    home = TypeAdapter(Place).dump_python(target.home)
    names = {
        source.id: target.id,
        f"terminal:{source.account}": f"terminal:{account}",
        source.home.conversation: target.home.conversation,
    }

    def renamed(value: Any, field: str = "") -> Any:
        if isinstance(value, list):
            return [renamed(part, field) for part in value]
        if isinstance(value, dict):
            if field == "place" and Place(**value).scope == source.id:
                return home
            return {names.get(name, name): renamed(part, name) for name, part in value.items()}
        if field == "account":
            return account if value == source.account else value
        return names.get(value, value) if isinstance(value, str) and field not in _WRITTEN else value

    rows = [
        row.model_copy(
            update={
                "owner": renamed(row.owner),
                "name": "#".join(renamed(row.name.split("#"))),
                "data": renamed(row.data),
            }
        )
        for row in archive.rows
    ]
    # A vault's catalogue names its scope, and is made again from the notes.
    carried = (file for file in archive.files if file.folder is not Folder.VAULTS or file.name.endswith(".md"))
    files = [file.model_copy(update={"owner": renamed(file.owner)}) for file in carried]
    return Archive(list({row.key: row for row in rows}.values()), files, account)
