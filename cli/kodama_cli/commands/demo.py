import click

from kodama.texts import LANGUAGES, Language
from kodama_cli.demo.scenes import SCENES
from kodama_cli.demo.theatre import open_theatre
from kodama_cli.options import Invocation, pass_invocation


@click.command()
@click.option("--language", type=click.Choice(LANGUAGES), help="By default, your computer's.")
@pass_invocation
def command(invocation: Invocation, language: Language | None) -> None:
    """Watch signed LINE and Discord requests cross the real handlers.

    The platforms and web search are stand-ins on 127.0.0.1, the model is scripted, and the person is fictional.
    It needs no key, and touches none of your data.
    """
    with open_theatre(language or invocation.language) as theatre:
        for scene in SCENES:
            theatre.heading(scene.__name__)
            scene(theatre)
        theatre.aside("end")
