"""What the editor and the mission's form share: versions, comparing, and a preview of the prompt."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from difflib import unified_diff

from flask import request

from kodama.llm.prompt import estimate_tokens
from kodama.pages.conversation import LONGEST
from kodama.pages.preview import preview, with_draft
from kodama.pages.requests import Answer, show, typed, viewer
from kodama.personas.edits import Version
from kodama.texts import Language, Problem

MOST_VERSIONS = 20


def listed(versions: Sequence[Version]) -> list[Version]:
    """The newest, and the one that ships; or all of them, if the address asks for that."""
    everything = bool(request.args.get("all"))
    return [it for age, it in enumerate(versions) if everything or age < MOST_VERSIONS or not it.saved]


def base_to_save_over() -> str:
    """The version that the text began from, unless the person has seen a newer one and chosen to replace it."""
    return typed("over") or typed("base")


@contextmanager
def offering_to_compare() -> Iterator[None]:
    """Around a save, where a refusal must not send the person away from what they typed."""
    try:
        yield
    except Problem as problem:
        if problem.key in ("personas.changed_since", "mission.changed_since"):
            raise Problem("page_personas.changed_meanwhile") from None
        raise


def show_going_back(saved: str, earlier: str, address: str) -> Answer:
    fields = {name: typed(name) for name in ("version", "base")}
    return show("editor_changes.html", lines=_changes(saved, earlier), address=address, fields=fields)


def show_unsaved(saved: str, unsaved: str, base: str) -> Answer:
    return show("editor_unsaved.html", lines=_changes(saved, unsaved), base=base)


def show_preview(path: str, text: str, cast: tuple[str, ...], language: Language | None = None) -> Answer:
    """The viewer's own prompt, as it would be if `text` were saved at `path` in the bucket."""
    message = typed("message").strip()[:LONGEST] or viewer().say("preview_message")
    [first, *_] = preview(with_draft(viewer().app, path, text), viewer().account, message, cast=cast, language=language)
    parts = [(part, estimate_tokens(part.text)) for part in first.parts if part.text]
    return show("editor_preview.html", character=first.character, parts=parts)


def _changes(before: str, after: str) -> list[str]:
    return list(unified_diff(before.splitlines(), after.splitlines(), lineterm="", n=1))[3:]
