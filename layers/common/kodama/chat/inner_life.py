"""A companion's inner life, as a conversation sees it."""

from collections.abc import Sequence
from concurrent.futures import wait
from datetime import timedelta

from kodama.actions import Context
from kodama.aws.errors import BucketDown
from kodama.aws.keys import Shelf
from kodama.chat import life_lines
from kodama.chat.life_lines import note_line, section, sections, title_line, within
from kodama.chat.scene import Inner, sees_journal
from kodama.clipping import quoted, shortened
from kodama.life.model import Life, Thought, Want
from kodama.life.store import read_log
from kodama.life.vault.cards import Card, interests_of, matching, newest_first
from kodama.life.vault.store import Vault
from kodama.log import log_failure
from kodama.memory.reviews import latest_reviews
from kodama.schedules.ritual import REVIEWS
from kodama.sources import joined

# In characters. With their headings, they fit the prompt's budgets for `standing`, `doing` and `current`.
_MEMORY_BUDGET = 2400
_TITLES_BUDGET = 700
_LOG_BUDGET = 750
_RECALLED_BUDGET = 750
_LOG_LINES = 24
_SHOWN_KINDS = ("thought", "wanted", "wrote", "abandoned", "told")


class Mind(Inner):
    """What the prompt shows, and what this reply's actions need besides."""

    cards: tuple[Card, ...] = ()
    outside_text: str = ""
    """The text in view that a stranger may have worded."""


def load_inner(ctx: Context, character: str, message: str) -> Inner:
    """No request in a room, one where there is no life yet, and two more for each linked account that has one."""
    if not ctx.place.private:
        return Inner()
    app, keys = ctx.app, {Shelf.LIFE.key(scope, character): scope for scope in ctx.scopes}
    lives = {keys[key]: life for key, life in app.table.get_many(keys, Life).items()}
    if not lives:
        return Inner()
    catalogues = [app.start(_cards, Vault(app, scope, character)) for scope in lives]
    logs = [app.start(read_log, app, scope, character, limit=_LOG_LINES) for scope in lives]
    wait(catalogues)
    wait(logs)
    journal = sees_journal(character, ctx.person)
    cards = [card for read in catalogues for card in read.result() if journal or not card.journal]
    cards = [card for card in cards if not any(life.is_withdrawn(card) for life in lives.values())]
    log = [line for read in logs for line in read.result() if journal or not line.journal]
    wants = (life.want for life in lives.values() if life.on and life.want and (journal or not life.want.journal))
    return _mind(ctx, message, newest_first(cards), sorted(log, key=lambda line: line.time), next(wants, None))


def _cards(vault: Vault) -> list[Card]:
    try:
        return vault.cards()
    except BucketDown as error:
        log_failure("vault unreachable", error)
        return []


def _mind(ctx: Context, message: str, cards: Sequence[Card], log: Sequence[Thought], want: Want | None) -> Mind:
    language = ctx.language

    def log_line(thought: Thought) -> str:
        return life_lines.log_line(thought, ctx.zone, language)

    remembered = within(_MEMORY_BUDGET, (card for card in cards if card.is_memory), note_line)
    rest = [card for card in cards if not any(card is kept for kept in remembered)]
    titled, interests = within(_TITLES_BUDGET, rest[:20], title_line), interests_of(cards)
    matches = (card for card in matching(cards, message, limit=3) if card not in remembered)
    recalled = within(_RECALLED_BUDGET, matches, note_line)
    lately = within(_LOG_BUDGET, (line for line in reversed(log) if line.kind in _SHOWN_KINDS), log_line)[::-1]
    outside = [
        *(card.gist for card in recalled if not card.is_memory),
        *(card.title for card in titled if not card.is_memory),
        *([want.outcome, *want.steps] if want and want.stimulus.is_outside else []),
    ]
    origin = joined((*remembered, *recalled, *titled, *interests, *lately, *([want] if want else [])))
    return Mind(
        standing=sections(
            section(language, "memory", map(note_line, remembered)),
            section(language, "titles", map(title_line, titled)),
            section(language, "interests", (quoted(interest.word) for interest in interests)),
        ),
        doing=sections(
            section(language, "log", [*map(log_line, lately)] or [ctx.say("life.nothing_yet")]),
            section(language, "goal", life_lines.want_lines(want, language) if want else ()),
        ),
        current=section(language, "recalled", map(note_line, recalled)),
        sources=origin.sources,
        journal=origin.journal,
        cards=tuple(cards),
        outside_text="\n".join(outside),
    )


_LOOKED_AT = 6
_CURRENT_FOR = timedelta(days=45)
_THOUGHT_CHARS = 700


def latest_thoughts(ctx: Context) -> Inner:
    """What the past self concluded in its last review of each kind. Nothing, in a room."""
    if not ctx.place.private:
        return Inner()
    since = ctx.app.now() - _CURRENT_FOR
    recent = [one for one in latest_reviews(ctx.app, ctx.scopes, _LOOKED_AT) if one.thought and one.time > since]
    latest = list(filter(None, (next((one for one in recent if one.kind == kind), None) for kind in REVIEWS)))
    if not latest:
        return Inner()
    lines = [
        f"{one.time.astimezone(ctx.zone):%Y-%m-%d} {' '.join(shortened(one.thought, _THOUGHT_CHARS).split())}"
        for one in latest
    ]
    sources = joined(one.cited for one in latest).sources
    return Inner(
        standing="\n".join((f"## {ctx.say('rituals.thoughts')}", *lines)),
        sources=sources,
        journal=True,
        outside=any(one.outside for one in latest),
    )
