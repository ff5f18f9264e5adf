"""/share and /ask: talking to someone else's past self, about the categories that they chose."""

import re
from collections.abc import Sequence
from dataclasses import replace

from kodama.aws.keys import Shelf
from kodama.chat import screening as guarding
from kodama.chat.context import Visit
from kodama.chat.keywords import first_word, keyword
from kodama.chat.past_self import consult, overruled, past_self_scene
from kodama.chat.recording import own_memory_id
from kodama.chat.scene import RECENT
from kodama.chat.scenes import query_for
from kodama.conversation.turns import Turn, recent_turns
from kodama.features.journal.commands import chosen_category
from kodama.memory.categories import label
from kodama.memory.mission import Mission
from kodama.memory.missions import read_mission
from kodama.memory.terms import normalise
from kodama.messages.outgoing import Button, Outgoing, notice
from kodama.people.access import is_member
from kodama.people.directory import all_people, change_person, get_person
from kodama.people.model import Person
from kodama.texts import Problem


def share(visit: Visit, text: str) -> Outgoing:
    if not text:
        return _overview(visit)
    if text == "+":
        visit.expect("/share")
        return visit.tell("guests.whom_to_share")
    allowed, me = visit.app.settings.allowed, visit.person
    others = [person for person in all_people(visit.app) if person.id not in me.scopes]
    guest, rest = _named(text, [person for person in others if is_member(person, allowed) or person.id in me.guests])
    words, before = [word for word in re.split(r"[\s,、]+", rest) if word], me.guests.get(guest.id, ())
    if [keyword(word) for word in words] == ["off"]:
        _grant(visit, guest, ())
    elif words:
        added = words[0] == "+"
        chosen = [chosen_category(visit, word) for word in words[added:]]
        _grant(visit, guest, tuple(dict.fromkeys((*(before if added else ()), *chosen))))
    shared = visit.person.guests.get(guest.id, ())
    buttons = [
        Button(label=f"+ {label(category, visit.language)}", command=f"/share {guest.id} + {category}")
        for category in me.categories
        if category not in shared
    ]
    buttons += [visit.button("guests.stop_button", f"/share {guest.id} off")] if shared else []
    key = "guests.shared" if shared else "guests.not_shared"
    return visit.tell(key, *buttons, name=_name(guest), categories=_labels(visit, shared))


def ask(visit: Visit, text: str) -> Outgoing:
    app, me = visit.app, visit.person
    known = filter(None, (get_person(app, host) for host in me.hosts))
    hosts = [host for host in known if me.id in host.guests and not host.blocked]
    if not text or not hosts:
        buttons = (Button(label=_name(host), command=f"/ask {host.id}") for host in hosts)
        return visit.tell("guests.whom_to_ask" if hosts else "guests.no_hosts", *buttons)
    host, question = _named(text, hosts)
    categories, name = host.guests[me.id], visit.say("guests.name", name=_name(host))
    if not question:
        visit.expect(f"/ask {host.id}")
        return visit.tell("guests.what_question", name=name, categories=_labels(visit, categories))
    if pause := guarding.pause(visit):
        return pause
    scene = replace(
        past_self_scene(visit, question),
        situation=visit.say("prompt.guest", host=_name(host)),
        turns=recent_turns(app, me.id, _conversation(host), limit=RECENT),
    )
    query = replace(query_for(visit, question), person=host.id, strengths={}, confirmed_categories=categories)
    spoken = consult(visit, scene, host.scopes, query, _mission(visit, host).for_guest(categories))
    if instead := overruled(visit, spoken):
        return instead
    # Kept apart from both people's own talk: the guest's words are nobody's memories.
    visit.keep_turn(*spoken.replies, conversation=_conversation(host), text=question, memories=(own_memory_id(visit),))
    bubbles = tuple(bubble.but(name=name) if bubble.name else bubble for bubble in spoken.bubbles)
    return Outgoing(bubbles=bubbles, buttons=(visit.button("guests.again_button", f"/ask {host.id}"),))


def _grant(visit: Visit, guest: Person, categories: tuple[str, ...]) -> None:
    app, me = visit.app, visit.person
    kept = {other: shared for other, shared in me.guests.items() if other != guest.id}
    if not set(me.guests.get(guest.id, ())) <= set(categories):
        # Their talk so far would carry what is no longer shared into the next prompt.
        turns = app.table.entries(Shelf.TURN.of(guest.id), Turn, prefix=f"{_conversation(me)}#")
        app.table.delete_many([key for key, _ in turns])
    visit.change_person(lambda person: person.but(guests=kept | ({guest.id: categories} if categories else {})))
    mine = (me.id,) if categories else ()
    change_person(app, guest.id, lambda person: person.but(hosts=(*(h for h in person.hosts if h != me.id), *mine)))


def _overview(visit: Visit) -> Outgoing:
    guests = list(filter(None, (get_person(visit.app, guest) for guest in visit.person.guests)))
    lines = (f"{_name(guest)}: {_labels(visit, visit.person.guests[guest.id])}" for guest in guests)
    buttons = [Button(label=_name(guest), command=f"/share {guest.id}") for guest in guests]
    buttons.append(visit.button("guests.add_button", "/share +"))
    return notice("\n".join((visit.say("guests.how", id=visit.person.id), *lines)), *buttons)


def _named(text: str, people: Sequence[Person]) -> tuple[Person, str]:
    """The person that the text starts with, by id, account or name, and the rest of the text."""
    word, rest = first_word(text)
    if exact := [person for person in people if word in (person.id, person.account)]:
        return exact[0], rest
    words = text.split()
    for count in range(min(len(words), 4), 0, -1):
        named = [person for person in people if normalise(_name(person)) == normalise(" ".join(words[:count]))]
        # Anyone can take a display name, so a second person with it must never be picked by chance.
        if len(named) > 1:
            raise Problem("guests.several")
        if named:
            return named[0], "".join(text.split(maxsplit=count)[count:])
    raise Problem("guests.nobody", name=word[:40])


def _mission(visit: Visit, host: Person) -> Mission:
    try:
        return read_mission(visit.app, host.scopes)
    except Problem:
        return Mission()  # Its message would quote the host's file.


def _conversation(host: Person) -> str:
    return f"guest:{host.id}"


def _name(person: Person) -> str:
    return person.name or person.account.partition(":")[2]


def _labels(visit: Visit, categories: Sequence[str]) -> str:
    return ", ".join(label(category, visit.language) for category in categories)
