"""A scene as a prompt: named parts from the stable to the changing, each within a budget of characters."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from typing import Literal

from kodama.chat import memory_lines
from kodama.chat.friends import friend_lines
from kodama.chat.links import link_lines
from kodama.chat.noticing import numbered
from kodama.chat.scene import Scene
from kodama.chat.worn_words import advice_against_habits
from kodama.clipping import clipped, quoted
from kodama.conversation.friend_book import Page
from kodama.conversation.summaries import MOST_WITH_ADDITIONS
from kodama.conversation.talk import PAST_SELF
from kodama.conversation.turns import Turn
from kodama.llm.prompt import Image, Message
from kodama.memory.intents import Intent
from kodama.memory.mission import LISTS, Mission
from kodama.personas.model import CORE_LIMIT, FACETS_BUDGET
from kodama.personas.templates import fill
from kodama.texts import Language, say
from kodama.when import dates

BUDGETS = {
    "rules": 12_000,
    "requests": 12_000,
    "persona": CORE_LIMIT + 600,
    "task": 12_000,
    "mission": 4_000,
    "notes": 4_000,
    "doing": 1_700,
    "portrait": 2_000,
    "summary": MOST_WITH_ADDITIONS + 300,
    "turns": 9_000,
    "facets": FACETS_BUDGET + 500,
    "channel": 4_000,
    "friend book": 2_000,
    "friends": 4_000,
    "inner life": 900,
    "facts": 3_000,
    "chronicle": 10_000,
    "survey": 10_000,
    "memories": 13_000,
    "reminders": 2_500,
    "open threads": 1_800,
    "now": 1_800,
    "quoted": 3_600,
    "links": 9_000,
    "pictures": 600,
    "message": 6_500,
    "answers so far": 4_500,
    "redo": 2_500,
}
# Each of these two groups is a message of its own. So characters who answer together share the first in a provider's
# cache, and a change to the second, every few turns, leaves the persona and its notes cached.
SHARED = ("rules", "requests")
RENEWED = ("portrait", "summary")

Role = Literal["system", "user", "assistant"]
Templates = Callable[[str, Language], str]


@dataclass(frozen=True)
class Part:
    name: str
    role: Role
    text: str


def parts_of(scene: Scene, template: Templates, *, takes_requests: bool = True) -> list[Part]:
    standing = {
        "rules": template("rules", scene.language),
        "requests": template("requests", scene.language) if takes_requests else "",
        "persona": scene.persona.core,
        "task": _task(scene, template),
        "mission": _section(scene, "mission", mission_lines(scene.mission, scene.language)),
        "notes": scene.inner.standing,
        "doing": scene.inner.doing,
        "portrait": _section(scene, "portrait", memory_lines.portrait_lines(scene)),
        "summary": _section(scene, "summary", [scene.summary.text] if scene.summary else []),
    }
    talk = [*(turn.text for turn in scene.turns[-2:]), f"{scene.message}\n{scene.inner.doing}\n{scene.inner.current}"]
    facets = scene.persona.facets_for(talk)
    changing = {
        "facets": _section(scene, "facets", (f"{facet.title}: {facet.text}" for facet in facets)),
        "channel": _section(scene, "channel", _newest(_channel(scene), BUDGETS["channel"] - 200)),
        "friend book": _section(scene, "friend_book", _friend_book(scene)),
        "friends": _section(scene, "friends", friend_lines(scene)),
        "inner life": scene.inner.current,
        "facts": _section(scene, "facts", (memory_lines.fact_line(scene, fact) for fact in scene.facts)),
        **{name: _section(scene, name, lines) for name, lines in _found(scene).items()},
        "reminders": _section(scene, "reminders", _reminders(scene)),
        "open threads": _section(scene, "follow_ups", _follow_ups(scene)),
        "now": _section(scene, "now", _now(scene)),
        "quoted": _section(scene, "quoted", _quoted(scene)),
        "links": _section(scene, "links", link_lines(scene)),
        "pictures": _section(scene, "pictures", _pictures(scene)),
        "message": _section(scene, "message", _message(scene)),
        "answers so far": _section(scene, "said", (f"{r.name}: {quoted(r.text, 2000)}" for r in scene.said)),
        "redo": _section(scene, "redo", _redo(scene)),
    }
    return [*_fitted("system", standing), *_turn_parts(scene), *_fitted("user", changing)]


def messages_of(parts: Sequence[Part]) -> list[Message]:
    runs = groupby(parts, key=lambda part: (part.role, part.name in SHARED, part.name in RENEWED))
    messages = [Message(role, "\n\n".join(part.text for part in run)) for (role, *_), run in runs]
    # The next turn will share everything up to the last answer, as the turn before did up to the one before that.
    answers = [n for n, message in enumerate(messages) if message.role == "assistant"][-2:]
    # A request may carry four marks.
    return [replace(m, cache_to_here=(m.role == "system" and n < 2) or n in answers) for n, m in enumerate(messages)]


def with_images(messages: Sequence[Message], scene: Scene) -> list[Message]:
    """They go in the last message, which changes anyway, so that what providers have cached stays the same."""
    *cached, last = messages
    return [*cached, replace(last, images=tuple(Image(it.jpeg, "image/jpeg", optional=True) for it in scene.pictures))]


def mission_lines(mission: Mission, language: Language) -> list[str]:
    lines = [f"{say(language, 'mission.label_mission')}: {mission.mission}"] if mission.mission else []
    lines += [f"{say(language, f'mission.label_{name}')}: {line}" for name in LISTS for line in getattr(mission, name)]
    return lines + [say(language, "mission.policy_line", category=c, policy=p) for c, p in mission.policies.items()]


def transcript(turns: Iterable[Turn], scene: Scene) -> list[str]:
    return [text for turn in turns for _, text in _lines_of(turn, scene, as_self=False)]


def _fitted(role: Role, texts: dict[str, str]) -> Iterator[Part]:
    return (Part(name, role, clipped(text, BUDGETS[name])) for name, text in texts.items() if text)


def _section(scene: Scene, name: str, lines: Iterable[str]) -> str:
    body = "\n".join(lines)
    return f"## {say(scene.language, f'prompt.{name}')}\n{body}" if body else ""


def _task(scene: Scene, template: Templates) -> str:
    if scene.persona.id != PAST_SELF:
        task = fill(template("companion", scene.language), name=scene.persona.name, max_chars=scene.max_chars)
    else:
        text = scene.voice.template or template("past_self", scene.language)
        task = fill(text, role=scene.voice.role or scene.persona.name, max_chars=scene.max_chars)
    company = ", ".join(persona.name for persona in scene.company)
    asides = (
        scene.situation,
        company and say(scene.language, "prompt.company", names=company),
        scene.categories and say(scene.language, "prompt.categories", names=", ".join(scene.categories)),
    )
    return "\n".join(str(line) for line in (task, *asides) if line)


def _turn_parts(scene: Scene) -> list[Part]:
    kept: list[Part] = []
    for turn in reversed(scene.turns):
        parts = [Part("turns", role, text) for role, text in _lines_of(turn, scene, as_self=True)]
        if sum(len(part.text) for part in (*parts, *kept)) > BUDGETS["turns"]:
            break
        kept = parts + kept
    return kept


def _lines_of(turn: Turn, scene: Scene, *, as_self: bool) -> Iterator[tuple[Role, str]]:
    when = f"[{dates.stamp(scene.now if scene.as_of and turn.as_of else turn.time, scene.zone, scene.language)}]"
    name = scene.asker_name if turn.person == scene.person else scene.name(turn.name)
    if turn.as_of and turn.as_of != scene.as_of:
        name += f" ({say(scene.language, 'prompt.to_earlier', date=turn.as_of)})"
    yield "user", f"{when} {name}: {quoted(turn.text, 800)}" if turn.text else when
    if turn.removed and not turn.replies:
        yield "user", say(scene.language, "prompt.reply_removed")
    for reply in turn.replies:
        if as_self and reply.speaker == scene.persona.id and turn.as_of == scene.as_of:
            yield "assistant", f'{{"reply": {quoted(reply.text, 800)}}}'
        else:
            yield "user", f"{reply.name}: {quoted(reply.text, 800)}"
    if turn.done:
        yield "user", say(scene.language, "prompt.done", text=quoted(turn.done.text, 800))


def _found(scene: Scene) -> dict[str, list[str]]:
    sections = memory_lines.sections(scene, scene.found)
    sections["memories"] += memory_lines.other_names(scene)
    is_empty = scene.persona.id == PAST_SELF and not scene.hits
    return sections | {"memories": [say(scene.language, "prompt.no_memories")]} if is_empty else sections


def _message(scene: Scene) -> list[str]:
    """There is none when the character writes first."""
    return [f"{scene.asker_name}: {quoted(scene.message, 6000)}"] if scene.message else []


def _pictures(scene: Scene) -> Iterator[str]:
    for number, picture in enumerate(scene.pictures, 1):
        when = picture.sent and dates.stamp(picture.sent, scene.zone, scene.language)
        yield say(scene.language, "prompt.picture_earlier" if when else "prompt.picture_new", number=number, when=when)
    if scene.pictures:
        yield say(scene.language, "prompt.pictures_use")


def _quoted(scene: Scene) -> list[str]:
    if scene.quoted:
        return transcript([scene.quoted], scene)
    return [say(scene.language, "prompt.quote_lost")] if scene.quote_is_lost else []


def _reminders(scene: Scene) -> Iterator[str]:
    for it in scene.reminders:
        line = f"{quoted(it.words, 60)} {dates.stamp(it.next or scene.now, scene.zone, scene.language)}"
        yield f"{line} ({say(scene.language, 'prompt.repeats')})" if it.rule else line


def _follow_ups(scene: Scene) -> Iterator[str]:
    yield from numbered(scene.follow_ups, scene.zone, scene.language)
    if scene.to_ask:
        yield say(scene.language, "prompt.ask_how_it_went", number=scene.follow_ups.index(scene.to_ask) + 1)
    elif scene.follow_ups:
        yield say(scene.language, "prompt.do_not_ask")


def _redo(scene: Scene) -> Iterator[str]:
    if scene.redo:
        yield from (quoted(reply.text, 2000) for reply in scene.redo.replies)
        yield say(scene.language, f"prompt.redo_{scene.redo.style}")


def _channel(scene: Scene) -> list[str]:
    return [f"{scene.name(message.name)}: {quoted(message.text, 300)}" for message in scene.channel]


def _newest(lines: list[str], budget: int) -> list[str]:
    while sum(len(line) + 1 for line in lines) > budget:
        lines = lines[1:]
    return lines


def _friend_book(scene: Scene) -> Iterator[str]:
    me, language = scene.persona.id, scene.language
    page = scene.pages.get(scene.person, Page())
    if page.profile:
        yield say(language, "prompt.profile", name=scene.asker_name, text=quoted(page.profile))
    if impression := page.impressions.get(me):
        yield say(language, "prompt.impression", name=scene.asker_name, text=quoted(impression.text))
        if impression.topic:
            when = dates.ago(scene.now - impression.time, language)
            yield say(language, "prompt.last_topic", when=when, text=quoted(impression.topic))
    for other in scene.company:
        if impression := scene.pages.get(other.id, Page()).impressions.get(me):
            yield say(language, "prompt.impression", name=other.name, text=quoted(impression.text))
    if me != PAST_SELF and scene.pages:
        mood = scene.pages.get(me, Page()).mood_at(scene.now)
        yield say(language, "prompt.feelings", affinity=round(page.affinity(me, scene.now)), mood=round(mood))


def _now(scene: Scene) -> Iterator[str]:
    yield dates.stamp(scene.now, scene.zone, scene.language)
    if scene.turns and not scene.as_of:
        yield say(scene.language, "prompt.last_turn", when=dates.ago(scene.now - scene.turns[-1].time, scene.language))
    # A companion that is told so answers every small question at length.
    needs_room = scene.persona.id == PAST_SELF or scene.found.intent is not Intent.QUESTION or scene.redo or scene.links
    if scene.longest > scene.max_chars and needs_room:
        yield say(scene.language, "prompt.may_run_long", most=scene.longest)
    if scene.gentle:
        yield say(scene.language, "prompt.gentle")
    if scene.turns and scene.turns[-1].burst:
        yield say(scene.language, "prompt.burst")
    if scene.persona.id != PAST_SELF:
        yield from advice_against_habits(scene)
    if scene.may_pass:
        why = "answered" if scene.may_pass == "company" and scene.said else scene.may_pass
        yield say(scene.language, f"prompt.may_pass_{why}")
