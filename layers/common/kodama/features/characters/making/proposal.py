"""Who a draft would become, and whether someone of that name is here already."""

from dataclasses import dataclass

from kodama.actions import Context
from kodama.features.characters.actions import folded
from kodama.features.characters.making.drafts import Draft, Files
from kodama.personas import layout, transfer
from kodama.personas.library import PersonaLibrary
from kodama.personas.model import Persona
from kodama.personas.parsing import parse_core
from kodama.texts import LANGUAGES, Language, Problem


@dataclass(frozen=True)
class Proposal:
    draft: Draft
    files: Files
    persona: Persona
    """Its core, in the asker's language if it has that one."""
    namesake: Persona | None
    is_here: bool
    """The namesake came from this very card."""
    notes: tuple[Problem, ...] = ()

    @property
    def may_replace(self) -> bool:
        return self.namesake is not None and self.namesake.id not in layout.starters()


def proposal_of(ctx: Context, draft: Draft, files: Files) -> Proposal:
    library = ctx.app.shared(PersonaLibrary)
    library.expire()  # Another function may have just added one.
    versions = cores_in(files, ctx.language)
    names = {folded(version.name) for version in versions}
    everyone = [persona for language in dict.fromkeys((ctx.language, *LANGUAGES)) for persona in library.all(language)]
    namesakes = [it for it in everyone if not names.isdisjoint(map(folded, (it.name, *it.aliases)))]
    namesakes.sort(key=lambda it: it.id in layout.starters())
    card = files.get(layout.CARD)
    same = next((it for it in namesakes if card and transfer.came_from(ctx.app, it.id, card)), None)
    return Proposal(draft, files, versions[0], same or next(iter(namesakes), None), is_here=same is not None)


def cores_in(files: Files, first: Language) -> list[Persona]:
    languages = [it for it in dict.fromkeys((first, *LANGUAGES)) if layout.core_of(it) in files]
    return [parse_core(files[layout.core_of(it)], layout.core_of(it), "", it) for it in languages]
