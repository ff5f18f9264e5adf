"""What the editor edits: a persona's file, a prompt template, or a person's mission."""

from dataclasses import dataclass

from kodama.actions import Caller, context_for, invoke
from kodama.app import App
from kodama.aws.bucket import Listed
from kodama.aws.keys import Folder
from kodama.decoding import TYPED, decode
from kodama.features.mission import actions
from kodama.memory.mission import Mission, parse_mission
from kodama.people.directory import meet
from kodama.people.model import Person
from kodama.personas import edits
from kodama.personas.edits import Version
from kodama.texts import Problem

MISSION = "mission.yaml"


@dataclass(frozen=True)
class MarkdownFile:
    app: App
    key: str
    """Its path in the bucket."""

    def read(self, version: str = "") -> str:
        """Empty if it has never been saved."""
        if not version and not any(each.current for each in self.versions()):
            return ""
        return _decoded(edits.read_file(self.app, self.key, version))

    def check(self, text: str) -> None:
        edits.check_file(self.key, text)

    def save(self, text: str) -> None:
        edits.save_file(self.app, self.key, text)

    def versions(self) -> list[Version]:
        return edits.versions(self.app, self.key)

    def go_back(self, version: str) -> None:
        edits.go_back(self.app, self.key, version)


@dataclass(frozen=True)
class MissionFile:
    app: App
    person: Person

    @property
    def key(self) -> str:
        return Folder.MISSIONS.path(self.person.id, MISSION)

    def read(self, version: str = "") -> str:
        if version:
            copy = self._copies().get(version)
            if not (stored := copy and self.app.bucket.get(copy.path)):
                raise Problem("personas.no_version", file=MISSION)
            return _decoded(stored.body)
        try:
            mission = invoke(actions.get, context_for(self.app, self.person, Caller.PAGE))
        except Problem:
            # Someone broke it in the bucket, and the editor is the place to mend it.
            stored = self.app.bucket.get(self.key)
            return _decoded(stored.body) if stored else ""
        return "" if mission == Mission() else mission.to_yaml()

    def check(self, text: str) -> None:
        parse_mission(text, MISSION)

    def save(self, text: str) -> None:
        mission = parse_mission(text, MISSION)
        invoke(actions.save, context_for(self.app, meet(self.app, self.person.account), Caller.PAGE), mission)

    def versions(self) -> list[Version]:
        copies = sorted(self._copies().items(), reverse=True)
        return [Version(name, copy.modified, current=not age) for age, (name, copy) in enumerate(copies)]

    def go_back(self, version: str) -> None:
        self.save(self.read(version))

    def _copies(self) -> dict[str, Listed]:
        folders = (Folder.MISSIONS.path(scope, "history", "") for scope in self.person.scopes)
        return {copy.path.rpartition("/")[2]: copy for folder in folders for copy in self.app.bucket.listing(folder)}


Document = MarkdownFile | MissionFile


def open_document(app: App, person: Person, path: str) -> Document:
    if path == MISSION:
        return MissionFile(app, person)
    if not path.endswith(".md"):
        raise Problem("personas.no_file", file=path)
    return MarkdownFile(app, path)


def _decoded(data: bytes) -> str:
    return decode(data, TYPED | {"cp932": ""}, errors="replace").replace("\r\n", "\n")
