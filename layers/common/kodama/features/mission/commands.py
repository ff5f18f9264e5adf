"""/mission: show it, edit it a line at a time, or draft it in a short interview."""

import re

from kodama.chat.context import Visit
from kodama.chat.keywords import first_word, means, subcommand
from kodama.features.journal.commands import chosen_category
from kodama.memory.categories import find_category, label
from kodama.memory.mission import LISTS, Mission, Voice, parse_mission
from kodama.memory.missions import forget_history, read_mission, save_mission
from kodama.memory.terms import normalise
from kodama.messages.outgoing import Outgoing, notice
from kodama.texts import Problem

_QUESTIONS: tuple[str, ...] = ("mission", *LISTS)


def mission(visit: Visit, text: str) -> Outgoing:
    action, rest = subcommand(text)
    if action == "file":
        return _saved(visit, parse_mission(rest, "mission.yaml"))
    current = read_mission(visit.app, visit.scopes)
    if action == "interview":
        return _interview(visit, current, *first_word(rest))
    if action == "edit":
        buttons = (visit.button(f"mission.label_{name}", f"/mission {name}") for name in _QUESTIONS)
        return visit.tell("mission.how_to_edit", *buttons)
    if action in _QUESTIONS and not rest:
        visit.expect(f"/mission {action}")
        return visit.tell(f"mission.ask_{action}", visit.button("memories.cancel_button", "/mission"))
    if action in _QUESTIONS:
        return _saved(visit, _with(current, action, rest))
    if action == "remove" and subcommand(rest)[0] == "history":
        forget_history(visit.app, visit.scopes, current)
        return visit.tell("mission.history_gone")
    if action == "remove":
        return _saved(visit, _without(current, rest))
    if action in ("policy", "role", "template", "length"):
        return _saved(visit, _with_voice(visit, current, action, rest))
    return _shown(visit, current) if not action else visit.tell("mission.how_to_edit")


def _interview(visit: Visit, current: Mission, question: str, answer: str) -> Outgoing:
    """Each answer is saved as it comes, in the person's own words."""
    following = _QUESTIONS
    if question in _QUESTIONS:
        if answer and not means(answer, "skip"):
            current = _with(current, question, answer)
            save_mission(visit.app, visit.scopes, current)
        following = _QUESTIONS[_QUESTIONS.index(question) + 1 :]
    if not following:
        return _shown(visit, current, "mission.drafted")
    visit.expect(command := f"/mission interview {following[0]}", minutes=60)
    progress = f"({len(_QUESTIONS) - len(following) + 1}/{len(_QUESTIONS)})"
    buttons = visit.button("mission.skip_button", f"{command} skip"), visit.button("mission.stop_button", "/mission")
    return notice(f"{progress} {visit.say(f'mission.ask_{following[0]}')}", *buttons)


def _with(current: Mission, field: str, text: str) -> Mission:
    if field == "mission":
        return current.but(mission=text)
    added = (line.strip(" \u3000・-") for line in re.split(r"[\n;；]", text))
    return current.but(**{field: tuple(dict.fromkeys((*getattr(current, field), *filter(None, added))))})


def _without(current: Mission, text: str) -> Mission:
    field, number = subcommand(text)
    lines = dict(enumerate(getattr(current, field), 1)) if field in LISTS else {}
    if field == "mission":
        return current.but(mission="")
    if not any(str(known) == normalise(number) for known in lines):
        raise Problem("mission.no_such_line")
    return current.but(**{field: tuple(line for known, line in lines.items() if str(known) != normalise(number))})


def _with_voice(visit: Visit, current: Mission, action: str, text: str) -> Mission:
    name, rest = first_word(text)
    category = chosen_category(visit, name) if action == "policy" else find_category(name, visit.person.categories)
    value = rest if category else text
    if action == "length" and not re.fullmatch(r"\d{0,4}", value := normalise(value), re.ASCII):
        raise Problem("mission.bad_length", file="mission.yaml", where="voice")
    change = {"max_chars": int(value or 0)} if action == "length" else {action: value}
    if category is None:
        return current.but(voice=current.voice.but(**change))
    return current.but(
        categories=current.categories | {category: current.categories.get(category, Voice()).but(**change)}
    )


def _saved(visit: Visit, changed: Mission) -> Outgoing:
    save_mission(visit.app, visit.scopes, changed)
    return _shown(visit, changed, "mission.saved")


def _shown(visit: Visit, current: Mission, news: str = "") -> Outgoing:
    blocks = [f"{visit.say('mission.label_mission')}\n{current.mission}"] if current.mission else []
    for name in LISTS:
        if lines := [f"{number}. {line}" for number, line in enumerate(getattr(current, name), 1)]:
            blocks.append("\n".join((visit.say(f"mission.label_{name}"), *lines)))
    voices = {visit.say("mission.everywhere"): current.voice}
    voices |= {label(category, visit.language): voice for category, voice in current.categories.items()}
    blocks += [
        f"{name} / {visit.say(f'mission.label_{field}')}\n{value}"
        for name, voice in voices.items()
        for field in Voice.model_fields
        if (value := getattr(voice, field))
    ]
    if not blocks:
        return visit.tell("mission.none", visit.button("mission.interview_button", "/mission interview"))
    return notice(
        "\n\n".join(filter(None, (news and visit.say(news), *blocks))),
        visit.button("mission.edit_button", "/mission edit"),
    )
