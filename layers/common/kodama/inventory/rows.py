"""The table's items and the bucket's objects as plain data, whatever their kind. An export is made of these."""

import json
import secrets
from base64 import b64decode, b64encode
from dataclasses import dataclass, field
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field

from kodama.aws.items import Item, counts_of, format_of, is_newer, key_of
from kodama.aws.keys import Folder, Key, Roster, Shelf
from kodama.records import FORMAT, upgrade


def text_of(item: Item) -> str:
    """Every attribute of an item that can't be parsed, for finding an id or a text in it."""
    return " ".join(str(value) for attribute in item.values() for value in attribute.values())


class _Line(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    format: int = Field(ge=1, default_factory=lambda: FORMAT)


class Row(_Line):
    """An item on a shelf or a roster. It has either `data` or, if it is a counter, `counts`."""

    shelf: Shelf | None = None
    roster: Roster | None = None
    owner: str
    name: str
    data: dict[str, Any] = Field(default_factory=dict)
    counts: dict[str, int] | None = None
    expires: int | None = None

    @classmethod
    def of(cls, item: Item) -> Self:
        """An item of a newer format keeps that format, and its data is just its raw text under "unread"."""
        key = key_of(item)
        kind, _, rest = key.partition.partition("#")
        owner, _, name = key.name.partition("#")
        address: dict[str, Any] = (
            {"roster": rest, "owner": owner, "name": name}
            if kind == "roster"
            else {"shelf": kind, "owner": rest, "name": key.name}
        )
        address["expires"] = int(item["expires"]["N"]) if "expires" in item else None
        if is_newer(item):
            return cls(**address, format=format_of(item), data={"unread": text_of(item)})
        if "data" not in item:
            return cls(**address, counts=counts_of(item))
        return cls(**address, data=json.loads(upgrade(kind, item["data"]["S"], format_of(item))))

    @property
    def is_readable(self) -> bool:
        return self.format <= FORMAT

    def upgraded(self) -> Self:
        data = json.loads(upgrade(self.shelf or "", self.json_data, self.format))
        return self.model_copy(update={"format": FORMAT, "data": data})

    @property
    def key(self) -> Key:
        if where := self.shelf or self.roster:
            return where.key(self.owner, self.name)
        raise ValueError("a row is on a shelf or a roster")

    @property
    def json_data(self) -> str:
        return json.dumps(self.data, ensure_ascii=False, separators=(",", ":"))

    def to_item(self) -> Item:
        numbers = {**(self.counts or {}), "v": self.format, **({"expires": self.expires} if self.expires else {})}
        strings = {"pk": self.key.partition, "sk": self.key.name}
        if self.counts is None:
            strings |= {"rev": secrets.token_hex(6), "data": self.json_data}
        return {name: {"N": str(n)} for name, n in numbers.items()} | {name: {"S": s} for name, s in strings.items()}

    def is_about(self, person: str) -> bool:
        """Whether an item that belongs to a room, a server or the stack is this person's."""
        if not self.is_readable:
            return self.shelf is not Shelf.ROOM and person in self.data["unread"]
        return person in self.name.split("#") or self.data.get("person") == person


class File(_Line):
    """An object. Its content is in `text` if it is UTF-8, and otherwise in `base64`."""

    folder: Folder
    owner: str
    name: str
    text: str | None = None
    base64: str | None = None

    @classmethod
    def of(cls, path: str, body: bytes) -> Self:
        folder, owner, name = path.split("/", 2)
        try:
            return cls(folder=Folder(folder), owner=owner, name=name, text=body.decode())
        except UnicodeDecodeError:
            return cls(folder=Folder(folder), owner=owner, name=name, base64=b64encode(body).decode())

    @property
    def path(self) -> str:
        return self.folder.path(self.owner, self.name)

    @property
    def body(self) -> bytes:
        return b64decode(self.base64 or "", validate=True) if self.text is None else self.text.encode()


@dataclass(frozen=True)
class Archive:
    rows: list[Row] = field(default_factory=list)
    files: list[File] = field(default_factory=list)
    account: str = ""
    """The account that was exported; empty for a whole stack."""

    def on(self, shelf: Shelf) -> list[Row]:
        return [row for row in self.rows if row.shelf is shelf]
