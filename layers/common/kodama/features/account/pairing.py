"""/pair, /admit and /link."""

from datetime import timedelta

from kodama.chat.context import Visit
from kodama.chat.keywords import subcommand
from kodama.features.account.commands import language_buttons
from kodama.forgetting.sweep import Doomed, sweep_in
from kodama.memory import store
from kodama.messages.outgoing import Outgoing
from kodama.people import codes
from kodama.people.directory import admit_room, change_person, get_person
from kodama.people.model import Person, Privacy
from kodama.texts import Problem

_LINK_MINUTES = 10
_MOST_LINKED = 3


def pair(visit: Visit, code: str) -> Outgoing:
    if not code:
        return visit.tell("pairing.already" if visit.member else "pairing.how")
    redeemed = codes.redeem(visit.app, "pair", code, person=visit.person.id, event=visit.incoming.id)
    visit.change_person(lambda person: person.but(paired=True, owner=person.owner or redeemed.owner))
    if not visit.place.private:
        return visit.tell("pairing.paired_in_room", visit.button("pairing.admit_button", "/admit"))
    return visit.tell("pairing.paired", *language_buttons("start"))


def admit(visit: Visit, text: str) -> Outgoing:
    if visit.place.private:
        return visit.tell("pairing.admit_where")
    if not visit.member:
        return visit.tell("pairing.admit_who")
    leaving = subcommand(text)[0] == "off"
    visit.room = admit_room(visit.app, visit.place, by="" if leaving else visit.person.id)
    if leaving:
        return visit.tell("pairing.still_allowed" if visit.served else "pairing.dismissed")
    return visit.tell(
        "pairing.admitted", visit.button("privacy.button", "/privacy"), visit.button("help.button", "/help")
    )


def link(visit: Visit, text: str) -> Outgoing:
    word, _ = subcommand(text)
    if word == "off":
        return _unlink(visit)
    if word not in ("", "new"):
        return _join(visit, text)
    if not visit.member:
        return visit.tell("pairing.how")
    if visit.person.linked and not word:
        buttons = visit.button("pairing.unlink_button", "/link off"), visit.button("pairing.link_button", "/link new")
        return visit.tell("pairing.is_linked", *buttons)
    visit.change_person(lambda person: person)
    code = codes.issue(visit.app, "link", lifetime=timedelta(minutes=_LINK_MINUTES), issuer=visit.person.id)
    return visit.tell("pairing.link_code", code=code, minutes=_LINK_MINUTES)


def _join(visit: Visit, code: str) -> Outgoing:
    app, me = visit.app, visit.person
    first = get_person(app, codes.redeem(app, "link", code, person=me.id, event=visit.incoming.id).issuer)
    if first is None or first.blocked or first.id == me.id:
        raise Problem("pairing.link_elsewhere")
    everyone = tuple(dict.fromkeys((*first.scopes, *me.scopes)))
    if len(everyone) > _MOST_LINKED:
        raise Problem("pairing.too_many_links", most=_MOST_LINKED)
    # Linking must not show companions a journal that either account kept from them.
    shared = first.journal_shared and (me.journal_shared or not visit.known)
    privacy = max(first.privacy, me.privacy, key=list(Privacy).index)

    def joined(person: Person) -> Person:
        others = tuple(scope for scope in everyone if scope != person.id)
        return person.but(linked=others, journal_shared=shared, privacy=privacy)

    visit.change_person(lambda person: joined(person).but(paired=person.paired or not visit.member))
    for other in visit.person.linked:
        change_person(app, other, joined)
    return visit.tell("pairing.linked", visit.button("pairing.unlink_button", "/link off"))


def _unlink(visit: Visit) -> Outgoing:
    app, me = visit.app, visit.person
    if not me.linked:
        return visit.tell("pairing.not_linked")
    own = Doomed(frozenset(memory.id for memory in store.everything(app, me.id)))
    for other in me.linked:
        change_person(app, other, lambda person: person.but(linked=tuple(s for s in person.linked if s != me.id)))
        # What was written from the other side's memories would be out of reach when one of them is forgotten.
        sweep_in(app, [other], own)
        sweep_in(app, [me.id], Doomed(frozenset(memory.id for memory in store.everything(app, other))))
    visit.change_person(lambda person: person.but(linked=()))
    return visit.tell("pairing.unlinked")
