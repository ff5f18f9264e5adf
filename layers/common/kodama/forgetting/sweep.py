"""Forgetting: a memory goes, and with it everything that was written from it.

Each step is safe to repeat, and the memory itself goes last, so a retry still knows what to look for.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from functools import partial

from kodama.app import App
from kodama.aws.keys import Folder, Key, Shelf
from kodama.aws.table import Item, R, is_newer, key_of, readable
from kodama.channels.terminal import Letter
from kodama.conversation.friend_book import Page
from kodama.conversation.receipts import Receipt
from kodama.conversation.summaries import Summary
from kodama.conversation.talk import Talk, cut_history
from kodama.conversation.turns import Turn
from kodama.forgetting import reminders
from kodama.forgetting.inner_life import forget_derived
from kodama.inventory.owners import realms_in
from kodama.inventory.rows import text_of
from kodama.memory import store
from kodama.memory.facts import FactBook
from kodama.memory.forgettings import count_forgetting, forgettings
from kodama.memory.model import Memory
from kodama.messages.outgoing import Bubble, Outgoing
from kodama.people.directory import get_person
from kodama.people.model import Person
from kodama.records import Derived, NewerFormat, Record
from kodama.schedules import stopped
from kodama.schedules.reminder import Reminder
from kodama.schedules.reminder_store import is_reminder

# Items on these shelves are Derived records that stand or fall with their sources.
_WHOLLY_DERIVED = (Shelf.REVIEW, Shelf.THOUGHT, Shelf.WISH)
# A shorter text, such as "yes", turns up in replies that owe it nothing.
DISTINCTIVE_LENGTH = 8
_LONGEST_ANSWER = timedelta(minutes=15)


@dataclass(frozen=True)
class ForgetFilter:
    ids: frozenset[str]
    texts: tuple[str, ...] = ()
    earliest: datetime | None = None
    event: str | None = None
    """The replies to this event go too, whatever they cite."""
    corrected: Mapping[str, str] = field(default_factory=dict)
    """The new text of those that were edited. Their own turns and reminders stay."""
    spares_reminders: bool = False

    @classmethod
    def of(cls, ids: Iterable[str], memories: Sequence[Memory]) -> "ForgetFilter":
        texts = tuple(memory.text for memory in memories if len(memory.text) >= DISTINCTIVE_LENGTH)
        # An undone import has too many to compare, and ids are enough for what came from it.
        return cls(frozenset(ids), texts[:100], min((memory.time for memory in memories), default=None))

    def touches(self, sources: Iterable[str], *said: str) -> bool:
        return not self.ids.isdisjoint(sources) or any(text in words for text in self.texts for words in said)

    def shows_in(self, sources: Iterable[str], bubbles: Iterable[Bubble]) -> bool:
        return self.touches(sources, *(bubble.text for bubble in bubbles))

    def is_in_newer(self, item: Item) -> bool:
        """An item of a newer format can't be edited, so it goes whole if it holds one of the ids or texts."""
        return is_newer(item) and any(part in text_of(item) for part in (*self.ids, *self.texts))

    def redact(self, turn: Turn | None) -> Turn | None:
        """What is left of a turn."""
        if turn and len(turn.memories) == 1 and turn.memories[0] in self.corrected:
            turn = turn.but(text=self.corrected[turn.memories[0]])
        elif turn is None or self.touches(turn.memories):
            return None
        kept = tuple(r for r in turn.replies if turn.event != self.event and not self.touches(r.sources, r.text))
        return turn.but(replies=kept) if turn.text or kept or not turn.replies else None


class _Spread(Record):
    """Where the turns being swept were. It is stored meanwhile, since a retry would no longer find them."""

    stamps: dict[str, int] = {}
    """The first in each conversation."""
    earliest: datetime | None = None

    def including(self, turns: Iterable[Turn]) -> "_Spread":
        stamps, earliest = dict(self.stamps), self.earliest
        for turn in turns:
            stamps[turn.conversation] = min(turn.stamp, stamps.get(turn.conversation, turn.stamp))
            earliest = min(turn.time, earliest or turn.time)
        return _Spread(stamps=stamps, earliest=earliest)


def forget(app: App, scope: str, ids: Collection[str], *, remember: bool = True) -> None:
    """With `remember`, the ids can't be stored again, by a late delivery or by another import."""
    if remember:
        app.table.put_many((Shelf.FORGOTTEN.key(scope, forgotten), Record()) for forgotten in set(ids))
    unwanted = ForgetFilter.of(ids, store.get_many(app, scope, ids))
    # Reminders outlast the memory, so that a retry can still keep both for the undo.
    sweep(app, scope, replace(unwanted, spares_reminders=True))
    store.remove(app, scope, ids)
    # Again, for a reply or a job that read the memory during the first sweep.
    sweep(app, scope, unwanted)


def rewrite(app: App, scope: str, memory_id: str, text: str) -> Memory | None:
    """Replace a memory's text, and drop what was written from the old one."""
    outdated = [old for old in store.get_many(app, scope, [memory_id]) if old.text != text]
    for old in outdated:
        reminders.reword(app, old, text)
    memory = store.change(app, scope, memory_id, lambda old: old.but(text=text, edited=app.now(), described=False))
    sweep(app, scope, replace(ForgetFilter.of([memory_id], outdated), corrected={memory_id: text} if memory else {}))
    return memory


def restore(app: App, memory: Memory, its_reminders: Sequence[Reminder] = ()) -> None:
    """Undo a forgetting or an edit. A reminder that was cancelled after an edit stays so."""
    if store.get(app, memory.scope, memory.id) is None:
        reminders.bring_back(app, its_reminders)
    app.table.delete(Shelf.FORGOTTEN.key(memory.scope, memory.id))
    if not store.add(app, [memory]):
        rewrite(app, memory.scope, memory.id, memory.text)
        still_its = {reminder.id for reminder in reminders.set_by(app, memory)}
        for reminder in (reminder for reminder in its_reminders if reminder.id in still_its):
            reminders.set_words(app, reminder, reminder.words)


def sweep_again(app: App, scopes: Sequence[str], receipt: Receipt, event: str) -> None:
    """Catch what was forgotten while this answer was being written, or unsent before its message came."""
    own = [Shelf.FORGOTTEN.key(memory.scope, memory.id) for memory in receipt.memories]
    gone = {key.name for key in app.table.get_many(own, Record)}
    corrected: dict[str, str] = {}
    overtaken = any(forgettings(app, scope) != count for scope, count in receipt.forgettings.items())
    if receipt.sources and (overtaken or not receipt.forgettings):
        lately, read = app.now() - _LONGEST_ANSWER, receipt.forgettings or scopes
        standing = [memory for scope in read for memory in store.get_many(app, scope, receipt.sources)]
        corrected = {memory.id: memory.text for memory in standing if memory.edited and memory.edited >= lately}
        gone |= set(receipt.sources) - {memory.id for memory in standing} | corrected.keys()
    if gone or overtaken:
        # A reply can have the words from a summary, which names no memories, so one that was overtaken isn't kept.
        sweep(app, scopes[0], ForgetFilter(frozenset(gone), event=event if overtaken else None, corrected=corrected))


def reach_of(app: App, scope: str) -> tuple[str, ...]:
    """Every owner that may hold something written from this scope's memories."""
    with suppress(NewerFormat):
        if person := get_person(app, scope):
            # A guest of one account is answered from the linked accounts too.
            accounts = (person, *app.table.get_many(map(Shelf.PERSON.key, person.linked), Person).values())
            return tuple(dict.fromkeys((*person.scopes, *(guest for account in accounts for guest in account.guests))))
    return tuple(realms_in(app, [scope]))


def sweep(app: App, scope: str, unwanted: ForgetFilter) -> None:
    """Remove what was written from these memories, leaving the memories themselves."""
    cut_history(app, scope)
    sweep_in(app, reach_of(app, scope), unwanted)


def sweep_in(app: App, owners: Sequence[str], unwanted: ForgetFilter) -> None:
    """Turns go first, and the count is raised again after them: a job that has read one can then write nothing."""
    spreads = {owner: _sweep_turns(app, owner, unwanted) for owner in owners}
    earliest = min(filter(None, (unwanted.earliest, *(spread.earliest for spread in spreads.values()))), default=None)
    for owner, spread in spreads.items():
        count_forgetting(app, owner)
        _sweep_summaries(app, owner, spread)
        _sweep_impressions(app, owner, unwanted, earliest)
        _sweep_derived(app, owner, unwanted)
        _sweep_unsent(app, owner, unwanted)
    _sweep_exports(app, owners)
    app.table.delete_many(_spread_key(owner) for owner, spread in spreads.items() if spread.stamps)


def _spread_key(owner: str) -> Key:
    return Shelf.LIMIT.key(owner, "sweeping")


def _sweep_turns(app: App, owner: str, unwanted: ForgetFilter) -> _Spread:
    count_forgetting(app, owner)
    items = list(app.table.items(Shelf.TURN.of(owner)))
    touched = {key: turn for key, turn in readable(items, Turn) if unwanted.redact(turn) != turn}
    newer = [key_of(item) for item in items if unwanted.is_in_newer(item)]
    swept = [*touched.values(), *map(_turn_at, newer)]
    spread = app.table.update(
        _spread_key(owner), _Spread, lambda old: (old or _Spread()).including(swept) if swept else None
    )
    app.table.delete_many([*newer, *(key for key, turn in touched.items() if unwanted.redact(turn) is None)])
    for key in (key for key, turn in touched.items() if unwanted.redact(turn)):
        # Another forgetting may have taken its other replies meanwhile.
        if (left := app.table.update(key, Turn, unwanted.redact)) and unwanted.redact(left) is None:
            app.table.delete(key)
    return spread or _Spread()


def _turn_at(key: Key) -> Turn:
    """As much of a turn as its key tells."""
    conversation, _, stamp = key.name.rpartition("#")
    time = datetime.fromtimestamp(int(stamp) // 10**6, UTC)
    return Turn(conversation=conversation, stamp=int(stamp), event="", time=time)


def _entries(app: App, partition: str, kind: type[R], unwanted: ForgetFilter) -> Iterator[tuple[Key, R]]:
    """The records that can be read, once those that can't have been swept."""
    items = list(app.table.items(partition))
    app.table.delete_many(key_of(item) for item in items if unwanted.is_in_newer(item))
    return readable(items, kind)


def _sweep_summaries(app: App, owner: str, spread: _Spread) -> None:
    # A summary is written over the one before, so it goes whole. The next job writes it again from the turns.
    # One of a newer format doesn't say what it covers, so it goes if its key names a conversation that was swept.
    summaries = _entries(app, Shelf.SUMMARY.of(owner), Summary, ForgetFilter(frozenset(spread.stamps)))
    app.table.delete_many(
        key for key, it in summaries if it.covers >= spread.stamps.get(it.conversation, it.covers + 1)
    )


def _sweep_impressions(app: App, owner: str, unwanted: ForgetFilter, earliest: datetime | None) -> None:
    # An impression is written with the one before in view, so any that came later may carry the words on.
    def swept(page: Page | None) -> Page | None:
        kept = {
            character: impression
            for character, impression in (page.impressions if page else {}).items()
            if not (unwanted.touches(impression.sources) or (earliest and impression.time >= earliest))
        }
        return page and page.but(impressions=kept)

    for key, page in _entries(app, Shelf.PAGE.of(owner), Page, unwanted):
        if swept(page) != page:
            app.table.update(key, Page, swept)


def _sweep_derived(app: App, owner: str, unwanted: ForgetFilter) -> None:
    for key, _ in _entries(app, Shelf.FACTS.of(owner), FactBook, unwanted):
        app.table.update(key, FactBook, lambda book: book and book.without(unwanted.ids))
    for shelf in _WHOLLY_DERIVED:
        entries = _entries(app, shelf.of(owner), Derived, unwanted)
        app.table.delete_many([key for key, derived in entries if unwanted.touches(derived.sources)])
    _sweep_reminders(app, owner, unwanted)
    forget_derived(app, owner, unwanted.ids)


def _sweep_reminders(app: App, owner: str, unwanted: ForgetFilter) -> None:
    for key, derived in _entries(app, Shelf.REMINDER.of(owner), Derived, unwanted):
        cited = unwanted.ids.intersection(derived.sources)
        if cited and not is_reminder(key):
            app.table.delete(key)
        elif cited - unwanted.corrected.keys() and not unwanted.spares_reminders:
            stopped.stop(app, key)


def _sweep_exports(app: App, owners: Sequence[str]) -> None:
    """A person's export also holds what they said in rooms, on any of their accounts. Few are kept at any time."""
    for exporter in {listed.path.split("/")[1] for listed in app.bucket.versions(f"{Folder.EXPORTS}/")}:
        if exporter in owners or _exports_any(app, exporter, owners):
            app.bucket.purge(Folder.EXPORTS.path(exporter))


def _exports_any(app: App, exporter: str, owners: Sequence[str]) -> bool:
    try:
        person = get_person(app, exporter)
        accounts = filter(None, (get_person(app, scope) for scope in person.scopes)) if person else ()
        rooms = [room for account in accounts for room in account.rooms]
    except NewerFormat:
        return True
    return not set(owners).isdisjoint(realms_in(app, rooms))


def _sweep_unsent(app: App, owner: str, unwanted: ForgetFilter) -> None:
    def swept(talk: Talk | None) -> Talk | None:
        return talk and talk.but(held=tuple(h for h in talk.held if not unwanted.shows_in(h.sources, h.bubbles)))

    for key, _ in _entries(app, Shelf.TALK.of(owner), Talk, unwanted):
        app.table.update(key, Talk, swept)
    for key, letter in _entries(app, Shelf.OUTBOX.of(owner), Letter, unwanted):
        if unwanted.shows_in((), letter.outgoing.bubbles):
            app.table.put(key, letter.but(outgoing=Outgoing()))
    for key, receipt in _entries(app, Shelf.RECEIPT.of(owner), Receipt, unwanted):
        if receipt.stage == "answered" and _without(unwanted, receipt) != receipt:
            app.table.delete(key)  # Its next delivery answers afresh.
        elif _without(unwanted, receipt) != receipt:
            app.table.update(key, Receipt, partial(_without, unwanted))


def _without(unwanted: ForgetFilter, receipt: Receipt | None) -> Receipt | None:
    """It goes on citing what it did, so that its next delivery still sweeps whatever the last one had recorded."""
    if receipt is None:
        return None
    cited = tuple(dict.fromkeys((*receipt.sources, *(memory.id for memory in receipt.memories))))
    turn = unwanted.redact(receipt.turn)
    if turn == receipt.turn and not unwanted.shows_in(cited, (*receipt.outgoing.bubbles, *receipt.undelivered)):
        return receipt
    memories = tuple(memory for memory in receipt.memories if memory.id not in unwanted.ids)
    return receipt.but(outgoing=Outgoing(), undelivered=(), turn=turn, memories=memories, meetings=(), sources=cited)
