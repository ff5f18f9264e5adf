"""Claude's data export. Only what the person typed is kept, without their attachments."""

import re
from collections.abc import Iterator
from datetime import datetime

from pydantic import BaseModel

from kodama.features.imports.files import File
from kodama.features.imports.format import Format, Kind
from kodama.features.imports.json_items import path_of_list, records
from kodama.features.imports.rows import Options, Row


class _Block(BaseModel):
    type: str = ""
    text: str | None = None


class _Message(BaseModel):
    uuid: str = ""
    sender: str
    created_at: datetime | None = None
    text: str | None = None
    content: list[_Block] | None = None


class _Conversation(BaseModel):
    created_at: datetime | None = None
    chat_messages: list[_Message]


def recognises(file: File) -> bool:
    return file.head.lstrip().startswith(("[", "{")) and bool(re.search(r'"chat_messages"\s*:\s*\[', file.head))


def read(file: File, options: Options) -> Iterator[Row]:
    for number, conversation in records(file, path_of_list(file, "conversations"), _Conversation):
        for message in (it for it in conversation.chat_messages if it.sender == "human"):
            # Where there are blocks, `text` repeats them, with a remark for each that isn't text.
            blocks = [block.text for block in message.content or () if block.type == "text" and block.text]
            text = "\n".join(blocks) if message.content else message.text or ""
            yield Row(file.name, number, message.created_at or conversation.created_at, text, id=message.uuid)


def folder(file: File) -> str | None:
    """The export also holds the documents of projects, and what the assistant noted about the person."""
    is_export = file.path.parent.suffix.lower() == ".zip" or str(file.path.with_name("users.json")) in file.beside
    return f"{file.path.parent}/" if is_export else None


FORMAT = Format("claude", Kind.NOTES, (".json",), recognises, read, folder)
