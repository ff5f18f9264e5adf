"""Mission files in S3, with a dated copy of each version for `/past`."""

from collections.abc import Sequence
from datetime import UTC, datetime

from kodama.app import App
from kodama.aws.bucket import Stored
from kodama.aws.keys import Folder
from kodama.decoding import TYPED, decode
from kodama.memory.mission import Mission, parse_mission
from kodama.texts import Problem

_NAMES = ("mission.yaml", "mission.json")
_STAMP = "%Y%m%dT%H%M%S%fZ"


def read_mission(app: App, scopes: Sequence[str]) -> Mission:
    """The newest file among linked accounts. Raises Problem if someone has broken it by hand."""
    files = _files(app, scopes)
    if not files:
        return Mission()
    name, stored = max(files, key=lambda file: file[1].modified)
    return parse_file(stored.body, name)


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
        app.bucket.put(Folder.MISSIONS.path(scope, _NAMES[0]), text.encode(), content_type="application/yaml")


def forget_history(app: App, scopes: Sequence[str], current: Mission) -> None:
    save_mission(app, scopes, current)
    for scope in scopes:
        app.bucket.purge(Folder.MISSIONS.path(scope, "history", ""))
        app.bucket.purge(Folder.MISSIONS.path(scope, _NAMES[1]))
        app.bucket.purge(Folder.MISSIONS.path(scope, _NAMES[0]), keep_current=True)
    save_mission(app, scopes, current)


def parse_file(data: bytes, file: str) -> Mission:
    try:
        # A mission can be a few symbols, so Shift_JIS needs no kana here.
        return parse_mission(decode(data, TYPED | {"cp932": ""}), file)
    except UnicodeDecodeError:
        raise Problem("mission.not_text", file=file) from None


def _files(app: App, scopes: Sequence[str]) -> list[tuple[str, Stored]]:
    asked = [
        (name, app.start(app.bucket.get, Folder.MISSIONS.path(scope, name))) for scope in scopes for name in _NAMES
    ]
    return [(name, stored) for name, answer in asked if (stored := answer.result())]
