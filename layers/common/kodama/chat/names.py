"""Characters' names, and whom a message calls."""

import re
from collections.abc import Sequence

from kodama.actions import Context
from kodama.aws.keys import Shelf
from kodama.chat.context import ChatContext
from kodama.memory.terms import normalise
from kodama.personas.library import PersonaLibrary
from kodama.records import Record
from kodama.texts import LANGUAGES

# The bot's own name is also a word and a train, so in Japanese it counts only as a call.
_KODAMA = re.compile(
    r"(?<![a-z])kodama(?![a-z])|^(?:ねえ|おい)?[、\s]*(?:こだま|コダマ|木霊)(?:さん|ちゃん|くん)?(?:[、,!?\s]|$)"
)
_CALLS = tuple(
    re.compile(pattern, re.DOTALL | re.IGNORECASE)
    for pattern in (
        r"\s*(?:(?:hey|hi|ねえ|ねぇ)[、, ]*)?(?P<name>@?[^\W\d]{1,12})[、,!！:\s]+(?P<rest>.+)",
        r"(?P<rest>.+)[、,] ?(?P<name>[^\W\d]{1,12})[?？!！.。]*",
        # Japanese needs no comma. With a particle after it, though, the name is part of the sentence.
        r"(?P<name>(?>[ァ-ヶー]{2,12}|[一-龥]{2,4}(?=さん|ちゃん|くん))(?>さん|ちゃん|くん)?+)"
        r"(?![とはがにのをもへだ以抜]|って|から)(?P<rest>.+)",
    )
)
_KATAKANA = "[ァ-ヶー]"


def named_in(text: str, library: PersonaLibrary, cast: Sequence[str], *, or_kodama: bool = False) -> list[str]:
    """The characters that it names, in the order that it names them."""
    written = normalise(text)
    places = {}
    for character in cast:
        personas = filter(None, (library.get(character, language) for language in LANGUAGES))
        names = {normalise(name) for persona in personas for name in (persona.name, *persona.aliases) if name}
        found = (re.search(_as_a_word(name), written) for name in names)
        if starts := [match.start() for match in found if match]:
            places[character] = min(starts)
    named = sorted(places, key=places.__getitem__)
    return named or (list(cast) if or_kodama and _KODAMA.search(written) else [])


def _as_a_word(name: str) -> str:
    """Not inside a longer word of the same script: neither "nimbostratus" nor ニンボウ calls Nimbo."""
    before, after = (_KATAKANA if re.fullmatch(_KATAKANA, end) else "[a-z0-9]" for end in (name[0], name[-1]))
    return f"(?<!{before}){re.escape(name)}(?!{after})"


def is_for_us(ctx: ChatContext) -> bool:
    incoming, app = ctx.incoming, ctx.app
    if ctx.place.private or incoming.addressed:
        return True
    if named_in(incoming.text, app.shared(PersonaLibrary), ctx.talk.cast, or_kodama=True):
        return True
    quoted = incoming.quoted_id and not ctx.offline
    return bool(quoted and app.table.get(Shelf.SENT.key(ctx.scope, incoming.quoted_id), Record) is not None)


def without_call(ctx: ChatContext, text: str) -> str:
    """In a group a request comes with a character's name, which is no part of it."""
    for call in filter(None, (pattern.fullmatch(text) for pattern in _CALLS)):
        name, library = re.sub("(?:さん|ちゃん|くん)$", "", call["name"]).lstrip("@"), ctx.app.shared(PersonaLibrary)
        # Without its last letter it must name nobody, or 「ニンボと話したい、今すぐ」 would lose its request.
        if named_in(name, library, ctx.talk.cast, or_kodama=True) and not named_in(name[:-1], library, ctx.talk.cast):
            return call["rest"]
    return text


def name_of(ctx: Context, character: str) -> str:
    persona = ctx.app.shared(PersonaLibrary).get(character, ctx.language)
    return persona.name if persona else character
