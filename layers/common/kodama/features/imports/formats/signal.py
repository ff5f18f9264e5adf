"""Signal's chats, as the signal-export program writes them: `[2025-03-14 09:05:00] Name: text`."""

import re
from collections.abc import Iterator

from kodama.features.imports import stamped_lines
from kodama.features.imports.files import File
from kodama.features.imports.format import Format, Kind
from kodama.features.imports.formats import whatsapp
from kodama.features.imports.rows import Options, Row
from kodama.features.imports.stamps import visible

_QUOTED = re.compile(r"\A\s*(?:>.*\n?)+")
_ADDED = re.compile(r"^\(- .* -\)|^\(\( .* \)\)|!?\[[^\]\n]{0,200}\]\(\.\.?/[^)\n]*\)", re.MULTILINE)
"""Reactions, stickers and attachments."""


def recognises(file: File) -> bool:
    """WhatsApp on a Swedish iPhone has the same stamps."""
    is_iso = re.match(r"\[\d{4}-\d\d-\d\d", stamped_lines.opening(file))
    return bool(is_iso) and stamped_lines.has_speakers(file) and not whatsapp.is_certain(file)


def read(file: File, options: Options) -> Iterator[Row]:
    for message in stamped_lines.messages(file, options):
        if message.speaker:
            text = _ADDED.sub("", _QUOTED.sub("", visible(message.text))).strip()
            yield Row(file.name, message.line, message.when, text, message.speaker)


def folder(file: File) -> str | None:
    """Each chat has one, with its attachments and the same messages in other forms."""
    return f"{file.path.parent}/" if file.path.name in ("chat.md", "index.md") else None


FORMAT = Format("signal", Kind.CHAT, (".md", ".txt"), recognises, read, folder)
