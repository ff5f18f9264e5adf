"""The prompt that a message would get, built by the code that replies use. No chat model is called."""

from dataclasses import dataclass, replace
from datetime import timedelta

from kodama.app import App
from kodama.chat.context import Attempt
from kodama.chat.model_call import answer_type
from kodama.chat.prompt import RENEWED, Part, messages_of, parts_of
from kodama.chat.scenes import gather
from kodama.llm.schema import with_shape
from kodama.messages.incoming import Incoming, Kind, Place
from kodama.personas.library import PersonaLibrary
from kodama.runtime.loading import open_visit
from kodama.texts import Language


@dataclass(frozen=True)
class Preview:
    character: str
    parts: list[Part]


def preview(
    app: App, account: str, message: str, *, cast: tuple[str, ...] = (), language: Language | None = None
) -> list[Preview]:
    """For the person's own chat: on their platform, or on the terminal for a local name."""
    channel, _, user = account.partition(":")
    place = Place("terminal", account, private=True) if channel == "local" else Place(channel, user, private=True)
    incoming = Incoming("preview", Kind.MESSAGE, place, app.now(), account=account, text=message)
    visit = open_visit(app, incoming, Attempt(app.now() + timedelta(minutes=1)))
    person = visit.person.but(language=language or visit.language)
    visit = replace(visit, person=person, talk=visit.talk.but(cast=cast or visit.talk.cast))
    previews = []
    for scene in gather(visit, message, message).scenes:
        parts = parts_of(scene, app.shared(PersonaLibrary).template)
        system = messages_of(parts)[0]
        shape = with_shape([system], answer_type(visit, scene))[0].text.removeprefix(system.text).strip()
        standing = sum(part.role == "system" and part.name not in RENEWED for part in parts)
        parts.insert(standing, Part("answer format", "system", shape))
        previews.append(Preview(scene.persona.id, parts))
    return previews
