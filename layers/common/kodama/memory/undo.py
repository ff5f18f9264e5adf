"""A short undo that keeps nothing readable: the old memory is encrypted with a key that only its person is given."""

import hashlib
import secrets
from base64 import b32encode, b64decode, b64encode
from collections.abc import Iterable
from datetime import timedelta
from typing import TYPE_CHECKING

from kodama.app import App
from kodama.aws.keys import Key, Shelf
from kodama.aws.table import R
from kodama.ids import digest
from kodama.memory.model import Memory
from kodama.records import FORMAT, Record, upgrade

if TYPE_CHECKING:
    from nacl.secret import SecretBox

MINUTES = 10


class Sealed(Record):
    box: str
    reminders: tuple[str, ...] = ()
    """Those that the memory asked for, each encrypted."""
    format: int = 1
    """The format of the encrypted memory, which can be upgraded only after decryption."""


def seal(app: App, scope: str, memory: Memory, reminders: Iterable[Record] = ()) -> str:
    """Returns the key."""
    key = b32encode(secrets.token_bytes(10)).decode().lower()
    box, *others = (b64encode(_box(key).encrypt(it.model_dump_json().encode())).decode() for it in (memory, *reminders))
    sealed = Sealed(box=box, reminders=tuple(others), format=FORMAT)
    app.table.put(_table_key(scope, key), sealed, expires=app.now() + timedelta(minutes=MINUTES))
    return key


def unseal(app: App, scope: str, key: str) -> Memory | None:
    sealed = app.table.get(_table_key(scope, key), Sealed)
    return _opened(sealed.box, key, sealed, Shelf.MEMORY, Memory) if sealed else None


def unseal_reminders(app: App, scope: str, key: str, kind: type[R]) -> list[R]:
    sealed = app.table.get(_table_key(scope, key), Sealed)
    return [_opened(box, key, sealed, Shelf.REMINDER, kind) for box in sealed.reminders] if sealed else []


def discard(app: App, scope: str, key: str) -> None:
    app.table.delete(_table_key(scope, key))


def _opened(box: str, key: str, sealed: Sealed, shelf: Shelf, kind: type[R]) -> R:
    return kind.model_validate_json(upgrade(shelf, _box(key).decrypt(b64decode(box)), sealed.format))


def _box(key: str) -> "SecretBox":
    from nacl.secret import SecretBox  # Imported late: a plain reply seals nothing.

    return SecretBox(hashlib.sha256(key.encode()).digest())


def _table_key(scope: str, key: str) -> Key:
    return Shelf.UNDO.key(scope, digest("undo", key))
