"""Mission files in S3, with a dated copy of each version for `/past`."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime

from kodama.app import App
from kodama.aws.bucket import Stored
from kodama.aws.keys import Folder
from kodama.decoding import TYPED, decode
from kodama.memory.mission import Mission, parse_mission
from kodama.texts import Problem

_NAMES = ("mission.yaml", "mission.json")
_STAMP = "%Y%m%dT%H%M%S%fZ"


@dataclass(frozen=True)
class Copy:
    id: str
    saved: datetime
    path: str


def path_of(scope: str) -> str:
    return Folder.MISSIONS.path(scope, _NAMES[0])


def read_mission(app: App, scopes: Sequence[str]) -> Mission:
    """The newest file among linked accounts. Raises Problem if someone has broken it by hand."""
    name, data = current_file(app, scopes)
    return parse_file(data, name)


def current_file(app: App, scopes: Sequence[str]) -> tuple[str, bytes]:
    """Its name and content, which is empty if there is none."""
    newest = max(_files(app, scopes), key=lambda file: file[1].modified, default=None)
    return (newest[0], newest[1].body) if newest else (_NAMES[0], b"")


def history(app: App, scopes: Sequence[str]) -> list[Copy]:
    """Newest first. Linked accounts each hold a copy of the same save, and it is listed once."""
    copies = {}
    for scope in scopes:
        for entry in app.bucket.listing(Folder.MISSIONS.path(scope, "history", "")):
            stamp = entry.path.rpartition("/")[2].removesuffix(".yaml")
            with suppress(ValueError):
                copies[stamp] = Copy(stamp, datetime.strptime(stamp, _STAMP).replace(tzinfo=UTC), entry.path)
    return sorted(copies.values(), key=lambda copy: copy.saved, reverse=True)


def read_copy(app: App, copy: Copy) -> Mission:
    if not (stored := app.bucket.get(copy.path)):
        raise Problem("mission.no_version")
    return parse_file(stored.body, _NAMES[0])


def mission_before(app: App, scopes: Sequence[str], moment: datetime) -> Mission:
    """The last version of the mission that was saved before `moment`."""
    versions = [
        (entry.path.rpartition("/")[2].removesuffix(".yaml"), entry.path)
        for scope in scopes
        for entry in app.bucket.listing(Folder.MISSIONS.path(scope, "history", ""))
    ]
    # A file that was put in the bucket by hand has no dated copy, only its own date.
    if not versions and all(stored.modified < moment for _, stored in _files(app, scopes)):
        return read_mission(app, scopes)
    earlier = [version for version in versions if version[0] < moment.astimezone(UTC).strftime(_STAMP)]
    stored = app.bucket.get(max(earlier)[1]) if earlier else None
    return parse_mission(stored.body.decode(), _NAMES[0]) if stored else Mission()


def save_mission(app: App, scopes: Sequence[str], mission: Mission) -> None:
    text = mission.to_yaml()
    parse_mission(text, _NAMES[0])
    for scope in scopes:
        app.bucket.put(
            Folder.MISSIONS.path(scope, "history", f"{app.now().astimezone(UTC):{_STAMP}}.yaml"), text.encode()
        )
        app.bucket.put(path_of(scope), text.encode(), content_type="application/yaml")


def forget_history(app: App, scopes: Sequence[str], current: Mission) -> None:
    save_mission(app, scopes, current)
    for scope in scopes:
        app.bucket.purge(Folder.MISSIONS.path(scope, "history", ""))
        app.bucket.purge(Folder.MISSIONS.path(scope, _NAMES[1]))
        app.bucket.purge(path_of(scope), keep_current=True)
    save_mission(app, scopes, current)


def parse_file(data: bytes, file: str) -> Mission:
    return parse_mission(text_of(data, file), file)


def text_of(data: bytes, file: str, *, errors: str = "strict") -> str:
    try:
        # A mission can be a few symbols, so Shift_JIS needs no kana here.
        return decode(data, TYPED | {"cp932": ""}, errors=errors)
    except UnicodeDecodeError:
        raise Problem("mission.not_text", file=file) from None


def _files(app: App, scopes: Sequence[str]) -> list[tuple[str, Stored]]:
    asked = [
        (name, app.start(app.bucket.get, Folder.MISSIONS.path(scope, name))) for scope in scopes for name in _NAMES
    ]
    return [(name, stored) for name, answer in asked if (stored := answer.result())]
