"""The prompt that a message would get, built by the code that replies use. No chat model is called."""

from dataclasses import dataclass, replace
from datetime import timedelta

from kodama.actions import Attempt
from kodama.app import App
from kodama.aws.bucket import Bucket, Listed, Stored
from kodama.chat.model_call import answer_type
from kodama.chat.prompt import RENEWED, Part, messages_of, parts_of
from kodama.chat.scene_loader import gather
from kodama.llm.budget import Ledger
from kodama.llm.schema import with_shape
from kodama.memory.cache import IndexCache
from kodama.messages.incoming import Incoming, Kind
from kodama.people.directory import newcomer
from kodama.personas.library import PersonaLibrary
from kodama.runtime.loading import load_context
from kodama.texts import Language


@dataclass(frozen=True)
class Preview:
    character: str
    parts: list[Part]


def preview(
    app: App, account: str, message: str, *, cast: tuple[str, ...] = (), language: Language | None = None
) -> list[Preview]:
    """For the person's own chat: on their platform, or on the terminal for a local name."""
    incoming = Incoming("preview", Kind.MESSAGE, newcomer(app, account).home, app.now(), account=account, text=message)
    ctx = load_context(app, incoming, Attempt(app.now() + timedelta(minutes=1)))
    person = ctx.person.but(language=language or ctx.language)
    ctx = replace(ctx, person=person, talk=ctx.talk.but(cast=cast or ctx.talk.cast))
    previews = []
    for scene in gather(ctx, message, message).scenes:
        parts = parts_of(scene, app.shared(PersonaLibrary).template)
        system = messages_of(parts)[0]
        shape = with_shape([system], answer_type(ctx, scene))[0].text.removeprefix(system.text).strip()
        standing = sum(part.role == "system" and part.name not in RENEWED for part in parts)
        parts.insert(standing, Part("answer format", "system", shape))
        previews.append(Preview(scene.persona.id, parts))
    return previews


class _BucketWithDraft(Bucket):
    def __init__(self, bucket: Bucket, path: str, draft: Stored) -> None:
        super().__init__(bucket._client, bucket._name)
        self._path = path
        self._draft = draft

    def get(self, path: str, *, version: str = "", span: tuple[int, int] | None = None) -> Stored | None:
        return self._draft if path == self._path and not version else super().get(path, version=version, span=span)

    def listing(self, prefix: str) -> list[Listed]:
        others = [entry for entry in super().listing(prefix) if entry.path != self._path]
        draft = Listed(self._path, self._draft.etag, self._draft.modified, len(self._draft.body))
        return [*others, draft] if self._path.startswith(prefix) else others


def with_draft(app: App, path: str, text: str) -> App:
    """The stack as it would be if this file were saved, so that its prompt can be previewed first."""
    # A separate host has a separate persona cache, so the draft never reaches a real reply.
    host = replace(app.host)
    host.keep(IndexCache, lambda: app.shared(IndexCache))
    host.keep(Ledger, lambda: app.shared(Ledger))
    draft = Stored(text.encode(errors="replace"), "draft", app.now())
    return replace(app, host=host, bucket=_BucketWithDraft(app.bucket, path, draft))
