"""Exports a whole stack, or one person, to a folder."""

from pathlib import Path
from typing import Any

from kodama.app import App
from kodama.aws.keys import Shelf
from kodama.features.archive import plan
from kodama.features.archive.export import Export, Progress
from kodama.features.archive.time_order import InMemory
from kodama.people.model import Person
from kodama.texts import Language
from kodama_cli.archive.disk import write_export


def export_to(folder: Path, app: App, language: Language, person: Person | None = None) -> dict[str, Any]:
    """Gives the row that `kodama export --json` prints."""
    planned = plan.of_person(app, person, language) if person else plan.of_stack(app, language)
    progress = Progress()
    write_export(folder, filter(None, Export(app, planned, progress, InMemory()).texts()))
    return {
        "path": str(folder),
        "people": progress.items.get(Shelf.PERSON, 0),
        "memories": progress.items.get(Shelf.MEMORY, 0),
        "items": sum(progress.items.values()),
        "files": progress.files,
        "unreadable": sorted(progress.unreadable),
    }
