"""Every format. The first that recognises a file reads it, so the general ones come last."""

from kodama.features.imports.format import Format
from kodama.features.imports.formats import (
    day_one,
    daylio,
    diaries,
    evernote,
    google_keep,
    html_pages,
    jrnl,
    json_lines,
    kodama_export,
    line,
    notion,
    notion_databases,
    org,
    other_journals,
    tables,
    unreadable,
    vault_files,
    xlsx,
)

FORMATS: tuple[Format, ...] = (
    # Chats and posts
    line.FORMAT,
    # Journals and notes
    kodama_export.FORMAT,
    vault_files.FORMAT,
    day_one.FORMAT,
    daylio.FORMAT,
    notion.FORMAT,
    notion_databases.FORMAT,
    google_keep.FORMAT,
    evernote.FORMAT,
    *other_journals.FORMATS,
    jrnl.FORMAT,
    org.FORMAT,
    html_pages.FORMAT,
    xlsx.FORMAT,
    unreadable.FORMAT,
    # Anything of the kind
    json_lines.FORMAT,
    tables.FORMAT,
    diaries.FORMAT,
)
