"""A year of reminders and rituals through the real handlers, on a fake clock, with things going wrong.

The expected times come from dateutil's rules and zones, and share no code with the product's.
"""

import re
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import count
from random import Random

import holidays
from dateutil import tz
from dateutil.rrule import rrulestr

from kodama.aws.queue import group_of
from kodama.aws.scheduler import parts_of
from kodama.channels.terminal import collect
from kodama.messages.incoming import Incoming, Kind, Place
from kodama_cli.local.clock import FakeClock
from kodama_cli.local.stack import Killed, LocalStack
from kodama_cli.standins.players import Platform
from tests.standins.discord import FullDiscord
from tests.standins.line import FullLine

START = datetime(2027, 3, 11, 10, 10, tzinfo=UTC)
SECOND, HOUR, DAY = timedelta(seconds=1), timedelta(hours=1), timedelta(days=1)
CAP = 1
# Up to three a day against a cap of one, and close enough to 23:00 for an outage to carry them into quiet hours.
RITUALS = (f"/quiet cap {CAP}", "/rituals question 22:00", "/rituals memory 22:00", "/rituals weekly Sunday 21:00")
WORKDAYS = "FREQ=WEEKLY;BYDAY=MO,TU,WE,TH,FR"
MONTH_END = "FREQ=MONTHLY;BYMONTHDAY=-1"
# What is asked for, the same as an iCalendar rule, the hour and minute, and whose holidays are left out.
PLANS = {
    "Asia/Tokyo": [
        ("毎朝6時45分", "FREQ=DAILY", 6, 45, ""),
        ("平日（祝日を除く）の8時", WORKDAYS, 8, 0, "JP"),
        ("第2・第4水曜の7時半", "FREQ=MONTHLY;BYDAY=2WE,4WE", 7, 30, ""),
        ("隔週金曜の23時半", "FREQ=WEEKLY;INTERVAL=2;BYDAY=FR", 23, 30, ""),
        ("毎週金曜の25時", "FREQ=WEEKLY;BYDAY=SA", 1, 0, ""),
        ("毎月31日の9時", MONTH_END, 9, 0, ""),
    ],
    "America/New_York": [
        ("every day at 2:30am", "FREQ=DAILY", 2, 30, ""),
        ("every Sunday at 1:30am", "FREQ=WEEKLY;BYDAY=SU", 1, 30, ""),
        ("weekdays except holidays at 5pm", WORKDAYS, 17, 0, "US"),
        ("the last Friday of every month at noon", "FREQ=MONTHLY;BYDAY=-1FR", 12, 0, ""),
        ("every Monday at 9am until June 30", "FREQ=WEEKLY;BYDAY=MO;UNTIL=20270701T000000", 9, 0, ""),
    ],
    # Its clocks move by half an hour, in the southern hemisphere's seasons.
    "Australia/Lord_Howe": [
        ("every day at 2:15am", "FREQ=DAILY", 2, 15, ""),
        ("every Sunday at 1:45am", "FREQ=WEEKLY;BYDAY=SU", 1, 45, ""),
        ("every 3 days at 11pm", "FREQ=DAILY;INTERVAL=3", 23, 0, ""),
        ("the last day of every month at 8pm", MONTH_END, 20, 0, ""),
    ],
}


@dataclass
class Reader:
    """Someone who sets reminders, and what has reached them."""

    zone: str
    say: object
    """Sends a message and returns the answer's text."""
    inbox: object
    """Returns the texts that have arrived unasked since last time."""
    unasked: list = field(default_factory=list)


@dataclass
class Expected:
    reader: Reader
    reminder: str
    times: list
    arrivals: list = field(default_factory=list)


class Year:
    def __init__(self, stack, readers, end, seed):
        self.stack, self.clock, self.readers, self.end = stack, stack.clock, readers, end
        self.random = Random(seed)
        self.expected = {}
        self.counts = Counter()
        self.troubled = []
        self.bodies = []
        self.kill_in = 0
        self.labels = (f"job{number}x" for number in count())
        stack.watchers.append(self.watch)

    @contextmanager
    def watch(self, call):
        self.maybe_kill(call)
        yield
        if call.operation == "CreateSchedule":
            self.bodies.append(call.params["Target"]["Input"])
        self.maybe_kill(call)

    def maybe_kill(self, call):
        if (
            self.kill_in
            and call.function == "reply"
            and call.operation in ("PutItem", "TransactWriteItems", "CreateSchedule")
        ):
            self.kill_in -= 1
            if not self.kill_in:
                self.counts["functions killed"] += 1
                self.troubled.append((self.clock.now() - SECOND, self.clock.now() + HOUR))
                raise Killed

    def ask(self, reader, phrase, times):
        label = next(self.labels)
        reader.say(f"/remind {phrase}: {label}")
        number = re.search(rf"(\d+)\. .{label}", reader.say("/reminders"))[1]
        self.expected[label] = Expected(reader, number, [time for time in times if time < self.end])

    def begin(self):
        for reader in self.readers:
            reader.say(f"/timezone {reader.zone}")
            for phrase, *rule in PLANS[reader.zone]:
                self.ask(reader, phrase, oracle(reader.zone, self.clock.now(), self.end, *rule))
            reader.say("/note I promised myself to keep running, because health comes first.")
            for command in RITUALS:
                reader.say(command)

    def run(self):
        while (now := self.clock.now()) < self.end - SECOND:
            coming = [
                time for one in self.expected.values() for time in one.times[len(one.arrivals) :][:1] if time > now
            ]
            hour = now.replace(minute=0, second=0, microsecond=0) + HOUR
            # Stopping just before each moment, and then on it, shows that nothing comes early.
            retry = [now + 60 * SECOND] if self.stack.pending() else []
            stop = min([*coming, *retry, hour, self.end - SECOND])
            self.go_to(stop - SECOND)
            self.go_to(stop)
            if stop >= self.end - 6 * HOUR:
                self.kill_in = 0
            elif stop == hour:
                self.misbehave()

    def go_to(self, moment):
        self.stack.advance(max(moment - self.clock.now(), timedelta()))
        self.look()

    def look(self):
        for reader in self.readers:
            for text in reader.inbox():
                if label := re.search(r"job\d+x", text):
                    self.expected[label[0]].arrivals.append((self.clock.now(), text))
                else:
                    reader.unasked.append(self.clock.now())

    def misbehave(self):
        chances = {
            self.duplicate: 0.3,
            self.restart: 0.05,
            self.crash: 0.04,
            self.lose_a_schedule: 0.01,
            self.go_down: 0.02,
            self.set_one_off: 0.04,
            self.cancel_when_queued: 0.005,
            self.skip: 0.005,
        }
        for fault, chance in chances.items():
            if self.random.random() < chance * max(1, 30 * DAY / (self.end - START)) ** 0.7:
                fault()

    def duplicate(self):
        fired = [body for body in self.bodies[-60:] if Incoming.from_json(body).time <= self.clock.now()]
        for body in self.random.sample(fired, min(2, len(fired))):
            self.counts["firings duplicated"] += 1
            self.stack.app.host.client("sqs").send_message(
                QueueUrl=self.stack.app.host.environ["KODAMA_QUEUE_URL"],
                MessageBody=body,
                MessageGroupId=group_of(Incoming.from_json(body)),
                MessageDeduplicationId=str(self.counts["firings duplicated"]),
            )

    def restart(self):
        self.counts["restarts"] += 1
        self.stack.restart()

    def crash(self):
        self.kill_in = self.random.randint(1, 14)

    def lose_a_schedule(self):
        scheduler = self.stack.app.scheduler
        scheduler.delete(self.random.choice([name for name in scheduler.names() if parts_of(name)[1] == "r"]))
        self.counts["schedules lost"] += 1
        self.troubled.append((self.clock.now(), self.clock.now() + 2 * HOUR))

    def go_down(self):
        self.settle()
        since = self.clock.now()
        self.clock.advance(timedelta(minutes=self.random.randint(20, 200)))
        self.counts["outages"] += 1
        self.troubled.append((since, self.clock.now()))
        self.restart()
        self.go_to(self.clock.now())

    def settle(self):
        """People's own messages are sent on a calm stack, so that their answers can be told from deliveries."""
        self.kill_in = 0
        while self.stack.pending():
            self.go_to(self.clock.now() + 30 * SECOND)

    def set_one_off(self):
        self.settle()
        reader = self.random.choice(self.readers)
        wall = (self.clock.now() + self.random.randint(30, 400) * HOUR).astimezone(tz.gettz(reader.zone))
        wall = wall.replace(minute=self.random.randrange(5, 55), second=0, microsecond=0, fold=0)
        self.ask(reader, f"{wall:%Y-%m-%d %H:%M}", [tz.resolve_imaginary(wall).astimezone(UTC)])
        if self.random.random() < 0.3:
            self.cancel(list(self.expected.values())[-1])

    def cancel(self, one):
        one.reader.say(f"/reminders cancel {one.reminder}")
        del one.times[len(one.arrivals) :]
        self.counts["cancellations"] += 1

    def cancel_when_queued(self):
        """The cancellation is in the queue just ahead of the firing."""
        self.settle()
        reader = self.readers[-1]
        soon = (self.clock.now() + 120 * SECOND).replace(second=0, microsecond=0)
        self.ask(reader, f"{soon.astimezone(tz.gettz(reader.zone)):%H:%M}", [soon])
        one = list(self.expected.values())[-1]
        self.go_to(soon - SECOND)
        reader.say(f"/reminders cancel {one.reminder}", then=lambda: (self.clock.set(soon), self.stack.fire_due()))
        one.times.clear()
        self.counts["cancellations of a queued firing"] += 1
        self.look()

    def skip(self):
        self.settle()
        now = self.clock.now()
        waiting = [one for one in self.expected.values() if len(one.times) > len(one.arrivals) + 1]
        if waiting := [one for one in waiting if one.times[len(one.arrivals)] > now + HOUR]:
            one = self.random.choice(waiting)
            one.reader.say(f"/reminders skip {one.reminder}")
            del one.times[len(one.arrivals)]
            self.counts["skips"] += 1

    def faults(self):
        for label, one in self.expected.items():
            if len(one.arrivals) != len(one.times):
                yield f"{label} in {one.reader.zone}: {len(one.arrivals)} deliveries of {len(one.times)}"
                continue
            for due, (arrived, text) in zip(one.times, one.arrivals, strict=True):
                marked = "遅れ" in text or "late" in text
                self.counts["on time" if arrived - due <= 10 * SECOND else "late"] += 1
                self.counts["marked late"] += marked
                excused = any(since <= arrived and due <= until for since, until in self.troubled)
                if arrived < due or (arrived - due > 10 * SECOND and not excused):
                    yield f"{label}: due {due}, came {arrived}"
                if (marked and arrived - due < 60 * SECOND) or (not marked and arrived - due > HOUR / 2):
                    yield f"{label}: due {due}, came {arrived}, wrongly marked"
        for reader in self.readers:
            local = [moment.astimezone(tz.gettz(reader.zone)) for moment in reader.unasked]
            self.counts["unasked messages"] += len(local)
            yield from (f"unasked in quiet hours: {moment}" for moment in local if not 7 <= moment.hour < 23)
            yield from (f"over the cap: {day}" for day, n in Counter(it.date() for it in local).items() if n > CAP)
            if not local:
                yield f"no unasked message reached {reader.zone}, so manners were not tested"
        yield from (f"dead letter: {letter.id}" for letter in self.stack.dead_letters())
        yield from (f"crash: {error!r}" for error in self.stack.crashes if not isinstance(error, Killed))


def oracle(zone, after, before, rule, hour, minute, country):
    local = tz.gettz(zone)
    first = after.astimezone(local).replace(hour=hour, minute=minute, second=0, microsecond=0, tzinfo=None)
    if first.replace(tzinfo=local) <= after:
        first += DAY
    days_off = holidays.country_holidays(country) if country else ()
    walls = rrulestr(rule, dtstart=first).between(first, before.replace(tzinfo=None) + DAY, inc=True)
    return [tz.resolve_imaginary(wall.replace(tzinfo=local)).astimezone(UTC) for wall in walls if wall not in days_off]


def on_platform(zone, platform):
    user, read, calls = platform.person(), 0, 0

    def say(text):
        return "\n".join(message.text for message in user.say(text).messages if not message.pushed)

    def inbox():
        nonlocal read, calls
        if calls == len(platform.standin.calls):
            return []
        calls = len(platform.standin.calls)
        shown = platform.standin.shown
        new, read = shown[read:], len(shown)
        return [message.text for message in new if message.pushed]

    return Reader(zone, say, inbox)


def on_terminal(zone, stack):
    place, numbers, kept = Place("terminal", "local:me", private=True), count(), []

    def letters():
        found = collect(stack.app, place)
        return [(one.event, "\n".join(bubble.text for bubble in one.outgoing.bubbles)) for one in found]

    def say(text, then=lambda: None):
        event = f"said{next(numbers)}"
        stack.app.queue.send(Incoming(event, Kind.MESSAGE, place, stack.clock.now(), place.id, text))
        then()
        stack.drain()
        found = letters()
        kept.extend(text for source, text in found if source != event)
        return "\n".join(text for source, text in found if source == event)

    def inbox():
        found = [*kept, *(text for _, text in letters())]
        kept.clear()
        return found

    return Reader(zone, say, inbox)


def simulate(days, seed):
    """What happened, and every way in which it was wrong."""
    clock = FakeClock(START)
    with (
        FullLine(clock) as line,
        FullDiscord(clock) as discord,
        LocalStack(None, line.environ() | discord.environ(), clock=clock, seed=seed) as stack,
    ):
        line.quota = None
        tokyo, new_york, lord_howe = PLANS
        readers = [
            on_platform(tokyo, Platform(line, stack)),
            on_platform(new_york, Platform(discord, stack)),
            on_terminal(lord_howe, stack),
        ]
        year = Year(stack, readers, START + days * DAY, seed)
        year.begin()
        year.run()
        faults = list(year.faults())
        return year.counts, faults
