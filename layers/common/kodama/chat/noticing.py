"""What a message opens and closes. The model points to the person's words, and code works out the time."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import takewhile
from zoneinfo import ZoneInfo

from kodama.actions import Context, Effects, Response, after_send, cite
from kodama.chat.answers import Upcoming
from kodama.chat.context import ChatContext
from kodama.chat.event_words import is_about, is_the_same, names_it, naming_words, takes_the_place_of
from kodama.chat.names import name_of
from kodama.chat.recording import is_journal, own_words
from kodama.clipping import quoted
from kodama.conversation.receipts import Step
from kodama.ids import digest
from kodama.memory.terms import normalise
from kodama.people.directory import prefer
from kodama.people.model import Privacy
from kodama.records import Derived
from kodama.requests.phrases import sentences
from kodama.requests.proposals import span_in
from kodama.schedules import follow_ups
from kodama.schedules.follow_ups import Book, FollowUp
from kodama.sources import joined
from kodama.texts import Language
from kodama.when import dates

_LONGEST_WORDS = 120
_MOST_AT_ONCE = 2
_LOOKS_BACK = re.compile(r"(?i)\b(?:went|was|were|did|had|finished|passed|failed)\b|た[よねわぞ]?\W*$|(?:でし|まし)た")
_RATHER_NOT = re.compile(
    r"(?i)\b(?:(?:do ?n['’]?t|do not) (?:really )?(?:wan(?:t to|na)|feel like)|rather not|let['’]?s not)"
    r" (?:talk(?:ing)? about|get(?:ting)? into|go(?:ing)? into|think(?:ing)? about|discuss(?:ing)?)\b"
    r"|\bdo ?n['’]?t ask\b|(?:話し|考え|触れ)たくな|(?:聞か|触れ)ないで|その話は(?:もう)?(?:やめ|いい|なし|おしまい)"
)


@dataclass(frozen=True)
class Noticed:
    opened: tuple[FollowUp, ...] = ()
    closed: tuple[str, ...] = ()

    def __add__(self, more: "Noticed") -> "Noticed":
        """In a cast, it is the first to notice who asks."""
        new = (it for it in more.opened if not any(is_the_same(it, known) for known in self.opened))
        return Noticed((*self.opened, *new), tuple(dict.fromkeys((*self.closed, *more.closed))))


def are_kept(ctx: ChatContext) -> bool:
    """They are word for word and outlast a day, so only full privacy allows them."""
    return ctx.place.private and ctx.person.follow_ups != "off" and ctx.privacy is Privacy.FULL and not ctx.as_of


def read_open(ctx: ChatContext) -> list[FollowUp]:
    is_wanted = ctx.place.private and ctx.person.follow_ups != "off" and not ctx.offline
    return follow_ups.open_in(ctx.app, ctx.scopes) if is_wanted else []


def notice(
    ctx: ChatContext,
    character: str,
    known: Sequence[FollowUp],
    upcoming: Sequence[Upcoming],
    settled: Sequence[int],
) -> Noticed:
    """`settled` holds numbers in `known`, counted from 1. With no model, a mention still closes what has begun."""
    text, cited = _new_words(ctx)
    proposed = (_opened(ctx, character, it, text, cited) for it in upcoming[:_MOST_AT_ONCE]) if are_kept(ctx) else ()
    would_rather_not = bool(_RATHER_NOT.search(text))
    noticed = sum((Noticed((it,)) for it in proposed if it and not would_rather_not), Noticed())
    just_said = {memory for turn in ctx.turns[-2:] for memory in turn.memories}

    def is_closed(number: int, it: FollowUp) -> bool:
        is_the_subject = is_about(text, it) or not just_said.isdisjoint(it.sources)
        if (would_rather_not and is_the_subject) or any(takes_the_place_of(it, new, text) for new in noticed.opened):
            return True
        if it.has_begun(ctx.time):
            return number in settled or names_it(text, it)
        is_today = it.day(ctx.zone) == ctx.time.astimezone(ctx.zone).date()
        if is_today and not it.starts and names_it(text, it) and _LOOKS_BACK.search(text):
            return True  # It was over sooner than code could know.
        return number in settled and (is_today or is_the_subject)

    ids = {it.id for it in noticed.opened}
    closed = (it.id for number, it in enumerate(known, 1) if it.id not in ids and is_closed(number, it))
    return replace(noticed, closed=tuple(closed))


def in_the_journal(noticed: Noticed) -> Noticed:
    return replace(noticed, opened=tuple(it.but(journal=True) for it in noticed.opened))


def numbered(known: Sequence[FollowUp], zone: ZoneInfo, language: Language) -> list[str]:
    return [
        f"({number}) {quoted(it.words)} {dates.stamp(it.starts, zone, language) if it.starts else it.day(zone)}"
        for number, it in enumerate(known, 1)
    ]


def keep(ctx: ChatContext, noticed: Noticed) -> Response:
    """Its effects, and the first time, the offer to write first."""
    response = Response() + closing(*noticed.closed)
    if not noticed.opened:
        return response
    response += cite(*noticed.opened) + open_follow_ups.later(book=Book(open=noticed.opened).model_dump_json())
    if ctx.person.follow_ups:
        return response
    buttons = (ctx.button(f"follow_ups.{how}_button", f"/followups {how}") for how in ("first", "talk", "off"))
    return response + ctx.tell("follow_ups.offer", *buttons, name=name_of(ctx, noticed.opened[0].character))


def closing(*ids: str) -> Effects:
    return close_follow_ups.later(ids=" ".join(ids)) if ids else Effects()


@after_send(Step.OPEN_FOLLOW_UPS)
def open_follow_ups(ctx: Context, book: str) -> None:
    if not ctx.served or ctx.person.follow_ups == "off":
        return
    opened = Book.model_validate_json(book).open
    follow_ups.add(ctx.app, ctx.scope, opened, ctx.unchanged)
    if ctx.person.follow_ups is None:
        prefer(ctx.app, ctx.person, follow_ups="talk")
    if ctx.person.follow_ups == "first":
        for it in opened:
            follow_ups.arm(ctx.app, ctx.address, it.id, it.due)


@after_send(Step.CLOSE_FOLLOW_UPS)
def close_follow_ups(ctx: Context, ids: str) -> None:
    follow_ups.close(ctx.app, ctx.scopes, ids.split())


@after_send(Step.PUT_OFF_FOLLOW_UP)
def put_off_follow_up(ctx: Context, follow_up: str, until: str) -> None:
    follow_ups.put_off(ctx.app, ctx.scopes, follow_up, datetime.fromisoformat(until))


def _new_words(ctx: ChatContext) -> tuple[str, Derived]:
    """The message, with the short ones just before it that share its answer."""
    waiting = list(takewhile(lambda turn: turn.burst and turn.journal == is_journal(ctx), reversed(ctx.turns)))[::-1]
    text = "\n".join((*(turn.text for turn in waiting), ctx.incoming.text))
    return text, joined((*(turn.said for turn in waiting), own_words(ctx)))


def _opened(ctx: ChatContext, character: str, upcoming: Upcoming, text: str, cited: Derived) -> FollowUp | None:
    from kodama.when.events import as_the_sentence_has_it, read_event

    words = span_in(upcoming.words, text)
    is_their_time = all(part in normalise(text) for part in normalise(upcoming.when).split())
    if not (len(words) <= _LONGEST_WORDS and naming_words(words) and is_their_time):
        return None
    if not (event := read_event(upcoming.when, ctx.time, ctx.zone, over_by=upcoming.over_by)):
        return None
    sentence = next((it for it in sentences(text) if words in it), text)
    event = as_the_sentence_has_it(event, upcoming.when, words, sentence, ctx.time, ctx.zone)
    # "The interview went well today" has a day that isn't over, but tells how it went.
    is_today = (event.over - timedelta(seconds=1)).astimezone(ctx.zone).date() == ctx.time.astimezone(ctx.zone).date()
    if is_today and not event.starts and _LOOKS_BACK.search(sentence):
        return None
    return FollowUp(
        id=digest(ctx.request, words, length=8),
        character=character,
        words=words,
        time=ctx.time,
        starts=event.starts,
        over=event.over,
        sources=cited.sources,
        journal=is_journal(ctx),
    )
