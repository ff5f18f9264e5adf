"""Which of the cast answer a message, in what order, and who may pass."""

import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from random import Random

from kodama.chat.context import ChatContext
from kodama.chat.names import named_in
from kodama.chat.scene import Scene
from kodama.memory.intents import Intent, intent_of
from kodama.memory.terms import normalise
from kodama.personas.library import PersonaLibrary

_EVERYONE = re.compile(
    r"\b(?:every(?:one|body) else|(?:all|both|each|rest) of you|you (?:all|both|two|three|lot|guys)|y'?all)\b"
    r"|(?:^|[,、] ?|and )(?:every(?:one|body)|the others)\b"
    r"|(?:みんな|みなさん|皆|全員|[二三23]人とも|ふたりとも|(?:ほか|他)の[二2]人)(?:は|も|どう|[,、?])"
)
_ALL_BUT = re.compile(r"\b(?:(?:any|every)(?:one|body) (?:but|except)|not you,?) \w+|[^ぁ-ん\W]+(?:さん)?(?:以外|抜き)")
_STILL_TALKING = timedelta(minutes=5)
_HITS_FOR_AN_ASIDE = 2


def in_order(ctx: ChatContext, scenes: Sequence[Scene]) -> list[Scene]:
    """Whoever is named or quoted answers alone, unless the rest are asked too."""
    by_id = {scene.persona.id: scene for scene in scenes}
    if ctx.uncalled:
        partners = [by_id[it] for it in ctx.talk.floor.speakers if it in by_id]
        return [replace(scene, may_pass="uncalled") for scene in partners]
    if len(scenes) == 1:
        return list(scenes)
    message = scenes[0].message
    library = ctx.app.shared(PersonaLibrary)
    left_out = named_in(" ".join(it[0] for it in _ALL_BUT.finditer(normalise(message))), library, list(by_id))
    scenes = [scene for scene in scenes if scene.persona.id not in left_out] or scenes
    named = [by_id[it] for it in named_in(message, library, list(by_id)) if it not in left_out]
    if not _EVERYONE.search(normalise(message)) and (alone := named or _quoted(scenes)):
        return alone
    rest = (scene for scene in _shuffled(ctx, scenes) if not any(scene is it for it in named))
    return [*named, *(replace(scene, may_pass="company") for scene in rest)]


def for_an_aside(scene: Scene) -> Scene:
    """Once small talk has been answered, the others add one sentence at most, and need little to go on."""
    message = normalise(scene.message)
    if intent_of(message) is not Intent.TALK or _EVERYONE.search(message):
        return scene
    found = replace(scene.found, hits=scene.found.hits[:_HITS_FOR_AN_ASIDE])
    return replace(scene, found=found, inner=scene.inner.but(current=""))


def _quoted(scenes: Sequence[Scene]) -> list[Scene]:
    """A quote leads to its whole turn, so it tells who is meant only if one character spoke in it."""
    return [it for it in scenes if it.quoted and [reply.speaker for reply in it.quoted.replies] == [it.persona.id]]


def _shuffled(ctx: ChatContext, scenes: Sequence[Scene]) -> list[Scene]:
    """One who has just spoken alone goes on. Otherwise the opener is anyone but the last one."""
    order = Random(ctx.request).sample(list(scenes), len(scenes))
    if (last := next((turn for turn in reversed(ctx.turns) if turn.replies), None)) is None:
        return order
    opener = last.replies[0].speaker
    if len(last.replies) == 1 and (not last.text or ctx.time - last.time < _STILL_TALKING):
        return sorted(order, key=lambda scene: scene.persona.id != opener)
    return [*order[1:], order[0]] if order[0].persona.id == opener else order
