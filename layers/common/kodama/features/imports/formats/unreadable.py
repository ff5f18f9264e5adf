"""Files that can be named but not read. Each kind has a text in `journal_exports` that says what to do instead."""

import re
from typing import NoReturn

from kodama.features.imports.files import File
from kodama.features.imports.format import Format, Kind
from kodama.features.imports.rows import Options
from kodama.texts import Problem

_DOCUMENTS = {
    "pdf": ".pdf",
    "word": ".doc .docx .docm .odt .gdoc",
    "rtf": ".rtf .rtfd",
    "pages": ".pages",
    "numbers": ".numbers",
    "spreadsheet": ".xls .xlsb .ods .gsheet",
    "locked_workbook": ".xlsx .xlsm",
    "book_or_slides": ".epub .ppt .pptx .odp .key",
    "archive": ".7z .rar .tar .gz .tgz .bz2 .xz .zst .lzh",
    "mail": ".mbox .eml .msg .pst",
    "database": ".db .sqlite .sqlite3 .realm .diary",
    "daylio_backup": ".daylio",
    "day_one_classic": ".doentry .dayone",
    "onenote": ".one .onepkg .onetoc2",
    "other_notes": ".jex .bear2bk .bearnote .nsx .notes .note .sdocx .goodnotes .opml .edn",
}
# An archive that holds only these is answered with a count of its files, which says more than the name of one.
_OFTEN_ATTACHED = {
    "picture": ".jpg .jpeg .png .gif .webp .heic .heif .avif .bmp .tif .tiff .svg",
    "sound": ".mp3 .m4a .aac .wav .ogg .opus .flac .amr",
    "video": ".mp4 .mov .m4v .avi .mkv .webm .3gp",
    "web_page": ".html .htm .xhtml .mht .mhtml .webarchive",
    "xml": ".xml",
}
_KIND_OF = {suffix: kind for kind, them in (_DOCUMENTS | _OFTEN_ATTACHED).items() for suffix in them.split()}
_BEGINNINGS = {
    "pdf": rb"%PDF-",
    "rtf": rb"\{\\rtf",
    "database": rb"SQLite format 3\0",
    "archive": rb"7z\xbc\xaf|Rar!\x1a|\x1f\x8b|\xfd7zXZ",
    "picture": rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....WEBP|....ftyp(?:hei|avif|mif)",
    "sound": rb"ID3[\2-\4]|OggS\0|RIFF....WAVE|....ftypM4A",
    "video": rb"\0...ftyp",
    "mail": rb"From \S+@\S+ \w{3} \w{3} ",
    "web_page": rb"(?i)(?:\xef\xbb\xbf)?\s*(?:<\?xml[^>]*>\s*)?<(?:!doctype html|html[\s>])",
    "xml": rb"(?:\xef\xbb\xbf)?<\?xml ",
    "encrypted_jrnl": rb"gAAAAA[\w-]{60}",
    "standard_notes": rb'\{\s*(?:"version"[^{]{0,200})?"items"\s*:.*"content_type"',
    "roam": rb'\[\s*\{(?=.*"edit-time")(?=.*"children")',
}
# These say that a file is text, so "this is binary data" is the clearest thing to be told.
_TEXT_SUFFIXES = (".csv", ".tsv", ".jsonl")


def recognises(file: File) -> bool:
    return bool(_kind(file))


def read(file: File, options: Options) -> NoReturn:
    raise Problem("journal_exports." + _kind(file), file=file.name)


def _kind(file: File) -> str:
    if file.path.name == "NoteStore.sqlite":
        return "apple_notes"
    if kind := _KIND_OF.get(file.suffix):
        return "damaged" if kind == "locked_workbook" and not file.is_binary else kind
    if file.suffix in _TEXT_SUFFIXES:
        return ""
    return next((kind for kind, pattern in _BEGINNINGS.items() if re.match(pattern, file.start, re.DOTALL)), "")


_SHOWN = (*" ".join(_DOCUMENTS.values()).split(), ".html", ".htm", ".txt", ".json")
FORMAT = Format("unreadable", Kind.REFUSED, _SHOWN, recognises, read)
