"""Issues pairing codes. The first code on a stack makes its user the owner."""

from dataclasses import dataclass
from datetime import datetime

from kodama.app import App
from kodama.aws.keys import STACK, Shelf
from kodama.features.health.tasks import owners
from kodama.people import codes

_FROM_SETUP = "setup"


@dataclass(frozen=True)
class Invitation:
    code: str
    owner: bool
    expires: datetime

    @property
    def command(self) -> str:
        return f"/pair {self.code}"


def invite(app: App, *, owner: bool = False, issuer: str = "") -> Invitation:
    owner = owner or not (owners(app) or _owner_is_invited(app))
    expires = app.now().replace(microsecond=0) + codes.PAIRING_LIFETIME
    code = codes.issue(app, "pair", lifetime=codes.PAIRING_LIFETIME, issuer=issuer, owner=owner)
    return Invitation(code, owner, expires)


def invite_first_owner(app: App) -> Invitation:
    """Earlier runs' codes stay good, since one may already be open on the owner's phone."""
    return invite(app, owner=True, issuer=_FROM_SETUP)


def withdraw_spare_codes(app: App) -> None:
    """Once there is an owner, a code that setup left on a screen shouldn't make another."""
    for key, code in list(app.table.entries(Shelf.CODE.of(STACK), codes.Code)):
        if code.issuer == _FROM_SETUP and not code.used_in:
            app.table.delete(key)


def _owner_is_invited(app: App) -> bool:
    """Whether an unused owner's code exists, so that a second code doesn't make another owner."""
    return any(code.owner and not code.used_in for code in app.table.query(Shelf.CODE.of(STACK), codes.Code))
