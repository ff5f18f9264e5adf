import click

from kodama.llm.prompt import estimate_tokens
from kodama.pages.preview import preview
from kodama.personas.library import PersonaLibrary
from kodama.texts import Problem, say
from kodama_cli.options import Invocation, as_option, emit, json_option, pass_invocation, plain


@click.command()
@click.argument("message")
@click.option("--cast", multiple=True, metavar="ID", help="Show it for this character instead of the current cast.")
@as_option
@json_option
@pass_invocation
def command(invocation: Invocation, message: str, cast: tuple[str, ...], account: str, as_json: bool) -> None:
    """Show the exact prompt that MESSAGE would get, with each part's size. Nothing is stored.

    \b
    kodama prompt "Should I change jobs?"
    kodama prompt --cast lenora --as line:U1234 "最近どう？"
    """
    app, language = invocation.app, invocation.language
    known = [persona.id for persona in app.shared(PersonaLibrary).all(language)]
    if unknown := set(cast) - set(known):
        raise Problem("cast.unknown", name=min(unknown), known=", ".join(known))

    def heading(title: str, text: str) -> None:
        size = say(language, "terminal.prompt_size", characters=len(text), tokens=estimate_tokens(text))
        click.secho(f"── {title} ({size})", fg="green", bold=True)

    for shown in preview(app, account, message, cast=cast):
        for part in shown.parts:
            if as_json:
                size = {"characters": len(part.text), "tokens": estimate_tokens(part.text)}
                emit({"character": shown.character, "part": part.name, "role": part.role, "text": part.text, **size})
            else:
                heading(f"{shown.character} / {part.role} / {part.name}", part.text)
                click.echo(plain(part.text) + "\n")
        if not as_json:
            whole = "".join(part.text for part in shown.parts)
            heading(f"{shown.character} / {say(language, 'terminal.prompt_total')}", whole)
