"""Every format. The first that recognises a file reads it, so the general ones come last."""

from kodama.features.imports.format import Format
from kodama.features.imports.formats import (
    chatgpt,
    claude,
    diaries,
    discord,
    json_lines,
    line,
    other_chats,
    signal,
    tables,
    whatsapp,
    x_archive,
)

FORMATS: tuple[Format, ...] = (
    # Chats and posts
    discord.FORMAT,
    x_archive.FORMAT,
    chatgpt.FORMAT,
    claude.FORMAT,
    signal.FORMAT,
    whatsapp.FORMAT,
    line.FORMAT,
    other_chats.FORMAT,
    # Journals and notes
    # Anything of the kind
    json_lines.FORMAT,
    tables.FORMAT,
    diaries.FORMAT,
)
