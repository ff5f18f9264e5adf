"""The voices that a persona may name for its spoken replies. They are Amazon Polly's."""

from kodama.personas.model import Persona
from kodama.texts import Language

VOICES: dict[Language, tuple[str, ...]] = {
    "ja": ("Tomoko", "Kazuha", "Mizuki", "Takumi"),
    "en": (
        *("Joanna", "Danielle", "Kendra", "Kimberly", "Ruth", "Salli", "Gregory", "Joey", "Matthew", "Stephen"),
        *("Ivy", "Justin", "Kevin", "Amy", "Emma", "Arthur", "Brian", "Aria", "Ayanda", "Kajal", "Niamh", "Olivia"),
    ),
}
"""The first of each language is its default."""


def find_voice(name: str, language: Language) -> str | None:
    return next((voice for voice in VOICES[language] if voice.casefold() == name.casefold()), None)


def voice_of(persona: Persona | None, language: Language) -> str:
    """A character that is written in one language speaks the other in the default voice."""
    return persona.voice if persona and persona.voice in VOICES[language] else VOICES[language][0]
