"""/mission: show it, edit it a line at a time, or draft it in a short interview."""

import re

from kodama.actions import Context, Response, expect, invoke, respond
from kodama.chat.context import Handlers
from kodama.chat.keywords import first_word, means, subcommand
from kodama.features.mission import actions
from kodama.memory.categories import category_of, find_category, label
from kodama.memory.mission import LISTS, Mission, Voice, parse_mission
from kodama.memory.terms import normalise
from kodama.texts import Problem

_QUESTIONS: tuple[str, ...] = ("mission", *LISTS)


def mission(ctx: Context, text: str) -> Response:
    word, rest = subcommand(text)
    if word == "file":
        return _shown(ctx, invoke(actions.save, ctx, parse_mission(rest, "mission.yaml")))
    current = invoke(actions.get, ctx)  # First, so that a broken file is named before any question is asked.
    if word == "interview":
        return _interview(ctx, current, *first_word(rest))
    if word == "edit":
        return ctx.tell(
            "mission.how_to_edit", *(ctx.button(f"mission.label_{it}", f"/mission {it}") for it in _QUESTIONS)
        )
    if word in _QUESTIONS and not rest:
        return ctx.tell(f"mission.ask_{word}", ctx.button("memories.cancel_button", "/mission")) + expect(
            f"/mission {word}"
        )
    if word in _QUESTIONS:
        return _shown(ctx, _add(ctx, word, rest))
    if word == "remove":
        return _remove(ctx, *subcommand(rest))
    if word in ("policy", "role", "template", "length"):
        return _shown(ctx, _set_voice(ctx, word, rest))
    return ctx.tell("mission.how_to_edit") if word else _shown(ctx, current, news="")


def _interview(ctx: Context, current: Mission, question: str, answer: str) -> Response:
    """Each answer is saved as it comes, in the person's own words."""
    following = _QUESTIONS
    if question in _QUESTIONS:
        current = _add(ctx, question, answer) if answer and not means(answer, "skip") else current
        following = _QUESTIONS[_QUESTIONS.index(question) + 1 :]
    if not following:
        return _shown(ctx, current, "mission.drafted")
    command = f"/mission interview {following[0]}"
    progress = f"({len(_QUESTIONS) - len(following) + 1}/{len(_QUESTIONS)})"
    buttons = ctx.button("mission.skip_button", f"{command} skip"), ctx.button("mission.stop_button", "/mission")
    return respond(f"{progress} {ctx.say(f'mission.ask_{following[0]}')}", *buttons) + expect(command, minutes=60)


def _add(ctx: Context, part: str, text: str) -> Mission:
    return invoke(actions.add, ctx, part, [text] if part == "mission" else lines_in(text))


def lines_in(text: str) -> list[str]:
    return list(filter(None, (line.strip(" \u3000・-") for line in re.split(r"[\n;；]", text))))


def _remove(ctx: Context, part: str, number: str) -> Response:
    if part == "history":
        invoke(actions.forget_history, ctx)
        return ctx.tell("mission.history_gone")
    digits = re.fullmatch(r"\d{1,4}", normalise(number))
    return _shown(ctx, invoke(actions.remove, ctx, part, int(digits[0]) if digits else 0))


def _set_voice(ctx: Context, word: str, text: str) -> Mission:
    name, rest = first_word(text)
    category = category_of(ctx.person, name) if word == "policy" else find_category(name, ctx.person.categories)
    value = rest if category else text
    if word == "length" and not re.fullmatch(r"\d{0,4}", value := normalise(value), re.ASCII):
        raise Problem("mission.bad_length", file="mission.yaml", where="voice")
    return invoke(
        actions.set_voice, ctx, category, {"max_chars": int(value or 0)} if word == "length" else {word: value}
    )


def _shown(ctx: Context, current: Mission, news: str = "mission.saved") -> Response:
    blocks = [f"{ctx.say('mission.label_mission')}\n{current.mission}"] if current.mission else []
    for name in LISTS:
        if lines := [f"{number}. {line}" for number, line in enumerate(getattr(current, name), 1)]:
            blocks.append("\n".join((ctx.say(f"mission.label_{name}"), *lines)))
    voices = {ctx.say("mission.everywhere"): current.voice}
    voices |= {label(category, ctx.language): voice for category, voice in current.categories.items()}
    blocks += [
        f"{name} / {ctx.say(f'mission.label_{field}')}\n{value}"
        for name, voice in voices.items()
        for field in Voice.model_fields
        if (value := getattr(voice, field))
    ]
    if not blocks:
        return ctx.tell("mission.none", ctx.button("mission.interview_button", "/mission interview"))
    text = "\n\n".join(filter(None, (news and ctx.say(news), *blocks)))
    return respond(text, ctx.button("mission.edit_button", "/mission edit"))


HANDLERS: Handlers = {"mission": mission}
