"""ChatGPT's data export. Only what the person typed or said is kept."""

import re
from collections.abc import Iterator
from typing import Any

from pydantic import AwareDatetime, BaseModel

from kodama.features.imports.files import File
from kodama.features.imports.format import Format, Kind
from kodama.features.imports.json_items import path_of_list, records
from kodama.features.imports.rows import Options, Row

_TREE = re.compile(r'"mapping"\s*:\s*\{\s*(?:"[^"]+"\s*:\s*\{|\})')


class _Author(BaseModel):
    role: str


class _Content(BaseModel):
    parts: list[Any] | None = None


class _Message(BaseModel):
    id: str = ""
    author: _Author
    create_time: AwareDatetime | None = None
    content: _Content | None = None
    metadata: dict[str, Any] | None = None


class _Node(BaseModel):
    parent: str | None = None
    message: _Message | None = None


class _Conversation(BaseModel):
    create_time: AwareDatetime | None = None
    current_node: str | None = None
    is_do_not_remember: bool | None = None
    mapping: dict[str, _Node]


def recognises(file: File) -> bool:
    head = file.head
    return head.lstrip().startswith(("[", "{")) and bool(_TREE.search(head)) and '"author"' in head


def read(file: File, options: Options) -> Iterator[Row]:
    for number, conversation in records(file, path_of_list(file, "conversations"), _Conversation):
        when = conversation.create_time
        for message in () if conversation.is_do_not_remember else _last_branch(conversation):
            when = message.create_time or when
            if message.author.role == "user" and message.content and not _is_put_there_by_the_app(message):
                text = "\n".join(filter(None, map(_words, message.content.parts or ())))
                yield Row(file.name, number, when, text, id=message.id)


def folder(file: File) -> str | None:
    """The export also holds what was uploaded and what the assistant wrote."""
    is_export = file.path.parent.suffix.lower() == ".zip" or any(
        str(file.path.with_name(name)) in file.beside for name in ("chat.html", "user.json")
    )
    return f"{file.path.parent}/" if is_export else None


def _last_branch(conversation: _Conversation) -> Iterator[_Message]:
    """The other branches are what was edited or tried again."""
    unseen, branch = dict(conversation.mapping), []
    key = conversation.current_node if conversation.current_node in unseen else next(reversed(unseen), None)
    while node := unseen.pop(key or "", None):
        branch.append(node.message)
        key = node.parent
    return filter(None, reversed(branch))


def _is_put_there_by_the_app(message: _Message) -> bool:
    flags = ("is_visually_hidden_from_conversation", "is_user_system_message")
    return any((message.metadata or {}).get(flag) for flag in flags)


def _words(part: object) -> str:
    if isinstance(part, dict) and part.get("content_type") == "audio_transcription":
        part = part.get("text")
    return part if isinstance(part, str) else ""


FORMAT = Format("chatgpt", Kind.NOTES, (".json",), recognises, read, folder)
