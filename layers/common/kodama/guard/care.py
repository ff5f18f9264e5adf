"""The answer to signs of self-harm. It is fixed text, so it needs no model and no budget."""

from kodama.texts import Language, say


def care_message(language: Language, timezone: str) -> str:
    lines = say(language, "guard.lines_anywhere")
    return say(language, "guard.care", lines=lines, emergency=say(language, "guard.emergency_anywhere"))
