"""One request: whose data it shows and in which language, what its form holds, and the answer to that form."""

from datetime import datetime
from functools import cache, cached_property

from flask import abort, current_app, g, render_template, request

from kodama.actions import Caller, Context, context_for
from kodama.app import App
from kodama.ids import person_id
from kodama.people.directory import get_person, newcomer, save_person
from kodama.people.model import Person, parse_account
from kodama.people.owner import is_owner
from kodama.personas.library import PersonaLibrary
from kodama.personas.model import Persona
from kodama.texts import LANGUAGES, Language, Problem, catalogue, subjects
from kodama.when import dates

Answer = dict[str, object]
"""What a form gets back. The page stays as it is until `done`, so a mistake never loses what was typed."""

THEMES = ("auto", "light", "dark")


class Viewer:
    def __init__(self) -> None:
        self.app: App = current_app.config["APP"]
        self.at_the_console = bool(current_app.config["ACCOUNT"])
        """The console has the stack's own credentials, and can show anyone. Elsewhere people see only themselves."""

    @property
    def language(self) -> Language:
        wishes = (request.cookies.get("kodama-language"), request.accept_languages.best_match(LANGUAGES))
        chosen, browser = (next((known for known in LANGUAGES if known == wish), None) for wish in wishes)
        theirs: Language | None = g.signed_in.language if "signed_in" in g else None
        return chosen or theirs or current_app.config["STACK_LANGUAGE"] or browser or "en"

    @property
    def theme(self) -> str:
        return next((theme for theme in THEMES if theme == request.cookies.get("kodama-theme")), THEMES[0])

    @cached_property
    def account(self) -> str:
        """The console keeps it in the address, so that two tabs can never act on each other's person."""
        if not self.at_the_console:
            return self.person.account
        if account := parse_account(request.args.get("as") or current_app.config["ACCOUNT"]):
            return account
        raise Problem("console.bad_person")

    @cached_property
    def person(self) -> Person:
        """Looking at someone new doesn't store them."""
        if not self.at_the_console:
            signed_in: Person = g.get("signed_in") or abort(401)
            return signed_in
        return get_person(self.app, person_id(self.account)) or newcomer(self.app, self.account, self.language)

    @cached_property
    def is_owner(self) -> bool:
        return self.at_the_console or is_owner(self.app, self.person)

    @property
    def ctx(self) -> Context:
        return context_for(self.app, self.person, Caller.PAGE if self.at_the_console else Caller.WEB)

    def ctx_to_write(self) -> Context:
        """Stores the person first, if the console is showing someone new. They start in the page's language."""
        if self.at_the_console and not get_person(self.app, self.person.id):
            self.person = save_person(self.app, self.person, lambda person: person)
        return self.ctx

    @property
    def called(self) -> str:
        """How a sentence names them. The default person, `me`, is whoever is reading."""
        return self.say("reader") if name_of(self.person) == "me" else name_of(self.person)

    def say(self, name: str, /, **values: object) -> str:
        return texts_of_the_pages(self.language)[name].format(**values)

    def count(self, name: str, count: int) -> str:
        return self.say(f"{name}_one" if count == 1 else name, count=count)

    def day(self, moment: datetime) -> str:
        return dates.day(moment, self.person.zone, self.language)

    def clock(self, moment: datetime) -> str:
        return f"{moment.astimezone(self.person.zone):%H:%M}"

    def moment(self, moment: datetime) -> str:
        return f"{self.day(moment)} {self.clock(moment)}"

    def persona(self, character: str) -> Persona:
        """A deleted persona gets a placeholder, since its replies are still in the history."""
        found = self.app.shared(PersonaLibrary).get(character, self.language)
        return found or Persona(character, character, self.language, core="")

    def personas(self) -> list[Persona]:
        return self.app.shared(PersonaLibrary).all(self.language)


def viewer() -> Viewer:
    found: Viewer = g.setdefault("viewer", Viewer())
    return found


def only_the_owner() -> None:
    if not viewer().is_owner:
        abort(404)


@cache
def texts_of_the_pages(language: Language) -> dict[str, str]:
    """Each page has a file of its own, and no name is in two."""
    ours = [subject for subject in subjects() if subject == "console" or subject.startswith("page_")]
    return {name: text for subject in ours for name, text in catalogue(language, subject).items()}


def name_of(person: Person) -> str:
    return person.name or person.account.removeprefix("local:")


def done(news: str, /, *, go: str = "", undo: str = "", **values: object) -> Answer:
    """Show the page afresh, or go to `go`, with the message `news`. `undo` is the address that takes it back."""
    return {"go": go, "news": viewer().say(news, **values), "undo": undo}


def show(template: str, /, **context: object) -> Answer:
    """Fill the form's output."""
    return {"html": render_template(template, **context)}


def typed(field: str) -> str:
    """A form field, with the browser's CR LF line breaks made line feeds."""
    return request.form.get(field, "").replace("\r\n", "\n")
