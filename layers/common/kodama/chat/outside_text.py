"""Text in a scene that the person didn't write. While any is in view, a model's reading changes nothing by itself."""

from dataclasses import replace

from kodama.chat.inner_life import Mind
from kodama.chat.scene import Inner, Scene
from kodama.conversation.friend_book import Page
from kodama.conversation.turns import Turn
from kodama.life.outside import is_from_an_assistant, is_outside_text
from kodama.memory.findings import Findings
from kodama.memory.hits import Hit
from kodama.memory.mission import LISTS, Mission


def has_outside_text(scene: Scene) -> bool:
    return scene.message_is_outside or any(reply.outside for reply in scene.said) or own_words_only(scene) != scene


def own_words_only(scene: Scene) -> Scene:
    """Without imports, photos, research and others' messages, and without whatever was written with them in view."""

    def is_own(hit: Hit) -> bool:
        return not is_outside_text(hit.memory) and (not scene.in_a_room or hit.memory.person == scene.person)

    found, inner, quoted = scene.found, scene.inner, scene.quoted and _own_part(scene.quoted, scene)
    return replace(
        scene,
        turns=tuple(filter(None, (_own_part(turn, scene) for turn in scene.turns))),
        quoted=quoted,
        quote_is_lost=scene.quote_is_lost or bool(scene.quoted and not quoted),
        summary=None if scene.in_a_room or (scene.summary and scene.summary.outside) else scene.summary,
        channel=(),
        links=tuple(link for link in scene.links if not link.text),
        found=found if all(map(is_own, found.numbered)) else Findings(hits=tuple(filter(is_own, found.hits))),
        portrait=tuple(fact for fact in scene.portrait if not fact.outside),
        facts=tuple(fact for fact in scene.facts if not fact.outside),
        pages={who: _own_page(page) for who, page in scene.pages.items()},
        friends=tuple(friend for friend in scene.friends if friend.person == scene.person),
        mission=_own_mission(scene.mission),
        reminders=tuple(it for it in scene.reminders if not is_from_an_assistant(it.words)),
        inner=Inner() if inner.outside or (isinstance(inner, Mind) and inner.outside_text) else inner,
    )


def _own_part(turn: Turn, scene: Scene) -> Turn | None:
    if turn.outside or (scene.in_a_room and turn.person != scene.person):
        return None
    return turn.but(replies=tuple(reply for reply in turn.replies if not reply.outside))


def _own_page(page: Page) -> Page:
    return page.but(impressions={who: it for who, it in page.impressions.items() if not it.outside})


def _own_mission(mission: Mission) -> Mission:
    return mission.but(
        **{name: tuple(line for line in getattr(mission, name) if not is_from_an_assistant(line)) for name in LISTS}
    )
