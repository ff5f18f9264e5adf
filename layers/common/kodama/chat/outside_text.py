"""Text in a scene that the person didn't write. While any is in view, a model's reading changes nothing by itself."""

from dataclasses import replace

from kodama.chat.inner_life import Mind
from kodama.chat.scene import Inner, Scene
from kodama.conversation.turns import Reply, Turn
from kodama.life.outside import is_outside_text
from kodama.memory.findings import Findings
from kodama.memory.hits import Hit


def has_outside_text(scene: Scene) -> bool:
    return any(reply.outside for reply in _replies(scene)) or has_first_hand_outside_text(scene)


def has_first_hand_outside_text(scene: Scene) -> bool:
    """Leaving aside replies that may repeat some. Otherwise one search would mark every later reply."""
    return scene.message_is_outside or _without_outside_sources(scene) != scene


def own_words_only(scene: Scene) -> Scene:
    """Without imports, photos, research and other people's messages, and without the replies that had them in view."""
    scene = _without_outside_sources(scene)

    def own_part(turn: Turn) -> Turn:
        return turn.but(replies=tuple(reply for reply in turn.replies if not reply.outside))

    return replace(scene, turns=tuple(map(own_part, scene.turns)), quoted=scene.quoted and own_part(scene.quoted))


def _without_outside_sources(scene: Scene) -> Scene:
    def is_own(hit: Hit) -> bool:
        return not is_outside_text(hit.memory) and (not scene.in_a_room or hit.memory.person == scene.person)

    found, quoted = scene.found, scene.quoted if scene.quoted and _is_own(scene.quoted, scene) else None
    return replace(
        scene,
        turns=tuple(turn for turn in scene.turns if _is_own(turn, scene)),
        quoted=quoted,
        quote_is_lost=scene.quote_is_lost or bool(scene.quoted and not quoted),
        summary=None if scene.in_a_room else scene.summary,
        channel=(),
        found=found if all(map(is_own, found.numbered)) else Findings(hits=tuple(filter(is_own, found.hits))),
        portrait=tuple(fact for fact in scene.portrait if not fact.imported),
        facts=tuple(fact for fact in scene.facts if not fact.imported),
        inner=Inner() if isinstance(scene.inner, Mind) and scene.inner.outside else scene.inner,
    )


def _is_own(turn: Turn, scene: Scene) -> bool:
    return not (turn.outside or (scene.in_a_room and turn.person != scene.person))


def _replies(scene: Scene) -> list[Reply]:
    return [*scene.said, *(reply for turn in (*scene.turns, *filter(None, [scene.quoted])) for reply in turn.replies)]
