"""The Markdown in an Obsidian or Logseq folder that is not writing: templates, backups and drawings."""

import re
from typing import NoReturn

from kodama.features.imports.files import File
from kodama.features.imports.format import Format, Kind
from kodama.features.imports.rows import Options
from kodama.texts import Problem

# The top folder is the one that the person chose, whatever it is called.
_PATHS = re.compile(
    r"(?:^|/)logseq/(?:bak|version-files)/|/[\W\d_]*(?:z+[\W_]*)?(?:template[sr]?|テンプレート?)/|\.excalidraw\.md$",
    re.IGNORECASE,
)


def recognises(file: File) -> bool:
    return bool(_PATHS.search(file.name))


def read(file: File, options: Options) -> NoReturn:
    raise Problem("journal_exports.not_writing", file=file.name)


FORMAT = Format("vault_file", Kind.REFUSED, (".md", ".markdown", ".txt", ".org"), recognises, read)
