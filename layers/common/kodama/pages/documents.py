"""What the editor edits: a persona's Markdown file, or a prompt template."""

from dataclasses import dataclass

from kodama.app import App
from kodama.aws.keys import Folder
from kodama.decoding import TYPED, decode
from kodama.personas import edits, layout, removed
from kodama.texts import Language, Problem


@dataclass(frozen=True)
class Document:
    app: App
    path: str
    saved: bytes
    """Empty if it is new, or was removed."""

    @property
    def text(self) -> str:
        return _decoded(self.saved)

    @property
    def character(self) -> str:
        """Empty for a template."""
        folder, owner, _ = self.path.split("/", 2)
        return owner if folder == Folder.PERSONAS else ""

    @property
    def name(self) -> str:
        return self.path.split("/", 2)[2]

    @property
    def language(self) -> Language:
        return "ja" if self.path.split("/")[2 if self.character else 1] == "ja" else "en"

    @property
    def other_core(self) -> str:
        """The path of its persona's core in the other language, which may not be there."""
        return Folder.PERSONAS.path(self.character, layout.core_of("en" if self.language == "ja" else "ja"))

    def text_of(self, version: str) -> str:
        return _decoded(edits.read_file(self.app, self.path, version))

    def siblings(self) -> tuple[list[edits.File], list[str]]:
        """Its persona's files and the paths of the removed ones, or the same template in each language."""
        if not self.character:
            return [it for it in edits.list_files(self.app, f"{Folder.PROMPTS}/") if it.name == self.name], []
        gone = removed.files(self.app, self.character)
        files = edits.list_files(self.app, Folder.PERSONAS.path(self.character))
        return [it for it in files if layout.is_markdown(it.name) and it.path not in gone], gone


def open_document(app: App, path: str) -> Document:
    """Raises Problem for any other path in the bucket."""
    if not path.endswith(".md"):
        raise Problem("personas.no_file", file=path)
    return Document(app, path, edits.saved_now(app, path))


def _decoded(data: bytes) -> str:
    return decode(data, TYPED | {"cp932": ""}, errors="replace").replace("\r\n", "\n")
