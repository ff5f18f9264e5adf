"""Code picks what a want starts from. It is never the character's own thinking."""

from collections.abc import Callable, Iterator, Sequence
from datetime import timedelta

from kodama.features.research.hour import Hour
from kodama.features.research.topics import Wear, fault_in
from kodama.guard.screen import Verdict, screen
from kodama.ids import digest
from kodama.life import words
from kodama.life.model import Stimulus
from kodama.life.outside import Found, topic_of
from kodama.life.vault.cards import interests_of, open_links
from kodama.memory import evidence, recall
from kodama.memory.categories import guess_category
from kodama.memory.model import Memory
from kodama.memory.query import Query
from kodama.records import Derived
from kodama.when import dates
from kodama.when.zones import is_southern

_SAID_WITHIN = timedelta(days=7)
_LATEST_MEMORIES = 20
_TOO_PERSONAL = ("health", "money", "feelings")
_FEEDS_TRIED = 2


def stimuli(hour: Hour, wear: Wear) -> Iterator[Stimulus]:
    """Fresh ones, a kind at a time in a drawn order. What the person said has the best chance of coming first."""
    random, used = hour.ctx.app.host.random, set(hour.life.used)
    for source in sorted(_SOURCES, key=lambda source: random.expovariate(_SOURCES[source])):
        found = [stimulus for stimulus in source(hour) if mark_of(stimulus) not in used]
        for stimulus in random.sample(found, len(found)):
            fit = stimulus.kind == "said" or not (fault_in(stimulus.topic) or wear.is_worn(stimulus.topic))
            if fit and screen(stimulus.text) is Verdict.OK:
                yield stimulus


def mark_of(stimulus: Stimulus) -> str:
    # A season's topic is fresh again on another day, if it is not worn.
    return digest(stimulus.kind, stimulus.ref, stimulus.topic, length=8)


def leads_from(results: Sequence[Found], origin: Derived) -> list[Stimulus]:
    leads = (Stimulus(kind="result", ref=r.url, topic=topic_of(r.title), text=r.title) for r in results)
    return [lead.but(sources=origin.sources, journal=origin.journal) for lead in leads if lead.topic]


def _said(hour: Hour) -> list[Stimulus]:
    ctx, now = hour.ctx, hour.ctx.time
    query = Query("", now, ctx.zone, ctx.person.id, _LATEST_MEMORIES, since=now - _SAID_WITHIN, journal=ctx.journal)
    return [
        Stimulus(kind="said", ref=memory.id, text=memory.text, imported=bool(memory.import_id)).but(
            **dict(memory.cited)
        )
        for memory in recall.latest(ctx.app, recall.catch_up(ctx.app, ctx.scopes), query)
        if _invites_research(memory)
    ]


def _invites_research(memory: Memory) -> bool:
    personal = memory.category in _TOO_PERSONAL or guess_category(memory.text, _TOO_PERSONAL)
    tells = evidence.is_evidence(memory.text) and len(words.content_words(memory.text)) >= 2
    return tells and not (personal or memory.described or memory.expires)


def _results(hour: Hour) -> list[Stimulus]:
    return [lead for lead in hour.life.leads if hour.ctx.journal or not lead.journal]


def _feeds(hour: Hour) -> list[Stimulus]:
    app = hour.ctx.app
    if not (urls := app.settings.items("KODAMA_FEEDS")):
        return []
    from kodama.features.research.feeds import Feeds

    tried = app.host.random.sample(urls, min(len(urls), _FEEDS_TRIED))
    items = [item for url in tried for item in app.shared(Feeds).items(url)]
    found = (Stimulus(kind="feed", ref=i.url, topic=topic_of(i.title), text=i.title, detail=i.text) for i in items)
    return [stimulus for stimulus in found if stimulus.topic]


def _season(hour: Hour) -> list[Stimulus]:
    """What the month brings, and what the date holds for each of the character's interests."""
    ctx, person = hour.ctx, hour.ctx.person
    today = ctx.time.astimezone(person.zone)
    month = (today.month + 5) % 12 + 1 if is_southern(person.timezone) else today.month
    day = dates.day(today, person.zone, person.language)

    def stimulus(text: str, topic: str) -> Stimulus:
        said = ctx.say(text, day=day, topic=topic)
        return Stimulus(kind="season", ref=today.date().isoformat(), topic=topic, text=said)

    return [
        *(stimulus("life.in_season", topic) for topic in ctx.say(f"life.month_{month}").split(", ")),
        *(stimulus("life.interest_today", topic_of(interest)) for interest in hour.persona.interests),
        *(
            stimulus("life.interest_today", grown.word).but(sources=grown.sources, journal=grown.journal)
            for grown in interests_of(ctx.brief.cards)
        ),
    ]


def _links(hour: Hour) -> list[Stimulus]:
    """Not from `memory/`, whose links name the people and places of a life."""
    cards = hour.ctx.brief.cards
    return [
        Stimulus(kind="link", ref=card.path, topic=link, sources=card.sources, journal=card.journal).but(
            text=hour.ctx.say("life.open_link", link=link, title=card.title)
        )
        for link, card in open_links([card for card in cards if not card.is_memory])[:20]
    ]


_SOURCES: dict[Callable[[Hour], list[Stimulus]], float] = {_said: 6, _season: 3, _feeds: 2, _links: 2, _results: 1}
