"""Issues pairing codes. The first code on a stack makes its user the owner."""

from dataclasses import dataclass
from datetime import datetime

from kodama.app import App
from kodama.aws.keys import STACK, Shelf
from kodama.features.health.tasks import owners
from kodama.people import codes


@dataclass(frozen=True)
class Invitation:
    code: str
    owner: bool
    expires: datetime

    @property
    def command(self) -> str:
        return f"/pair {self.code}"


def invite(app: App, *, owner: bool = False) -> Invitation:
    owner = owner or not (owners(app) or _owner_is_invited(app))
    expires = app.now().replace(microsecond=0) + codes.PAIRING_LIFETIME
    return Invitation(codes.issue(app, "pair", lifetime=codes.PAIRING_LIFETIME, owner=owner), owner, expires)


def _owner_is_invited(app: App) -> bool:
    """Whether an unused owner's code exists, so that a second code doesn't make another owner."""
    return any(code.owner and not code.used_in for code in app.table.query(Shelf.CODE.of(STACK), codes.Code))
