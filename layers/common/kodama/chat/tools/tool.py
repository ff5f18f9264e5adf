"""An action's typed arguments, the rule for where it is allowed, and the cap on what it returns."""

from abc import abstractmethod
from typing import Annotated, ClassVar

from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from kodama.chat.tools.context import Desk, Setting

# A model writes every action as {do, what, text}, which keeps the schema in each prompt small.
What = Annotated[str, Field(min_length=1, max_length=300, validation_alias=AliasChoices("what", "text"))]
Text = Annotated[str, Field(min_length=1, max_length=4000, validation_alias=AliasChoices("text", "what"))]

EVERYWHERE = frozenset(Setting)
WITH_A_VAULT = frozenset({Setting.PRIVATE, Setting.RESEARCH})


class Action(BaseModel):
    model_config = ConfigDict(frozen=True, defer_build=True)

    settings: ClassVar[frozenset[Setting]] = WITH_A_VAULT
    lasts: ClassVar[bool] = False
    """It stores something, so privacy `off` rules it out."""
    after_outside_text: ClassVar[bool] = False
    output_chars: ClassVar[int] = 0
    """With none, it has nothing to report, and costs no further model call."""

    @classmethod
    def is_allowed(cls, desk: Desk) -> bool:
        trusted = cls.after_outside_text or not desk.exposed
        return desk.setting in cls.settings and (desk.keeps or not cls.lasts) and trusted and cls.is_available(desk)

    @classmethod
    def is_available(cls, desk: Desk) -> bool:
        return True

    @abstractmethod
    def run(self, desk: Desk) -> list[str] | None:
        """The lines to show the model. Raises Declined."""
