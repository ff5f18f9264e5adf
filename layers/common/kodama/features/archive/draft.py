"""A person's zip file while it is being made: one object with its state, and an upload with its finished parts.

Text is only ever written over that object's last version or into that upload. A forgetting purges both, so an export
that it overtakes can't write another word: its next write raises Conflict.
"""

from dataclasses import dataclass
from typing import Self

from pydantic import BaseModel

from kodama.aws.bucket import SMALLEST_PART, Bucket
from kodama.aws.errors import Conflict
from kodama.aws.keys import Folder
from kodama.features.archive.export import Progress
from kodama.features.archive.plan import Plan
from kodama.features.archive.zip_stream import ZipStream
from kodama.records import FORMAT

ZIP = "kodama-export.zip"


class State(BaseModel):
    plan: Plan
    forgettings: dict[str, int]
    """Each owner's count before any of their records was read."""
    upload: str
    parts: list[str] = []
    progress: Progress = Progress()
    zip: ZipStream = ZipStream()
    is_written: bool = False


@dataclass(frozen=True)
class Workspace:
    """One export's folder in the bucket."""

    bucket: Bucket
    person: str
    name: str

    @property
    def zip_path(self) -> str:
        return self.path(ZIP)

    def path(self, *name: str) -> str:
        return Folder.EXPORTS.path(self.person, self.name, *name)

    def has_zip(self) -> bool:
        return bool(self.bucket.listing(self.zip_path))

    def clear(self) -> None:
        self.bucket.purge(self.path(""))

    def clear_all_but_the_zip(self) -> None:
        self.bucket.purge(self.path("draft", ""))

    def put(self, name: str, body: bytes) -> None:
        self.bucket.put(self.path("draft", name), body)

    def read(self, name: str, start: int, length: int) -> bytes:
        if (stored := self.bucket.get(self.path("draft", name), span=(start, length))) is None:
            raise Conflict(name)
        return stored.body


@dataclass
class Draft:
    workspace: Workspace
    etag: str
    state: State
    tail: bytes = b""
    """The end of the zip file so far, until it is long enough to be a part."""

    @staticmethod
    def reserve(workspace: Workspace) -> str:
        """Call this before reading anything, so that any later forgetting finds something to purge."""
        workspace.clear()
        return workspace.bucket.swap(_state_path(workspace), b"", etag=None)

    @classmethod
    def load(cls, workspace: Workspace) -> Self | None:
        stored = workspace.bucket.get(_state_path(workspace))
        if stored is None or not stored.body or stored.format != FORMAT:
            return None
        state, _, tail = stored.body.partition(b"\n")
        return cls(workspace, stored.etag, State.model_validate_json(state), tail)

    def save(self) -> None:
        bucket, path = self.workspace.bucket, _state_path(self.workspace)
        self.etag = bucket.swap(path, self.state.model_dump_json().encode() + b"\n" + self.tail, etag=self.etag)
        bucket.purge(path, keep_current=True)

    def upload_tail(self) -> None:
        """A repeat after a crash uploads the same bytes under the same number."""
        state, bucket = self.state, self.workspace.bucket
        if len(self.tail) >= SMALLEST_PART or state.is_written:
            state.parts.append(
                bucket.upload_part(self.workspace.zip_path, state.upload, len(state.parts) + 1, self.tail)
            )
            self.tail = b""

    def finish(self) -> None:
        self.upload_tail()
        self.workspace.bucket.finish_upload(self.workspace.zip_path, self.state.upload, self.state.parts)


def _state_path(workspace: Workspace) -> str:
    return workspace.path("draft", "state")
