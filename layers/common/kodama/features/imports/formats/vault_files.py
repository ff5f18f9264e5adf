"""The Markdown in an Obsidian or Logseq folder that is not writing: templates, backups, drawings and clippings."""

import re
from typing import NoReturn

from kodama.features.imports.files import File
from kodama.features.imports.format import Format, Kind
from kodama.features.imports.rows import Options
from kodama.texts import Problem

# The top folder is the one that the person chose, whatever it is called.
_PATHS = re.compile(
    r"(?:^|/)logseq/(?:bak|version-files)/|/[\W\d_]*(?:z+[\W_]*)?(?:template[sr]?|テンプレート?)/|\.excalidraw\.md$"
    r"|/[^/]+[ _-]templates/",
    re.IGNORECASE,
)
_FRONT_MATTER = re.compile(r"---\n(.*?\n)---", re.DOTALL)
# What Readwise and the Kindle plug-in write.
_HIGHLIGHTS = re.compile(r"^#+ Metadata\n+[-*] Author: (?s:.*)^#+ (?:Highlights|Full Document)$", re.MULTILINE)


def recognises(file: File) -> bool:
    return bool(_PATHS.search(file.name)) or _is_someone_elses(file)


def read(file: File, options: Options) -> NoReturn:
    cause = "not_writing" if _PATHS.search(file.name) else "clipping"
    raise Problem(f"journal_exports.{cause}", file=file.name)


def _is_someone_elses(file: File) -> bool:
    """A page from Obsidian's Web Clipper, or the highlights from a book or from a PDF in Logseq."""
    if file.suffix != ".md":
        return False
    top = file.head[:5000]
    matter = found[1] if (found := _FRONT_MATTER.match(top)) else ""
    has_source = re.search(r"(?m)^(?:source|url): *[\"']?https?://", matter)
    is_clipped = re.search(r"\bclippings\b", matter) or len(re.findall(r"(?m)^(?:author|published):", matter)) > 1
    return bool((has_source and is_clipped) or file.path.name.startswith("hls__") or _HIGHLIGHTS.search(top))


FORMAT = Format("vault_file", Kind.REFUSED, (".md", ".markdown", ".txt", ".org"), recognises, read)
