"""The stack as it would be if one file were saved, so that a prompt can be previewed before it is."""

from dataclasses import replace

from kodama.app import App
from kodama.aws.bucket import Bucket, Listed, Stored
from kodama.llm.budget import Ledger
from kodama.memory.cache import IndexCache


class _BucketWithDraft(Bucket):
    def __init__(self, bucket: Bucket, path: str, draft: Stored) -> None:
        super().__init__(bucket._client, bucket._name)
        self._path = path
        self._draft = draft

    def get(self, path: str, *, version: str = "") -> Stored | None:
        return self._draft if path == self._path and not version else super().get(path, version=version)

    def listing(self, prefix: str) -> list[Listed]:
        others = [entry for entry in super().listing(prefix) if entry.path != self._path]
        draft = Listed(self._path, self._draft.etag, self._draft.modified, len(self._draft.body))
        return [*others, draft] if self._path.startswith(prefix) else others


def with_draft(app: App, path: str, text: str) -> App:
    # A host of its own has its own cache of personas, so the draft never reaches a real reply.
    host = replace(app.host)
    host.keep(IndexCache, lambda: app.shared(IndexCache))
    host.keep(Ledger, lambda: app.shared(Ledger))
    draft = Stored(text.encode(errors="replace"), "draft", app.now())
    return replace(app, host=host, bucket=_BucketWithDraft(app.bucket, path, draft))
