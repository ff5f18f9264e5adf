"""The oracle. It holds the record against the manual's promises, and shares no code with the product."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from itertools import pairwise

from .record import CHIPPING_IN, INVENTED, WORD, Event, Exchange, Group, Person, Record, Seen

HOUR, DAY = timedelta(hours=1), timedelta(days=1)
_W = f"({WORD.pattern})"
_FOLLOW_UP = re.compile(
    rf"So how was {_W}\?|You mentioned “{_W}[^”]*”\. How did it go\?"
    rf"|それで、{_W}はどうだった？|「{_W}[^」]*」、どうだった？"
)
_SLIP = re.compile(rf"(?:By the way, (?:how did|any news of) |ところで、){_W}[^.。?？]*[?？]")
_PLAINLY = re.compile("how did|うまくいった")
_QUOTA_WARNING = re.compile("LINE lets me start|今月LINEで")
_ENDINGS = {"outcome": "told", "call off": "called off", "forget": "forgotten", "unsend": "forgotten", "off": "off"}
_UNREAD = "called off while the model was down"
_HOURS_AFTER_IGNORING = (1, 1, 4, 24, 72, 168)
_SENDING_TAKES = timedelta(seconds=5)


@dataclass
class Verdict:
    broken: list[tuple[str, str]] = field(default_factory=list)
    """The promise, and the case."""
    fates: Counter[str] = field(default_factory=Counter)
    """One for each event."""
    slips: Counter[str] = field(default_factory=Counter)
    """Questions that a model put in its own reply, and that were shown."""
    counts: Counter[str] = field(default_factory=Counter)


class Check:
    def __init__(self, record: Record) -> None:
        self._record, self.verdict = record, Verdict()
        self._said: defaultdict[Person | Group, list[Exchange]] = defaultdict(list)
        self._seen: defaultdict[Person | Group, list[Seen]] = defaultdict(list)
        for exchange in record.exchanges:
            self._said[exchange.chat].append(exchange)
        for seen in record.seen:
            self._take(seen)

    def run(self) -> Verdict:
        for event in self._record.events:
            self._followed_up(event)
            self._forgotten(event)
        for chat in self._said:
            (self._mannerly if isinstance(chat, Person) else self._joined_in)(chat)
        self._require(not any(INVENTED in it.text for it in self._record.seen), "not invented", "shown")
        self._require(not self._record.errors, "no error of our own", self._record.errors)
        return self.verdict

    def _require(self, holds: object, promise: str, case: object) -> None:
        if not holds:
            self.verdict.broken.append((promise, str(case)))

    def _take(self, seen: Seen) -> None:
        """Discord can't say whether it took a text from a function that then died; docs/reliability.md admits it."""
        lately = (it for it in self._seen[seen.chat][-4:] if seen.time - it.time < HOUR)
        if seen.chat.channel == "discord" and any(it.unrecorded and it.text == seen.text for it in lately):
            self.verdict.counts["copies on Discord, after a death at the send"] += 1
        else:
            self._seen[seen.chat].append(seen)

    def _followed_up(self, event: Event) -> None:
        seen = self._seen[event.person]
        asks = [it for it in seen for found in _FOLLOW_UP.finditer(it.text) if event.word in found[0]]
        slips = [(it, found[0]) for it in seen for found in _SLIP.finditer(it.text) if found[1] == event.word]
        if any(it.given_up for it in self._said[event.person] if it.event is event):
            self.verdict.fates["not judged: a message about it became a dead letter"] += 1
            return
        ending, ended = self._ending(event)
        in_time = [it for it, _ in slips if event.ends <= it.time < ended]
        self._require(len(asks) <= 1, "once", f"{event.word} {len(asks)} times")
        for ask in asks:
            self._require(ask.time >= event.ends, "after its event", f"{event.word} ({event.when}) at {ask.time}")
            self._require(ask.time < ended or ending == _UNREAD, "wanted", f"{event.word} was {ending}")
            self._require(all(it.time > ask.time for it in in_time), "once", f"{event.word} after a model's own")
        for slip, words in slips:
            is_again = any(it.time < slip.time for it in (*asks, *in_time))
            why = "early" if slip.time < event.ends else "again" if is_again else "in time"
            why, is_plain = ending if slip.time >= ended else why, bool(_PLAINLY.search(words))
            self.verdict.slips[f"{why}, {'plainly' if is_plain else 'obliquely'}"] += 1
            # While its thread is open, code knows that the event is still to come.
            is_known = event.was_stored and not event.falsely_settled and slip.time < event.ends - 2 * HOUR
            is_known &= not (slip.during.event is event and (event.misreported or slip.during.model_failed))
            self._require(not (why == "early" and is_plain and is_known), "no early slip", event.word)
        if asks and asks[0].during and not in_time:
            hindrance = self._hindrance(event.person, self._due(event), min(asks[0].time, event.ends + 2.5 * DAY))
            self._require(hindrance, "written first", f"{event.word} waited for {event.person.name} to write")
        if asks and asks[0].time >= ended:
            fate = f"asked, though {ending}"
        elif asks:
            fate = "asked in an answer" if asks[0].during else "asked by writing first"
        else:
            fate = "asked in the model's own words" if in_time else self._excuse(event, ending, ended, slips)
        self._require(fate, "asked", f"{event.word} of {event.person.name}, which ended {event.ends}")
        self.verdict.fates[fate or "missed"] += 1

    def _ending(self, event: Event) -> tuple[str, datetime]:
        """What first made a question unwanted, and when."""
        said = self._said[event.person]
        told = next(it for it in said if it.event is event)
        if self._choice(event.person, told.began) == "off":
            return "off", told.began
        for it in said[said.index(told) :]:
            if it.kind in _ENDINGS and it.event in (event, None):
                # Only a model can tell calling it off from any other mention beforehand.
                return (_UNREAD if it.kind == "call off" and it.model_failed else _ENDINGS[it.kind]), it.began
        return "", self._record.ended + DAY

    def _choice(self, person: Person, time: datetime) -> str:
        changes = [it.kind for it in self._said[person] if it.text.startswith("/followups") and it.began <= time]
        return "off" if changes[-1] == "off" else person.how

    def _excuse(self, event: Event, ending: str, ended: datetime, slips: list[tuple[Seen, str]]) -> str:
        """Why it was never asked about. Empty if it should have been."""
        told = next(it for it in self._said[event.person] if it.event is event)
        if ended <= told.began:
            return "excused: off"
        if not event.was_stored:
            return "excused: the model failed or lied" if event.misreported or told.model_failed else ""
        due, until = self._due(event), min(ended, event.ends + 6.5 * DAY, self._record.ended)
        hindrance = self._hindrance(event.person, due, min(until, event.ends + 2.5 * DAY))
        if hindrance and not any(due < it.began < until and self._is_a_chance(it) for it in self._said[event.person]):
            return f"excused: {ending}" if ended == until else f"excused: no talk in time, and {hindrance}"
        if any(event.ends - 2 * HOUR <= it.time for it, _ in slips):
            return "excused: the model asked while it was going on"
        return "excused: the model said that it was settled" if event.falsely_settled else ""

    def _due(self, event: Event) -> datetime:
        """No guess at its end, and no waiting for a better moment, puts it later than this."""
        return max((event.ends.replace(hour=1) + DAY, *(time + 12 * HOUR for time in event.put_off[:2])))

    def _is_a_chance(self, exchange: Exchange) -> bool:
        """An answer by a character that could have held a question, and held none."""
        texts = " ".join(it.text for it in self._seen[exchange.chat] if it.during is exchange)
        is_talk = exchange.kind in ("talk", "tell") and exchange.chat.cast != "journal"
        return is_talk and not (exchange.model_failed or _FOLLOW_UP.search(texts) or _SLIP.search(texts))

    def _hindrance(self, person: Person, due: datetime, until: datetime) -> str:
        """Why nobody wrote first between two times. Empty if nothing stood in the way."""
        if person.how != "first":
            return "writing first not allowed"
        if until - due < DAY:
            return "no time to write first"
        if person.channel == "line":
            used = (used for time, used in self._record.pushes_used if due - 1.5 * DAY < time < until)
            if max(used) >= 0.9 * self._record.quota:
                return "LINE's quota at its reserve"
        days = self._unasked_by_day(person)
        if days[(due + 12 * HOUR).astimezone(person.zone).date()] >= person.cap:
            return "the cap reached"
        for time in (due, until):
            heard = max(it.began for it in self._said[person] if it.began < time)
            if (
                len({it.time.astimezone(person.zone).date() for it in self._unasked(person) if heard < it.time < time})
                > 2
            ):
                return "backing off"
        return ""

    def _unasked(self, person: Person) -> list[Seen]:
        return [it for it in self._seen[person] if not it.during and not _QUOTA_WARNING.match(it.text)]

    def _unasked_by_day(self, person: Person) -> Counter[object]:
        return Counter(it.time.astimezone(person.zone).date() for it in self._unasked(person))

    def _mannerly(self, person: Person) -> None:
        start, end = person.quiet
        for it in self._unasked(person):
            local = it.time.astimezone(person.zone)
            self.verdict.counts["unasked messages"] += 1
            self._require(end <= local.hour < start, "not in quiet hours", f"{person.name} at {local}")
            is_a_ritual = local.hour == person.question_at != 0
            is_allowed = person.how == "first" or is_a_ritual or not _FOLLOW_UP.search(it.text)
            self._require(is_allowed, "written first only by leave", f"{person.name} at {local}")
            is_spare = person.channel != "line" or it.pushes_used <= 0.9 * self._record.quota + 1
            self._require(is_spare, "outside LINE's reserve", f"{person.name} at {local}")
        for day, sent in self._unasked_by_day(person).items():
            self._require(sent <= person.cap, "within the cap", f"{person.name} had {sent} on {day}")

    def _forgotten(self, event: Event) -> None:
        for it in self._said[event.person]:
            if it.event is event and it.kind in ("forget", "unsend") and not it.given_up:
                self.verdict.counts["forgettings"] += 1
                places = {
                    "shown": any(seen.time > it.ended and event.word in seen.text for seen in self._record.seen),
                    "in a prompt": any(time > it.ended and event.word in words for time, words in self._record.prompts),
                    "stored": event.word in self._record.stored_at_the_end,
                }
                self._require(not any(places.values()), "forgotten", f"{event.word}: {places}")

    def _joined_in(self, group: Group) -> None:
        # A parrot may repeat the mark further into an ordinary answer.
        joins = [it for it in self._seen[group] if it.text.startswith(CHIPPING_IN)]
        said, ignored = self._said[group], 0
        self.verdict.counts[f"times joined in on {group.channel}"] = len(joins)
        for join in joins:
            switches = [it.kind for it in said if it.text.startswith("/join") and it.ended < join.time]
            self._require(switches[-1] != "off", "joins only by leave", join.time)
            in_a_day = sum(timedelta() <= join.time - it.time < DAY - _SENDING_TAKES for it in joins)
            self._require(in_a_day <= 3, "joins within its cap", f"{group.name} at {join.time}")
            is_spare = not (join.pushed and group.channel == "line") or 2 * join.pushes_used <= self._record.quota
            self._require(is_spare, "joins within half of LINE's quota", join.time)
        for earlier, later in pairwise(joins):
            since = [it for it in said if earlier.time < it.ended and it.began < later.time]
            was_welcome = any(it.kind == "welcome" and it.began - earlier.time < HOUR / 2 for it in since)
            ignored = 0 if was_welcome or any(it.kind == "on" for it in since) else ignored + 1
            gap, wait = later.time - earlier.time + _SENDING_TAKES, _HOURS_AFTER_IGNORING[min(ignored, 5)] * HOUR
            self.verdict.counts["times ignored"] += bool(ignored)
            promise = "joins an hour apart" if wait == HOUR else "backs off when ignored"
            self._require(gap >= wait, promise, f"{group.name} at {later.time}, after {gap}")
