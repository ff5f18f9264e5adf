"""Where everything is kept: the table's keys and the bucket's folders.

Every item and object belongs to one owner (a person, a room, a server or the stack) and is found by listing
that owner's shelves and folders. Export and erasure walk these tables, so they miss nothing that is added here.
"""

from enum import Enum, StrEnum
from typing import NamedTuple

STACK = "stack"


class Key(NamedTuple):
    partition: str
    name: str


class Shelf(StrEnum):
    """One kind of item. The partition key is `shelf#owner`; each comment gives the sort key."""

    PERSON = "person"  # one
    ROOM = "room"  # one
    SERVER = "server"  # one
    TALK = "talk"  # conversation
    TURN = "turn"  # conversation#stamp
    RECEIPT = "receipt"  # event id
    HANDLED = "handled"  # event id
    SENT = "sent"  # the platform's id of a message of ours that can be quoted
    MEMORY = "memory"  # memory id
    LOG = "log"  # position
    FORGETTINGS = "forgettings"  # one
    FORGOTTEN = "forgotten"  # memory id
    ORIGIN = "origin"  # time#origin id
    UNDO = "undo"  # the hash of its key
    IMPORT = "import"  # import id
    UPLOAD = "upload"  # upload id
    DRAFT = "draft"  # the id of a character that the owner has been shown
    SUMMARY = "summary"  # conversation#character
    FACTS = "facts"  # the person that they are about
    PAGE = "page"  # the id of the person or character that the page is about
    PAGE_FACT = "page-fact"  # person#memory id#part
    REVIEW = "review"  # time#kind
    REMINDER = "reminder"  # reminder id, or draft#person
    RITUAL = "ritual"  # kind
    FOLLOW_UPS = "follow-ups"  # one
    STOPPED = "stopped"  # shelf#name of the reminder, ritual or listening that was stopped
    MANNERS = "manners"  # one
    LIFE = "life"  # character
    THOUGHT = "thought"  # character#time
    ERRAND = "errand"  # errand id
    WISH = "wish"  # wish id
    LISTENING = "listening"  # conversation
    USAGE = "usage"  # day
    AUDIO = "audio"  # the name of a spoken reply's file
    OUTBOX = "outbox"  # event id
    TRANSCRIPT = "transcript"  # stamp#event id
    CODE = "code"  # the hash of a one-time code
    SIGN_INS = "sign-ins"  # one
    LIMIT = "limit"  # what is counted#period
    HEALTH = "health"  # problem

    def of(self, owner: str) -> str:
        return f"{self}#{owner}"

    def key(self, owner: str, *name: str) -> Key:
        return Key(self.of(owner), "#".join(name) or "-")


class Roster(Enum):
    """A stack-wide list of owners, so that no job scans the table. The sort key is `owner#name`."""

    PEOPLE = "people"
    ROOMS = "rooms"
    SUMMARIES_DUE = "summaries-due"
    EXPIRING = "expiring"
    INDEXES_DUE = "indexes-due"
    LATE_NOTES = "late-notes"
    REMINDERS = "reminders"
    RITUALS = "rituals"
    RESEARCH = "research"
    LISTENING = "listening"
    PIECES = "pieces"

    @property
    def partition(self) -> str:
        return f"roster#{self.value}"

    def key(self, owner: str, *name: str) -> Key:
        return Key(self.partition, "#".join((owner, "#".join(name))))


class Folder(StrEnum):
    """One kind of object. Its key is `folder/owner/name`; a persona's owner is the character."""

    PERSONAS = "personas"
    PROMPTS = "prompts"
    MISSIONS = "missions"
    VAULTS = "vaults"
    INDEXES = "indexes"
    EXPORTS = "exports"
    ACCESS = "access"
    WAITING = "waiting"
    UPLOADS = "uploads"
    AUDIO = "audio"
    PHOTOS = "album"  # Only personas and prompts may begin with a p, since one listing covers both.
    PICTURES = "shown"  # links to photos, and photos that are sealed for an undo

    def path(self, owner: str, *name: str) -> str:
        """With no name, the prefix of everything that the owner has here."""
        return f"{self}/{owner}/{'/'.join(name)}"
