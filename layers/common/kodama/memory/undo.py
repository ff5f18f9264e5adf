"""A short undo that keeps nothing readable: the old memory is encrypted with a key that only its person is given."""

import hashlib
import secrets
from base64 import b32encode, b64decode, b64encode
from datetime import timedelta

from nacl.secret import SecretBox

from kodama.app import App
from kodama.aws.keys import Key, Shelf
from kodama.ids import digest
from kodama.memory.model import Memory
from kodama.records import FORMAT, Record, upgrade

MINUTES = 10


class Sealed(Record):
    box: str
    format: int = 1
    """The format of the encrypted memory, which can be upgraded only after decryption."""


def seal(app: App, scope: str, memory: Memory) -> str:
    """Returns the key."""
    key = b32encode(secrets.token_bytes(10)).decode().lower()
    box = b64encode(_box(key).encrypt(memory.model_dump_json().encode())).decode()
    app.table.put(
        _table_key(scope, key), Sealed(box=box, format=FORMAT), expires=app.now() + timedelta(minutes=MINUTES)
    )
    return key


def unseal(app: App, scope: str, key: str) -> Memory | None:
    if not (sealed := app.table.get(_table_key(scope, key), Sealed)):
        return None
    return Memory.model_validate_json(upgrade(Shelf.MEMORY, _box(key).decrypt(b64decode(sealed.box)), sealed.format))


def discard(app: App, scope: str, key: str) -> None:
    app.table.delete(_table_key(scope, key))


def _box(key: str) -> SecretBox:
    return SecretBox(hashlib.sha256(key.encode()).digest())


def _table_key(scope: str, key: str) -> Key:
    return Shelf.UNDO.key(scope, digest("undo", key))
