"""`kodama persona`: write, check and import characters."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import click

from kodama.personas import layout, transfer
from kodama.personas.doubts import doubts_about
from kodama.personas.library import PersonaLibrary
from kodama.personas.mistakes import check_id, mistakes_in
from kodama.personas.transfer import import_card
from kodama.texts import LANGUAGES, Language, Problem
from kodama_cli.folders import personas as folders
from kodama_cli.options import Invocation, emit, json_option, pass_invocation, plain

_FOLDER = click.Path(file_okay=False, path_type=Path)
_language_option = click.option("--language", type=click.Choice(LANGUAGES), help="The language that it is written in.")


@click.group()
def command() -> None:
    """Write, check and import characters.

    \b
    kodama persona new mio --name Mio     start a folder ./mio
    kodama persona push mio               check it and put it on the stack
    kodama persona pull lenora            copy a character to ./lenora, to edit
    kodama persona import card.png        add a Character Card
    """


@command.command("list")
@json_option
@pass_invocation
def list_personas(invocation: Invocation, as_json: bool) -> None:
    """List the characters that can be cast."""
    personas = invocation.app.shared(PersonaLibrary).all(invocation.language)
    width = max((len(persona.id) for persona in personas), default=0)
    for persona in personas:
        if as_json:
            shown = ("id", "name", "language", "tagline", "aliases", "model", "max_chars", "has_avatar")
            row = {name: getattr(persona, name) for name in shown}
            emit(row | {"facets": len(persona.facets), "starter": persona.id in layout.starters()})
        else:
            about = f" - {persona.tagline}" if persona.tagline else ""
            click.echo(plain(f"{persona.id:<{width}}  {persona.name}{about}"))


@command.command()
@click.argument("folder", type=_FOLDER)
@click.option("--name", help="The character's name (by default, the folder's).")
@_language_option
@json_option
@pass_invocation
def new(invocation: Invocation, folder: Path, name: str | None, language: Language | None, as_json: bool) -> None:
    """Start a character in FOLDER, whose name becomes its id."""
    name = name or folder.name.title()
    folders.start_folder(folder, name, language or invocation.language)
    invocation.report(as_json, "personas.started", {"id": folder.name, "name": name, "folder": folder})


@command.command()
@click.argument("what", nargs=-1, metavar="[FOLDER|ID]...")
@json_option
@pass_invocation
def check(invocation: Invocation, what: tuple[str, ...], as_json: bool) -> None:
    """Find mistakes in folders, or in what the stack holds.

    With no argument, it checks every edited persona and prompt template on the stack.
    """
    mistakes = [] if what else transfer.mistakes_on_stack(invocation.app)
    for each in what:
        if Path(each).is_dir():
            for folder in folders.persona_folders(Path(each)):
                mistakes += _check_folder(invocation, folder, folders.read_folder(folder))
        elif layout.is_id(each):
            mistakes += transfer.mistakes_on_stack(invocation.app, each)
        else:
            raise Problem("personas.not_a_folder", file=each)
    _stop_at(invocation, mistakes, as_json)
    if not as_json:
        invocation.echo("personas.no_mistakes")


@command.command()
@click.argument("persona_id", metavar="ID")
@click.argument("folder", type=_FOLDER, required=False)
@click.option("--force", is_flag=True, help="Overwrite files that differ.")
@json_option
@pass_invocation
def pull(invocation: Invocation, persona_id: str, folder: Path | None, force: bool, as_json: bool) -> None:
    """Copy a character to FOLDER (by default ./ID), to edit."""
    files = transfer.pull(invocation.app, persona_id)
    folder = folder or Path(persona_id)
    folders.write_folder(folder, files, overwrite=force)
    invocation.report(as_json, "personas.pulled", {"id": persona_id, "folder": folder, "files": sorted(files)})


@command.command()
@click.argument("folder", type=click.Path(exists=True, file_okay=False, path_type=Path))
@json_option
@pass_invocation
def push(invocation: Invocation, folder: Path, as_json: bool) -> None:
    """Check FOLDER and put it on the stack. It applies within a minute.

    FOLDER's name is the character's id. It may also be a folder of such folders.
    """
    read = {each: folders.read_folder(each) for each in folders.persona_folders(folder)}
    mistakes = [mistake for each, files in read.items() for mistake in _check_folder(invocation, each, files)]
    _stop_at(invocation, mistakes, as_json)
    for each, files in read.items():
        changed = transfer.push(invocation.app, each.resolve().name, files)
        row = {"id": each.resolve().name, "changed": changed}
        invocation.report(as_json, "personas.pushed" if changed else "personas.unchanged", row)


@command.command("import")
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--id", "persona_id", default="", metavar="ID", help="Its id (by default, made from its name).")
@click.option("--replace", is_flag=True, help="Overwrite the character that has this --id.")
@_language_option
@json_option
@pass_invocation
def import_persona(
    invocation: Invocation, file: Path, persona_id: str, replace: bool, language: Language | None, as_json: bool
) -> None:
    """Add a Character Card: V1 to V3, as JSON, PNG or CHARX."""
    if replace and not persona_id:
        raise click.UsageError("--replace needs --id, to say which character goes.")
    if persona_id:
        check_id(persona_id)
    card = folders.read_card(file, language)
    imported = import_card(invocation.app, card, persona_id=persona_id, replace=replace)
    _warn(invocation, [*card.notes, *doubts_about(imported.id, card.files, imported.id)])
    row = {
        "id": imported.id,
        "name": card.name,
        "language": card.language,
        "facets": sum(map(layout.is_facet, card.files)),
        "has_avatar": layout.AVATAR in card.files,
        "changed": imported.changed,
    }
    invocation.report(as_json, "personas.imported" if imported.changed else "personas.already_imported", row)


@command.command()
@click.argument("persona_id", metavar="ID")
@click.confirmation_option(prompt="Remove this character's files from the stack?")
@json_option
@pass_invocation
def remove(invocation: Invocation, persona_id: str, as_json: bool) -> None:
    """Take a character off the stack, or a starter back to how it ships."""
    transfer.remove(invocation.app, persona_id)
    key = "personas.reset" if persona_id in layout.starters() else "personas.removed"
    invocation.report(as_json, key, {"id": persona_id})


def _check_folder(invocation: Invocation, folder: Path, files: Mapping[str, bytes]) -> list[Problem]:
    mistakes = mistakes_in(folder.resolve().name, files, str(folder))
    if not mistakes:
        _warn(invocation, doubts_about(folder.resolve().name, files, str(folder)))
    return mistakes


def _stop_at(invocation: Invocation, mistakes: Sequence[Problem], as_json: bool) -> None:
    _warn(invocation, mistakes)
    for mistake in mistakes if as_json else ():
        where = {name: mistake.values.get(name) for name in ("file", "line")}
        emit(where | {"message": mistake.say(invocation.language)})
    if mistakes:
        raise Problem("personas.mistakes", count=len(mistakes))


def _warn(invocation: Invocation, problems: Sequence[Problem]) -> None:
    for problem in problems:
        click.echo(plain(problem.say(invocation.language)), err=True)
