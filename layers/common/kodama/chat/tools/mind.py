"""Actions on the character's own state: its thoughts, feelings, wishes and plan."""

from typing import Annotated, Literal

from pydantic import Field

from kodama.chat.tools.context import Desk, Setting
from kodama.chat.tools.tool import Action, Text
from kodama.conversation.friend_book import Meeting
from kodama.life.model import Wish

_LINE_CHARS = 200


class Think(Action):
    lasts = True

    text: Text

    def run(self, desk: Desk) -> None:
        if not any(line.kind == "thought" for line in desk.effects.thoughts):
            desk.log("thought", desk.own_words(self.text, _LINE_CHARS))


class AskForFeature(Action):
    lasts = True

    text: Text

    def run(self, desk: Desk) -> None:
        text, effects = desk.own_words(self.text, _LINE_CHARS), desk.effects
        origin = desk.origin_of(text)
        wish = Wish(character=effects.character, time=effects.time, text=text)
        desk.effects = effects.but(wishes=(wish.but(sources=origin.sources, journal=origin.journal),))


class _InResearch(Action):
    settings = frozenset({Setting.RESEARCH})


class Feel(_InResearch):
    """In chat, mood and affinity are fields of every answer."""

    feeling: Annotated[Literal["mood", "affinity"], Field(alias="what")]
    step: Annotated[int, Field(alias="text", ge=-2, le=2)]

    def run(self, desk: Desk) -> None:
        effects = desk.effects
        about = effects.character if self.feeling == "mood" else desk.person.id
        meeting = Meeting(
            realm=effects.scope, about=about, character=effects.character, event=effects.event, time=effects.time
        )
        desk.effects = effects.but(feelings=(*effects.feelings, meeting.but(**{self.feeling: self.step})))


class ProposeMessage(_InResearch):
    """Made before the web is read, so no page can bring a message about. Code and manners decide the rest."""

    def run(self, desk: Desk) -> None:
        desk.to_tell = True


class CompleteStep(_InResearch):
    def run(self, desk: Desk) -> None:
        desk.outcome = "complete"


class AbandonPlan(_InResearch):
    def run(self, desk: Desk) -> None:
        desk.outcome = "abandon"


class Rest(_InResearch):
    def run(self, desk: Desk) -> None:
        desk.outcome = "rest"
