"""A mission as the fields of a form, and as plain lines to compare."""

import unicodedata

from flask import request

from kodama.memory.categories import label
from kodama.memory.mission import LISTS, LONGEST, REPLY_LENGTHS, TEMPLATE_PLACEHOLDERS, Mission, Voice
from kodama.pages.requests import typed, viewer
from kodama.personas.templates import placeholders
from kodama.texts import Problem

ALWAYS = ""
"""In place of a category, for the voice that all of them fall back to."""


def voices(mission: Mission) -> dict[str, Voice]:
    """One for each of the person's categories, and for any other that the mission still names."""
    return {ALWAYS: mission.voice} | dict.fromkeys(viewer().person.categories, Voice()) | mission.categories


def title_of(category: str) -> str:
    return label(category, viewer().language) if category else viewer().say("mission_always")


def typed_mission() -> Mission:
    """Space around a text is dropped, and so is an empty row. A voice's fields are named like `policy:work`."""
    categories = (field.removeprefix("policy:") for field in request.form if field.startswith("policy:"))
    spoken = {category: voice for category in categories if (voice := _typed_voice(category)) != Voice()}
    rows = {name: [row.replace("\r\n", "\n").strip() for row in request.form.getlist(name)] for name in LISTS}
    mission = Mission(
        mission=typed("mission").strip(),
        **{name: tuple(filter(None, texts)) for name, texts in rows.items()},
        voice=spoken.pop(ALWAYS, Voice()),
        categories=spoken,
    )
    if (size := len(mission.to_yaml())) > LONGEST:
        raise Problem("page_mission.mission_too_long", over=size - LONGEST)
    return mission


def as_lines(mission: Mission) -> str:
    say = viewer().say
    parts = {say("mission_statement"): [mission.mission]}
    parts |= {say(f"mission_{name}"): getattr(mission, name) for name in LISTS}
    for category, voice in voices(mission).items():
        parts |= {f"{title_of(category)} / {say(f'mission_{name}')}": [value] for name, value in voice}
    return "\n".join(f"{title}: {text}" for title, texts in parts.items() for text in texts if text)


def _typed_voice(category: str) -> Voice:
    text = {name: typed(f"{name}:{category}").strip() for name in Voice.model_fields}
    length = unicodedata.normalize("NFKC", text.pop("max_chars"))
    if length and not (length.isdecimal() and len(length) < 5 and int(length) in REPLY_LENGTHS):
        low, high = REPLY_LENGTHS[0], REPLY_LENGTHS[-1]
        raise Problem("page_mission.mission_bad_length", where=title_of(category), low=low, high=high)
    if unknown := placeholders(text["template"]) - TEMPLATE_PLACEHOLDERS:
        raise Problem("page_mission.mission_bad_placeholder", where=title_of(category), name=min(unknown))
    return Voice(**text, max_chars=int(length or 0))
