"""What is left of a stored record without what is unwanted.

One rule covers every shelf: whatever names an unwanted source goes, be it a whole item or a part of one. So a new kind
of derived record needs nothing here. The few refinements say what remains where that rule would take too much.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from kodama.app import App
from kodama.aws.items import Item, is_newer, key_of, readable
from kodama.aws.keys import Key, Shelf
from kodama.channels.terminal import Letter
from kodama.conversation.page_facts import PageFact
from kodama.conversation.receipts import Receipt
from kodama.conversation.summaries import Summary, SummaryDue, make_due
from kodama.conversation.talk import Held, Talk
from kodama.conversation.transcript import Exchange, stamp_of
from kodama.conversation.turns import Turn
from kodama.forgetting.audio import discard_audio
from kodama.forgetting.unwanted import Unwanted
from kodama.forgetting.uploads import discard_upload
from kodama.inventory.rows import text_of
from kodama.memory.facts import Fact, FactBook
from kodama.memory.model import Memory
from kodama.memory.reviews import Review
from kodama.memory.shelf import get_many
from kodama.messages.outgoing import Outgoing
from kodama.records import Derived, Record
from kodama.schedules import stopped
from kodama.schedules.reminder_store import is_reminder
from kodama.sources import UNTRACED

_GONE = object()


@dataclass(frozen=True)
class Pruning:
    app: App
    unwanted: Unwanted
    owner: str

    def prune(self, shelf: Shelf, item: Item) -> bool:
        """Whether anything was taken."""
        key, table = key_of(item), self.app.table
        if is_newer(item):
            # It can't be edited, so it goes whole.
            if holds := any(source in text_of(item) for source in self.unwanted.ids):
                table.delete(key)
            return holds
        kind, left_of = _REFINED.get(shelf, (Record, Pruning._record))
        if "data" not in item or left_of(self, record := dict(readable([item], kind))[key]) == record:
            return False
        if shelf is Shelf.REMINDER and is_reminder(key):
            return self._cancel(key)
        if shelf is Shelf.AUDIO:
            discard_audio(self.app, self.owner, key.name)
        if shelf in (Shelf.UPLOAD, Shelf.DRAFT):
            discard_upload(self.app, self.owner, key.name)
        if isinstance(record, Summary) and record.place and not record.checkpoint:
            make_due(self.app, SummaryDue.of(record.place))
        # Another writer may have changed it meanwhile.
        stored = table.update(key, kind, lambda stored: stored and left_of(self, stored))
        if stored and left_of(self, stored) is None:
            table.delete(key)
        return True

    def turn(self, turn: Turn, unstored: Sequence[Memory] = ()) -> Turn | None:
        """A message stays for as long as a memory of it does, and a reply that goes leaves a mark."""
        ids, why = self.unwanted.ids, self.unwanted.why
        if not ids.isdisjoint(turn.memories):
            stored = get_many(self.app, self.owner, (it for it in turn.memories if why == "edited" or it not in ids))
            known = {it.id: it for it in (*(it for it in unstored if it.id not in ids), *stored)}
            if not (own := [known[it] for it in turn.memories if it in known]):
                return None
            turn = turn.but(text="\n".join(it.text for it in own), memories=tuple(it.id for it in own))
            turn = turn.but(photos=tuple(photo for photo in turn.photos if photo.memory not in ids))
        if turn.done and self.unwanted.touches(turn.done.sources, turn.time):
            if turn.request:
                return None
            turn = turn.but(done=None)
        kept = tuple(reply for reply in turn.replies if not self.unwanted.touches(reply.sources, turn.time))
        return turn if kept == turn.replies else turn.but(replies=kept, removed=why)

    def receipt(self, receipt: Receipt) -> Receipt:
        left = receipt.but(
            turn=receipt.turn and self.turn(receipt.turn, receipt.memories),
            memories=tuple(memory for memory in receipt.memories if memory.id not in self.unwanted.ids),
        )
        if left != receipt or self.unwanted.touches(receipt.sources):
            return left.without_its_answer()
        return receipt.but(exchange=receipt.exchange and self._exchange(receipt.exchange))

    def _exchange(self, exchange: Exchange) -> Exchange | None:
        """One whose sources aren't all known may quote whatever was stored by then."""
        may_quote = UNTRACED in exchange.sources and exchange.stamp >= stamp_of(self.unwanted.since)
        return None if may_quote or self.unwanted.touches(exchange.sources, exchange.time) else exchange

    def _record(self, record: Record) -> Record | None:
        left = self._part(record.model_dump(mode="json"))
        return None if left is _GONE else Record.model_validate(left)

    def _part(self, part: Any) -> Any:
        if isinstance(part, list):
            return [left for one in part if (left := self._part(one)) is not _GONE]
        if not isinstance(part, dict):
            return part
        if isinstance(part.get("sources"), list):
            written = datetime.fromisoformat(part["time"]) if part.get("time") else None
            return _GONE if self.unwanted.touches(part["sources"], written) else part
        return {name: left for name, one in part.items() if (left := self._part(one)) is not _GONE}

    def _summary(self, summary: Summary) -> Summary | None:
        return None if self.unwanted.touches(summary.cited.sources, summary.time) else summary

    def _review(self, review: Review) -> Review | None:
        return None if self.unwanted.touches(review.cited.sources) else review

    def _facts(self, book: FactBook) -> FactBook:
        return book.without(self.unwanted.ids)

    def _fact(self, fact: Fact) -> Fact | None:
        return fact.without(self.unwanted.ids)

    def _reminder(self, reminder: Derived) -> Derived | None:
        """Or a draft of one. Either is in the person's own words."""
        return reminder if self.unwanted.ids.isdisjoint(reminder.sources) else None

    def _cancel(self, reminder: Key) -> bool:
        """An edit rewords a reminder instead."""
        if cancelled := self.unwanted.why != "edited":
            stopped.stop(self.app, reminder)
        return cancelled

    def _talk(self, talk: Talk) -> Talk:
        """An answer that is withdrawn is still owed."""
        held = (Held(event=it.event, bubbles=()) if self.unwanted.touches(it.sources) else it for it in talk.held)
        return talk.but(held=tuple(held))

    def _letter(self, letter: Letter) -> Letter:
        """Drafts have no sources, nor have older releases' letters."""
        is_traced = letter.final and "sources" in letter.outgoing.model_fields_set
        sources = letter.outgoing.sources if is_traced else (UNTRACED,)
        return letter.but(outgoing=Outgoing(), message="") if self.unwanted.touches(sources, letter.time) else letter


_REFINED: dict[Shelf, tuple[type[Record], Callable[[Pruning, Any], Record | None]]] = {
    Shelf.TURN: (Turn, Pruning.turn),
    Shelf.SUMMARY: (Summary, Pruning._summary),
    Shelf.REVIEW: (Review, Pruning._review),
    Shelf.FACTS: (FactBook, Pruning._facts),
    Shelf.PAGE_FACT: (PageFact, Pruning._fact),
    Shelf.REMINDER: (Derived, Pruning._reminder),
    Shelf.TALK: (Talk, Pruning._talk),
    Shelf.RECEIPT: (Receipt, Pruning.receipt),
    Shelf.TRANSCRIPT: (Exchange, Pruning._exchange),
    Shelf.OUTBOX: (Letter, Pruning._letter),
}
