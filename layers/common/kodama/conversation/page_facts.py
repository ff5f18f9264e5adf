"""The dated facts on a person's page in the friend book, which is shared by a server's open channels.

Each fact is an item of its own, so that it can expire, and says where it was said. Whether it may be shown somewhere
else is decided on reading, since a channel may have been closed in between.
"""

from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import cache

from kodama.app import App
from kodama.aws.keys import Key, Shelf
from kodama.aws.table import Guard
from kodama.conversation.friend_book import Page
from kodama.ids import server_id
from kodama.memory.facts import Fact
from kodama.messages.incoming import Place
from kodama.people.directory import get_room
from kodama.records import Derived
from kodama.sources import quoting, voice

MOST_FACTS = 60
CAUGHT = "caught"
"""The part of a message that code picked out, before any model read it."""


class PageFact(Fact):
    person: str
    said_in: Place
    message: str
    """The id of the memory that it comes from."""
    part: str
    """Tells one message's facts apart."""
    shared: bool = False
    """Every member of the server could read the channel when it was said."""
    noted: bool = False
    """A model wrote the text, since light privacy lets the words themselves go."""
    expires: datetime | None = None

    @property
    def key(self) -> Key:
        return fact_key(self.said_in, self.person, self.message, self.part)

    @property
    def cited(self) -> Derived:
        return quoting((*self.sources, page_voice(owner_of(self.said_in), self.person)))


def owner_of(place: Place) -> str:
    """The server, or a room that is in none."""
    return server_id(place.channel, place.server) if place.server else place.scope


def page_voice(owner: str, person: str) -> str:
    """A source for all that is on one page, for erasing its person once the facts have expired."""
    return voice(owner, person)


def fact_key(place: Place, person: str, message: str, part: str) -> Key:
    return Shelf.PAGE_FACT.key(owner_of(place), person, message, part)


def page_key(place: Place, person: str) -> Key:
    """The page that has their names, and says when their facts were last cleared."""
    return Shelf.PAGE.key(owner_of(place), person)


def stored_facts(app: App, place: Place, person: str) -> list[PageFact]:
    """From every channel, so not for showing: see `facts_for`."""
    return app.table.query(Shelf.PAGE_FACT.of(owner_of(place)), PageFact, prefix=f"{person}#")


def facts_for(app: App, place: Place, page: Page, facts: Iterable[PageFact]) -> Iterator[PageFact]:
    """Those that may be shown in this place. The platform is asked about a channel only when its fact is reached."""
    is_open = cache(app.channel(place).is_open)
    for fact in facts:
        if page.is_cleared(fact.time):
            continue
        if fact.said_in == place or (fact.shared and is_open(place) and is_open(fact.said_in)):
            yield fact


def standing(facts: Iterable[PageFact]) -> list[PageFact]:
    """Newest first, each thing once, and the person's own words rather than a note on them."""
    facts = sorted(facts, key=lambda fact: fact.time, reverse=True)
    quoted = {fact.message for fact in facts if not fact.noted}
    once: dict[tuple[Place, str], PageFact] = {}
    for fact in facts:
        if not fact.closed and not (fact.noted and fact.message in quoted):
            once.setdefault((fact.said_in, fact.text), fact)
    return list(once.values())


def read_page_facts(app: App, place: Place, person: str) -> list[PageFact]:
    page = app.table.get(page_key(place, person), Page) or Page()
    return list(facts_for(app, place, page, stored_facts(app, place, person)))


def put_facts(app: App, facts: Iterable[PageFact], unchanged: Guard | None) -> None:
    for fact in facts:
        app.table.put(fact.key, fact, expires=fact.expires, guard=unchanged)


def clear_facts(app: App, place: Place, person: str, until: datetime) -> None:
    """Nothing is drawn again from what they said before."""
    app.table.update(page_key(place, person), Page, lambda page: (page or Page()).but(cleared=until))
    tidy(app, place, person)


def tidy(app: App, place: Place, person: str) -> None:
    """Delete what was cleared, opted out of, or read again by a model, and the oldest beyond the limit.

    A job calls it after writing, so a page that was cleared while the job ran is left empty too.
    """
    page, room = app.table.get(page_key(place, person), Page) or Page(), get_room(app, place.scope)
    is_out = bool(room and person in room.opted_out)
    facts = stored_facts(app, place, person)
    drawn_on = {fact.message for fact in facts if fact.part != CAUGHT and not fact.noted}
    wanted = [
        fact
        for fact in facts
        if not (page.is_cleared(fact.time) or (is_out and fact.said_in == place))
        if not (fact.part == CAUGHT and fact.message in drawn_on)
    ]
    wanted.sort(key=lambda fact: (not fact.closed, fact.topic == "health", not fact.expires, fact.time), reverse=True)
    app.table.delete_many(fact.key for fact in facts if fact not in wanted[:MOST_FACTS])
