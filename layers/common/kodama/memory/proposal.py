"""An edit to the mission that a monthly check proposes. Only the person can apply it."""

from typing import Literal, NamedTuple

from kodama.memory.mission import Mission
from kodama.records import Record
from kodama.texts import Problem

Part = Literal["mission", "values", "roles", "prohibitions", "policies"]
_LISTS: tuple[Part, ...] = ("values", "roles", "prohibitions")


class Tenet(NamedTuple):
    """One line of a mission."""

    part: Part
    text: str


class Proposal(Record):
    part: Part = "values"
    old: str = ""
    """The line to replace. With none, the new line is added."""
    new: str

    def applied_to(self, mission: Mission) -> Mission:
        """Raises Problem if the line to replace has gone since."""
        lines = [tenet.text for tenet in tenets_of(mission) if tenet.part == self.part]
        if self.new in lines:
            return mission
        if self.old and self.old not in lines:
            raise Problem("rituals.mission_moved_on", old=self.old, new=self.new)
        if self.part == "policies":
            voices = mission.categories.items()
            changed = {name: it.but(policy=self.new) if it.policy == self.old else it for name, it in voices}
            return mission.but(categories=changed)
        lines = [self.new if line == self.old else line for line in lines] if self.old else [*lines, self.new]
        return mission.but(**{self.part: "\n".join(lines) if self.part == "mission" else tuple(lines)})


def tenets_of(mission: Mission) -> list[Tenet]:
    return [
        *(Tenet("mission", line) for line in mission.mission.splitlines()),
        *(Tenet(part, line) for part in _LISTS for line in getattr(mission, part)),
        *(Tenet("policies", policy) for policy in mission.policies.values()),
    ]
