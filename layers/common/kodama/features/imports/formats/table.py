"""Every format. The first that recognises a file reads it, so the general ones come last."""

from kodama.features.imports.format import Format
from kodama.features.imports.formats import diaries, json_lines, line, tables

FORMATS: tuple[Format, ...] = (
    # Chats and posts
    line.FORMAT,
    # Journals and notes
    # Anything of the kind
    json_lines.FORMAT,
    tables.FORMAT,
    diaries.FORMAT,
)
