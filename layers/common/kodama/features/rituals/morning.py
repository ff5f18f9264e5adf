"""The morning ritual: today's reminders and open threads, and one thing that a companion found. It calls no model."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from kodama.chat.context import ChatContext
from kodama.chat.names import name_of
from kodama.chat.noticing import read_open
from kodama.chat.scene import sees_journal
from kodama.clipping import clipped, shortened
from kodama.conversation.talk import PAST_SELF
from kodama.conversation.turns import Reply
from kodama.features.rituals.writing import Draft
from kodama.life import store
from kodama.life.outside import is_from_an_assistant, without_addresses
from kodama.life.vault.cards import Card, newest_first
from kodama.life.vault.store import Vault
from kodama.life.words import one_line
from kodama.schedules.reminder import Reminder
from kodama.schedules.reminder_store import kept_in
from kodama.sources import joined

_MOST_REMINDERS = 15
_STILL_NEWS = timedelta(days=3)
_LOG_LINES = 30


def morning(ctx: ChatContext, shown: Sequence[str]) -> Draft | None:
    today = ctx.app.now().astimezone(ctx.zone).date()
    # A letter is to be read when it comes, and not before.
    own = (it for it in kept_in(ctx.app, ctx.scopes) if it.next and not it.letter)
    due = sorted(((at, it) for it in own if (at := it.first_between(today, today))), key=lambda pair: pair[0])
    threads = [it for it in read_open(ctx) if it.day(ctx.zone) == today and not it.has_begun(ctx.app.now())]
    card = _finding(ctx, shown)
    if not (due or threads or card):
        return None
    more = len(due) - _MOST_REMINDERS
    lines = [
        ctx.say("rituals.good_morning" if due or threads else "rituals.good_morning_free"),
        *(f"⏰ {_line(ctx, at, it.words)}" for at, it in due[:_MOST_REMINDERS]),
        *([ctx.say("rituals.more_reminders", count=more)] if more > 0 else []),
        *(f"・{_line(ctx, it.starts, it.words)}" for it in threads),
        *([f"\n{_news(ctx, card)}"] if card else []),
    ]
    reminders: list[Reminder] = [it for _, it in due[:_MOST_REMINDERS]]
    cited = joined((*(it.cited for it in reminders), *threads, *filter(None, [card])))
    reply = Reply(
        speaker=PAST_SELF,
        name=name_of(ctx, PAST_SELF),
        text="\n".join(lines),
        sources=cited.sources,
        journal=cited.journal,
        outside=bool(card) or any(is_from_an_assistant(it.words) for it in reminders),
    )
    buttons = (ctx.button("vault.read_button", f"/notes @{card.handle}"),) if card else ()
    return Draft(reply.text, subject=card.handle if card else "", buttons=buttons, reply=reply)


def _line(ctx: ChatContext, at: datetime | None, words: str) -> str:
    return f"{f'{at.astimezone(ctx.zone):%H:%M} ' if at else ''}{clipped(one_line(words), 80)}"


def _news(ctx: ChatContext, card: Card) -> str:
    gist = shortened(without_addresses(card.gist), 140)
    return ctx.say("rituals.found", name=name_of(ctx, card.character), title=card.title, gist=gist)


def _finding(ctx: ChatContext, shown: Sequence[str]) -> Card | None:
    """The newest note that its writer hasn't already told of."""
    since, news = ctx.app.now() - _STILL_NEWS, []
    for character in store.characters_of(ctx.app, ctx.scope):
        if not ((life := store.get_life(ctx.app, ctx.scope, character)) and life.on):
            continue
        told = {it.text for it in store.read_log(ctx.app, ctx.scope, character, limit=_LOG_LINES) if it.kind == "told"}
        news += [
            card
            for card in Vault(ctx.app, ctx.scope, character).cards()
            if card.created > since and card.title not in told and card.handle not in shown
            if not (card.is_memory or card.by_owner or life.is_withdrawn(card))
            if sees_journal(character, ctx.person) or not card.journal
        ]
    return next(iter(newest_first(news)), None)
