"""The promises, checked against the chats, the table, the bucket and the logs when a run is over."""

import json
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from kodama.aws.keys import Shelf
from kodama.aws.photo_files import path_of
from kodama.conversation.talk import get_talk
from kodama.conversation.turns import Turn
from kodama.memory import changes, store
from kodama.schedules import reminder_store as reminders
from kodama.texts import say

from . import holdings
from .trace import MARK, WORD, Event, Window
from .world import Sent, World

_REMEMBERED = ("say", "note", "aside", "event")


@dataclass
class Verdict:
    broken: list[tuple[str, str]] = field(default_factory=list)
    """The promise, and the case."""
    windows: Counter[Window] = field(default_factory=Counter)
    seen: Counter[str] = field(default_factory=Counter)
    """How much there was to check."""


class Check:
    def __init__(self, world: World) -> None:
        self._world, self._app, self._trace = world, world.stack.app, world.trace
        self._dead = {letter.id for letter in world.stack.dead_letters()}
        self._marks: defaultdict[int, Counter[str]] = defaultdict(Counter)
        self._texts = {chat: chat.standin.texts(chat.place.id) for chat in world.chats}
        # Every chat is read, since a hidden answer that is late goes to the asker's own.
        shown = (message.text for platform in world.platforms.values() for message in platform.standin.shown)
        for number, part in MARK.findall(" ".join(shown)):
            self._marks[int(number)][part] += 1
        self.verdict = Verdict()

    def run(self) -> Verdict:
        for event in self._trace.events.values():
            self._at_most_once(event)
        for sent in self._world.sent:
            if sent.kind == "photo":
                self._looked_at(sent)
                continue
            self._handled(sent)
            if sent.kind in _REMEMBERED:
                self._stored(sent)
            elif sent.kind in ("remind", "daily"):
                self._reminded(sent)
            elif sent.kind == "asked":
                self._done_once(sent)
            elif sent.kind == "export":
                self._exported(sent)
            elif sent.kind == "upload":
                self._imported(sent)
            elif sent.kind == "web":
                self._signed_in(sent)
        for check in (self._in_order, self._uncrossed, self._within_budget, self._left_clean):
            check()
        return self.verdict

    def _require(self, holds: object, promise: str, case: object, unless: Window | None = None) -> None:
        if not holds and unless:
            self.verdict.windows[unless] += 1
        elif not holds:
            self.verdict.broken.append((promise, str(case)))

    def _copies(self, event: Event) -> int:
        return max((copies for part, copies in self._marks[event.number].items() if "of" in part), default=0)

    def _is_answered(self, event: Event) -> bool:
        shown = Counter(int(part.partition("of")[2]) for part in self._marks[event.number] if "of" in part)
        return any(parts == whole for whole, parts in shown.items())

    def _is_dead(self, event: Event) -> bool:
        return event.incoming is not None and event.incoming.id in self._dead

    def _at_most_once(self, event: Event) -> None:
        extra = {part: shown - 1 for part, shown in self._marks[event.number].items() if "of" in part and shown > 1}
        excused = all(copies <= self._trace.copies.excused[event.number, part] for part, copies in extra.items())
        case = f"event {event.number} {self._copies(event)} times"
        self._require(not extra, "answered once", case, Window.UNRECORDED if excused else None)

    def _handled(self, sent: Sent) -> None:
        event, marks = sent.event, self._marks[sent.event.number]
        self.verdict.seen["messages"] += sent.acknowledged
        if not sent.acknowledged:
            return
        if self._is_dead(event):
            self.verdict.seen["dead letters"] += 1
            if sent.kind not in ("aside", "unsend"):
                # On Discord, the answer to a later copy of the event takes the apology's place.
                told = marks["sorry"] or (event.apologised and self._is_answered(event))
                self._require(told, "told of a dead letter", f"event {event.number}")
        elif sent.kind in ("aside", "unsend"):
            self._require(event.answers, "handled", f"event {event.number}")
        elif not (self._is_answered(event) or marks["retry"]):
            self._unanswered(sent)

    def _unanswered(self, sent: Sent) -> None:
        event = sent.event
        if not event.joined:
            self._require(False, "answered", f"event {event.number}")
            return
        queued = sorted((one for one in self._world.sent if one.chat is sent.chat), key=lambda one: one.event.queued)
        burst = [one for one in queued if one.event.queued > event.queued and one.event.answers]
        last = next((one for one in burst if not one.event.joined or self._copies(one.event)), None)
        if last is None:
            later = (one for one in queued if one.event.queued > event.queued and not one.event.joined)
            # The message that was to cover it has no answer either, and is judged on its own.
            self._require(any(later), "answered", f"event {event.number} of a burst", None)
        elif not self._is_dead(last.event) and last.event.incoming:
            asked = [prompt for prompt in self._trace.prompts if prompt.event == last.event.incoming.id]
            covered = not asked or sent.word in asked[-1].words or self._is_doomed(sent)
            self._require(covered and last.kind in ("say", "event"), "answered", f"event {event.number} of a burst")

    def _is_doomed(self, said: Sent) -> bool:
        return said.word in self._world.removed_by_owner or any(sent.about is said for sent in self._world.sent)

    def _forgotten_at(self, said: Sent) -> int | None:
        done = [self._world.removed_by_owner.get(said.word)]
        confirmations = tuple(say("en", f"memories.{key}", key="", minutes=0)[:9] for key in _CONFIRMATIONS)
        for sent in (sent for sent in self._world.sent if sent.about is said):
            done += [
                when for when, text in sent.event.answers if sent.kind == "unsend" or text.startswith(confirmations)
            ]
        return min(filter(None, done), default=None)

    def _stored(self, sent: Sent) -> None:
        if when := self._forgotten_at(sent):
            self._forgotten(sent, when)
        if self._is_doomed(sent):
            return
        scope, incoming = sent.chat.place.scope, sent.event.incoming
        memories = [memory for memory in store.everything(self._app, scope) if sent.word in memory.text]
        turns = [turn for turn in self._app.table.query(Shelf.TURN.of(scope), Turn) if sent.word in turn.text]
        logged = sent.memory in changes.ids_in(changes.since(self._app, scope, 0, "") or [])
        found = len(memories), len(turns), int(logged)
        due = sent.acknowledged and incoming and not self._is_dead(sent.event)
        due = due and not self._marks[sent.event.number]["retry"]
        threads = holdings.on_shelf(self._app, Shelf.FOLLOW_UPS, scope).count(sent.word)
        self.verdict.seen["follow-ups"] += threads
        self._require(threads <= 1, "stored once", f"{sent.word} has {threads} follow-ups")
        self._require(found == (1, 1, 1) if due else max(found) <= 1, "stored once", f"{sent.word}: {found}")

    def _looked_at(self, sent: Sent) -> None:
        """Another event may give its answer, so that is known by its word. Or they are told that it was missed."""
        kept = self._app.bucket.versions(path_of(sent.chat.place.scope, sent.memory))
        if when := self._forgotten_at(sent):
            self._forgotten(sent, when)
            self._require(not kept, "forgotten", f"the picture of {sent.word}")
        if self._is_doomed(sent) or not sent.acknowledged or self._is_dead(sent.event):
            return
        texts, scope = self._texts[sent.chat], sent.chat.place.scope
        memories = [memory for memory in store.everything(self._app, scope) if sent.word in memory.text]
        turns = [turn for turn in self._app.table.query(Shelf.TURN.of(scope), Turn) if sent.word in turn.text]
        found = len(memories), len(turns), int(bool(kept))
        missed = any(say("en", "senses.failed") in text for text in texts)
        self.verdict.seen["photos"] += len(memories)
        self._require(
            found == ((0, 0, 0) if missed and not memories else (1, 1, 1)), "stored once", f"{sent.word}: {found}"
        )
        answered = turns and self._is_answered(self._trace.event(turns[0].event))
        self._require(answered or missed, "answered", f"the photo of {sent.word}")
        self._require(not get_talk(self._app, sent.chat.place).photos, "nothing left waiting", "a photo")

    def _forgotten(self, said: Sent, when: int) -> None:
        self.verdict.seen["forgettings"] += 1
        places = [name for name, text in self._everything.items() if said.word in text]
        self._require(not places, "forgotten", f"{said.word} is in {places}")
        for prompt in (prompt for prompt in self._trace.prompts if said.word in prompt.words):
            excuse = Window.BEGUN if prompt.began < when else None
            self._require(prompt.arrived < when, "forgotten", f"{said.word} in a prompt", excuse)
        self._require(self._trace.last_said.get(said.word, 0) < when, "forgotten", f"{said.word} was said again")

    @cached_property
    def _everything(self) -> dict[str, str]:
        return holdings.everything(self._app)

    def _reminded(self, sent: Sent) -> None:
        # An earlier answer was written by a function that died before it could be stored or sent.
        confirmed = self._is_answered(sent.event) and say("en", "reminders.set") in sent.event.answers[-1][1]
        kept = [one for one in reminders.kept_in(self._app, [sent.chat.place.scope]) if sent.word in one.words]
        firings = [
            event
            for event in self._trace.events.values()
            if event.incoming and any(event.incoming.arguments.get("id") == one.id for one in kept)
        ]
        shown = sum(map(self._is_answered, firings))
        self.verdict.seen["reminders"] += confirmed
        self._require(len(kept) <= 1 and shown <= 1, "reminded once", f"{sent.word}: {len(kept)} set, {shown} shown")
        if confirmed and kept and kept[0].delivered is None and kept[0].due and kept[0].due > self._app.now():
            return  # Set after today's time had passed.
        self._require(shown or not confirmed, "reminded", sent.word)
        refused = not confirmed and self._is_answered(sent.event) and not self._is_dead(sent.event)
        honest = any(say("en", key) in text for key in _NOT_SET for _, text in sent.event.answers)
        self._require(not refused or honest, "reminded", f"{sent.word} was taken for talk")
        if confirmed and sent.kind == "daily":
            following = [name for name in self._app.scheduler.names() if kept and kept[0].id in name]
            self._require(len(following) == 1, "reminded", f"{sent.word} has {len(following)} schedules left")

    def _done_once(self, sent: Sent) -> None:
        """A daily reminder at 17:00, and a move of it by an hour."""
        kept = [one for one in reminders.kept_in(self._app, [sent.chat.place.scope]) if sent.word in one.words]
        hours = [one.rule.minutes[0] // 60 for one in kept]
        told = self._is_answered(sent.event) and any(say("en", "reminders.changed") in t for _, t in sent.event.answers)
        self.verdict.seen["requests"] += told
        self._require(hours == [18] if told else hours in ([], [17], [18]), "done once", f"{sent.word}: {hours}")

    def _exported(self, sent: Sent) -> None:
        links = [text for text in self._texts[sent.chat] if "/exports/" in text]
        begun = any(say("en", "archive.export_begun") in text for _, text in sent.event.answers)
        self._require(len(links) == 1 or not begun, "exported once", f"{len(links)} links")

    def _imported(self, sent: Sent) -> None:
        def shown(key: str, **values: object) -> int:
            return sum(say("en", f"uploads.{key}", **values) in text for text in self._texts[sent.chat])

        def was_done(kind: str) -> bool:
            return any(it.kind == kind and it.event.incoming and not self._is_dead(it.event) for it in self._world.sent)

        files = self._app.bucket.versions("uploads/")
        rows = sum(sent.word in memory.text for memory in store.everything(self._app, sent.chat.place.scope))
        if when := self._forgotten_at(sent):
            self._forgotten(sent, when)
            found, wanted = (rows, len(files)), (0, 0)
        elif was_done("take out"):
            found, wanted = (rows, sent.word in str(self._everything), min(1, shown("undone"))), (0, False, 1)
        elif was_done("confirm"):
            found, wanted = (rows, len(files), min(1, shown("done", name="diary.zip", added=2))), (2, 0, 1)
        elif was_done("upload") and not self._is_doomed(sent):
            found, wanted = (rows, min(1, shown("sure", hours=3))), (0, 1)
        else:
            return
        self.verdict.seen["imports"] += 1
        self._require(found == wanted, "imported once", f"{sent.word}: {found}, not {wanted}")

    def _signed_in(self, sent: Sent) -> None:
        tokens, cookies = self._world.tokens, self._world.cookies
        self.verdict.seen["sign-ins"] += len(cookies)
        self._require(len(cookies) == bool(tokens), "signed in once", f"{len(cookies)} times")
        offers = [it for it in sent.chat.standin.shown if it.links or "/web" in it.buttons.values()]
        self._require(offers or not self._is_answered(sent.event), "signed in once", "an answer with no way in")
        kept = f"{self._everything} {self._world.stack.log}"
        self._require(not [it for it in (*tokens, *cookies) if it in kept], "no token kept", "a sign-in")

    def _in_order(self) -> None:
        for chat in self._world.chats:
            events = [sent.event for sent in self._world.sent if sent.chat is chat and sent.event.taken]
            # If the first copy became a dead letter, it was a later one that was answered, in that copy's place.
            events.sort(key=lambda event: event.last_queued if event.given_up else event.queued)
            for at, event in enumerate(events):
                # One that was written first and reached the queue late, by a redelivery, may still go first.
                ahead = [it for it in events[at + 1 :] if it.taken < event.taken and it.number > event.number]
                unseen = all(it.sent_without_table for it in ahead)
                excuse = Window.OVERTAKEN if unseen and (event.waited or event.delayed) else None
                self._require(not ahead, "in order", f"event {event.number} was overtaken", excuse)

    def _uncrossed(self) -> None:
        homes = {sent.word: sent.chat.place.scope for sent in self._world.sent}
        for chat, texts in self._texts.items():
            strays = {word for word in WORD.findall(" ".join(texts)) if homes[word] != chat.place.scope}
            self._require(not strays, "uncrossed", strays, None)
        for prompt in self._trace.prompts:
            self._require(len({homes[word] for word in prompt.words}) <= 1, "uncrossed", set(prompt.words))

    def _within_budget(self) -> None:
        environ, prompts = self._world.environ, self._trace.prompts
        limit = int(environ.get("KODAMA_STACK_DAILY_TOKENS") or environ.get("KODAMA_PERSON_DAILY_TOKENS") or 0)
        if not limit:
            return
        self.verdict.seen["tight budgets"] += 1
        groups = defaultdict(list)
        for prompt in prompts:
            groups["stack" if "KODAMA_STACK_DAILY_TOKENS" in environ else prompt.payer].append(prompt)
        for payer, calls in groups.items():
            spent = sum(prompt.tokens for prompt in calls if prompt.table_up)
            self._require(spent <= limit, "within budget", f"{payer} spent {spent} of {limit}")

    def _left_clean(self) -> None:
        stack, environ = self._world.stack, self._world.environ
        logged = "\n".join((*stack.log, *map(str, stack.crashes)))
        secrets = [value for name, value in environ.items() if name.endswith(("_KEY", "_TOKEN", "_SECRET"))]
        leaks = [text for text in (*secrets, "tulips", "-token-", *WORD.findall(logged)) if text in logged]
        self._require(not leaks, "nothing private in logs", leaks)
        self._require(not stack.denials, "within its role", stack.denials)
        self._require(not self._app.bucket.versions("waiting/"), "nothing left waiting", "in S3")
        self._require(not (left := holdings.unfinished_work(self._app)), "nothing left waiting", left)
        errors = {json.loads(line).get("error") for line in stack.log} - _EXPECTED
        self._require(not errors, "no error of our own", errors)


_CONFIRMATIONS = ("forgotten", "already_forgotten")
_NOT_SET = ("reminders.not_set", "when.past")
_EXPECTED = {
    *(None, "Killed", "ClientError", "ReadTimeoutError", "ReadTimeout", "JobsFailed", "Conflict", "Overtaken"),
    *(
        "ServiceDown",
        "TableDown",
        "NeedsTheTable",
        "BucketDown",
        "SchedulerDown",
        "ChannelDown",
        "Unanswered",
        "ModelBusy",
        "OverBudget",
    ),
}
