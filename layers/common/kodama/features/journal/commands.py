"""/note, /mode and /categories."""

import re

from kodama.chat.attachments import Heard
from kodama.chat.context import Visit
from kodama.chat.keywords import first_word, subcommand
from kodama.chat.recording import memory_of
from kodama.conversation.talk import choose
from kodama.features.journal import actions as journal
from kodama.features.memories.commands import own_memory
from kodama.forgetting.sweep import Doomed, sweep_in
from kodama.memory import recall, store
from kodama.memory.categories import find_category, label
from kodama.memory.terms import normalise
from kodama.messages.outgoing import Button, Outgoing, notice
from kodama.texts import Problem

# LINE shows at most 13 buttons.
_MOST_CATEGORIES = 12
_STRENGTHS = {"weak": 0.5, "normal": 1.0, "strong": 2.0}


def note(visit: Visit, text: str) -> Outgoing:
    if not text:
        visit.expect("/note")
        return visit.tell("journal.what_to_note")
    tag, rest = first_word(text)
    category = find_category(tag, visit.person.categories) if tag[0] in "#＃" and rest else None
    entry = memory_of(visit, rest if category else text)
    return journal.acknowledge(visit, Heard(entry.text, (entry,)), category=category or "")


def mode(visit: Visit, text: str) -> Outgoing:
    chosen, _ = subcommand(text)
    buttons = {
        "journal": visit.button("journal.button", "/mode journal"),
        "reply": visit.button("journal.reply_button", "/mode reply"),
    }
    if chosen not in buttons:
        return visit.tell("journal.which_mode", *buttons.values(), mode=visit.say(f"settings.mode_{visit.talk.mode}"))
    visit.talk = choose(visit.app, visit.place, mode=chosen)
    return visit.tell(f"journal.mode_{chosen}", *(button for name, button in buttons.items() if name != chosen))


def categories(visit: Visit, text: str) -> Outgoing:
    action, rest = subcommand(text)
    if action == "file":
        return _file(visit, *first_word(rest))
    if action == "strength":
        return _strength(visit, *first_word(rest))
    if action == "add" and not rest:
        visit.expect("/categories add")
        return visit.tell("journal.which_new_category")
    if action == "add":
        _add(visit, rest)
    elif action == "remove":
        _remove(visit, chosen_category(visit, rest))
    elif action:
        return _strength(visit, *first_word(text))
    return _overview(visit)


def chosen_category(visit: Visit, name: str) -> str:
    if category := find_category(name, visit.person.categories):
        return category
    known = ", ".join(label(category, visit.language) for category in visit.person.categories)
    raise Problem("journal.no_such_category", name=name[:40], known=known)


def _overview(visit: Visit) -> Outgoing:
    counts, person = recall.category_counts(recall.catch_up(visit.app, visit.scopes)), visit.person
    lines = (
        visit.say(
            "journal.category_line",
            name=label(c, visit.language),
            count=counts.get(c, 0),
            strength=person.strengths.get(c, 1),
        )
        for c in person.categories
    )
    text = "\n".join((visit.say("journal.categories"), *lines))
    return notice(text, *_buttons(visit, "/categories strength"), visit.button("journal.add_button", "/categories add"))


def _buttons(visit: Visit, command: str) -> list[Button]:
    return [Button(label=label(name, visit.language), command=f"{command} {name}") for name in visit.person.categories]


def _add(visit: Visit, name: str) -> None:
    name, known = normalise(name).lstrip("#"), visit.person.categories
    if not re.fullmatch(r"[\w-]{1,20}", name):
        raise Problem("journal.bad_category")
    if find_category(name, known):
        return
    if len(known) >= _MOST_CATEGORIES:
        raise Problem("journal.too_many_categories", most=_MOST_CATEGORIES)
    visit.prefer(categories=(*known[:-1], name, known[-1]))


def _remove(visit: Visit, category: str) -> None:
    # The last one takes whatever fits nowhere else.
    if category == visit.person.categories[-1]:
        raise Problem("journal.last_category", name=label(category, visit.language))
    if any(category in shared for shared in visit.person.guests.values()):
        raise Problem("journal.category_is_shared", name=label(category, visit.language))
    visit.prefer(
        categories=tuple(name for name in visit.person.categories if name != category),
        strengths={name: strength for name, strength in visit.person.strengths.items() if name != category},
    )


def _strength(visit: Visit, name: str, value: str) -> Outgoing:
    category = chosen_category(visit, name)
    if not value:
        choices = (
            visit.button(f"journal.{word}", f"/categories strength {category} {n}") for word, n in _STRENGTHS.items()
        )
        remove = visit.button("journal.remove_button", f"/categories remove {category}")
        return visit.tell("journal.which_strength", *choices, remove, name=label(category, visit.language))
    if not re.fullmatch(r"\d(\.\d{1,2})?", number := normalise(value), re.ASCII) or not 0.1 <= float(number) <= 3:
        raise Problem("journal.bad_strength", value=value[:20])
    visit.prefer(strengths=visit.person.strengths | {category: float(number)})
    return _overview(visit)


def _file(visit: Visit, memory_id: str, name: str) -> Outgoing:
    memory = own_memory(visit, memory_id)
    if not name:
        return visit.tell("journal.which_category", *_buttons(visit, f"/categories file {memory.id}"))
    category = chosen_category(visit, name)
    store.change(visit.app, memory.scope, memory.id, lambda old: old.but(category=category, category_confirmed=True))
    if category != memory.category:
        sweep_in(visit.app, list(visit.person.guests), Doomed(frozenset({memory.id})))
    return visit.tell("journal.filed", category=label(category, visit.language))
