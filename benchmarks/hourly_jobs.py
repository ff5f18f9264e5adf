"""An hour's background jobs for many people, on a fake clock on which every outside call takes its time.

It fails unless every job is done within an hour of its timer, with no invocation past two thirds of its timeout.
The two functions share no workers, so each is run in a process of its own.

Everyone has five new memories, two reminders, a ritual, and a research tick that calls the model; half of the ticks
also search. A quarter are due a summary, a tenth have a memory expiring, and one in fifty has lost their schedules.
The waits are SUMMARY_CALL and those of tests/rig/counting.py. Calls that one person's work makes side by side are added
up. Processor time, throttling and background reading are left out.
"""

import argparse
import json
import runpy
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import patch

import httpx2

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from kodama.aws.keys import Roster, Shelf
from kodama.conversation.summaries import SummaryDue
from kodama.conversation.talk import choose
from kodama.conversation.turns import Turn, turn_key
from kodama.forgetting.expiry import expire_later
from kodama.life import store as lives
from kodama.life.model import Stimulus, Want
from kodama.llm import transport
from kodama.memory import index_loader, store
from kodama.memory.model import Memory
from kodama.people.directory import enrol
from kodama.schedules import reminder_store, ritual_store
from kodama.schedules.reminder import Reminder
from kodama.schedules.ritual import Ritual
from kodama.when.recurrence import Rule
from kodama_cli.local.stack import LocalStack
from kodama_cli.standins.model import smallest
from tests.rig.counting import AWS_CALL, COLD_START, EMBEDDING, MODEL_CALL, OTHER_SERVICE
from tests.rig.overlapping import Timeline
from tests.rig.writing import Writer
from tests.simulation.faulting.shortcuts import shortcuts
from tests.standins.model import FullModel
from tests.standins.search import SearchAndFeed

# The hourly timer, the daily one and research's follow at 18:00, 18:15 and 18:30 UTC, when London is awake.
START = datetime(2026, 6, 10, 17, 59, tzinfo=UTC)
HOUR, DAY = timedelta(hours=1), timedelta(days=1)
SUMMARY_CALL = 20
CHARACTER = "gonroku"
FUNCTIONS = ("summarize", "research")
EMPTIED = (Roster.PIECES, Roster.SUMMARIES_DUE, Roster.EXPIRING)
UNCAPPED = {"KODAMA_STACK_DAILY_TOKENS": str(10**10), "KODAMA_MONTHLY_SEARCHES": str(10**7)}


def add_person(app, writer, number, function):
    """Everyone has written this hour, and has a companion."""
    person = enrol(app, f"local:{number}")
    home, scope, earlier = person.home, person.id, START - timedelta(minutes=30)
    choose(app, home, cast=(CHARACTER,))
    said = [Memory(id=f"m{n}", scope=scope, person=scope, time=earlier, text=writer.message()) for n in range(5)]
    store.add(app, said)
    if function == "research":
        add_research(app, scope, number)
    else:
        add_upkeep(app, person, said, number)
    return scope


def add_research(app, scope, number):
    lives.switch(app, scope, CHARACTER, on=True)
    if number % 2:  # Half have a want to search for and write up, and half are to choose one.
        stimulus = Stimulus(kind="season", ref="2026-06-10")
        want = Want(id="w", time=START, topic="苔", outcome="苔を知る", stimulus=stimulus, steps=("苔",))
        lives.change_life(app, scope, CHARACTER, lambda life: life.but(want=want))


def add_upkeep(app, person, said, number):
    home, scope, earlier = person.home, person.id, said[0].time
    for n in range(2):
        words = {"words": said[n].text, "written": earlier, "timezone": person.timezone, "due": START + DAY}
        reminder = Reminder(id=f"r{n}", number=n, place=home, person=scope, account=person.account, **words)
        reminder_store.add(app, reminder)
    rule = Rule(every="day", start=START.date(), minutes=(9 * 60,))
    ritual = Ritual(kind="question", place=home, rule=rule, timezone=person.timezone, due=START + DAY)
    ritual_store.turn_on(app, person, ritual)
    if number % 4 == 0:  # Six summaries a day.
        for stamp, memory in enumerate(said, 1):
            turn = Turn(conversation=home.conversation, stamp=stamp, event=memory.id, time=earlier, person=scope)
            turn = turn.but(text=memory.text, memories=(memory.id,))
            app.table.put(turn_key(scope, home.conversation, stamp), turn)
        app.table.put(Roster.SUMMARIES_DUE.key(scope, home.conversation), SummaryDue(place=home, person=scope, stamp=5))
    if number % 10 == 0:  # Light privacy.
        passing = said[0].but(id="passing", expires=START + timedelta(seconds=30))
        store.add(app, [passing])
        expire_later(app, home, scope, None, [passing])
    if number % 50 == 0:
        app.scheduler.delete_all(scope)


def undone(app, people, function):
    """How many people each job has missed."""
    if function == "research":
        return +Counter(research=sum(not lives.read_log(app, scope, CHARACTER, limit=1) for scope in people))
    missed = Counter({roster.value: len(list(app.table.items(roster.partition))) for roster in EMPTIED})
    schedules = Counter(name.partition("-")[0] for name in app.scheduler.names())
    for number, scope in enumerate(people):
        index = index_loader.downloaded(app, scope).index
        missed["indexes"] += (len(index), len(index.vectors.rows)) != (5, 5)
        missed["schedules"] += schedules[scope] < 3
        missed["summaries"] += number % 4 == 0 and not any(app.table.items(Shelf.SUMMARY.of(scope)))
    return +missed


class Watch:
    """Makes each outside call take its time, and records the invocations."""

    def __init__(self, stack, clock, function):
        self.spans, self.calls = [], Counter()
        self._clock = clock
        stack.watchers.append(self._aws)
        stack.handlers.update(dict.fromkeys(stack.template.functions, lambda *_: None))
        stack.handlers[function.name] = self._timed(function.name, runpy.run_path(str(function.source))[function.entry])

    @contextmanager
    def http(self):
        send = httpx2.HTTPTransport.handle_request

        def slowly(client, request):
            kind = request.url.path.rpartition("/")[2]
            chat = SUMMARY_CALL if b'"Notes"' in request.read() else MODEL_CALL
            self.calls[kind] += 1
            self._clock.sleep({"completions": chat, "embeddings": EMBEDDING}.get(kind, OTHER_SERVICE))
            return send(client, request)

        in_turn = patch.object(transport, "Thread", lambda target, **_: SimpleNamespace(start=target))
        with patch.object(httpx2.HTTPTransport, "handle_request", slowly), in_turn:
            yield

    @contextmanager
    def _aws(self, call):
        if call.function:
            self.calls[call.service] += 1
            self._clock.sleep(AWS_CALL)
        yield

    def _timed(self, name, handler):
        def timed(event, context):
            began = self._clock.now()
            if "job" in event and began > START + HOUR:
                return  # The next hour's timer.
            self._clock.sleep(COLD_START[name])
            handler(event, context)
            self.spans.append((began, self._clock.now()))

        return timed


def figures_of(spans):
    seconds = [(end - began).total_seconds() for began, end in spans]
    # An invocation that finds no slot ends at once, and is no worker.
    working = [span for span, length in zip(spans, seconds, strict=True) if length > 3]
    return {
        "minutes_to_finish": round((max(end for _, end in spans) - min(spans)[0]).total_seconds() / 60, 1),
        "invocations": len(spans),
        "longest_seconds": round(max(seconds)),
        "worker_seconds": round(sum(seconds)),
        "most_workers": max((sum(b <= began < e for b, e in working) for began, _ in working), default=0),
        "most_invocations": max(sum(b <= began < e for b, e in spans) for began, _ in spans),
    }


def run(name, size, concurrency):
    clock, writer = Timeline(START), Writer("ja")
    with ExitStack() as opened:
        model, search = opened.enter_context(FullModel()), opened.enter_context(SearchAndFeed())
        model.respond, search.pages = lambda asked: smallest(asked.schema) | writer.answer(asked), writer.pages
        environ = model.environ(embeddings=True, openai=True) | search.environ() | UNCAPPED
        environ |= {"KODAMA_TIMEZONE": "Europe/London", "KODAMA_LANGUAGE": "ja", "KODAMA_JOB_CONCURRENCY": concurrency}
        stack = opened.enter_context(LocalStack(None, environ, clock=clock, executor=clock, seed=0))
        people = [add_person(stack.app, writer, number, name) for number in range(size)]
        watch = Watch(stack, clock, function := stack.template.functions[name])
        with watch.http():
            while clock.now() < START + 2 * HOUR:
                stack.fire_due()
                while clock.spawn(stack.step) is not False:
                    pass
                clock.run_for(1)  # So an event takes up to a second to start a function.
        if errors := [*stack.crashes, *stack.denials, *(line for line in stack.log if '"level":"ERROR"' in line)]:
            sys.exit(f"something failed: {errors[0]}")
        figures, missed = figures_of(watch.spans), undone(stack.app, people, name)
        print(json.dumps({"function": name, "people": size, **figures, "calls": watch.calls, "missed": missed}))
        in_time = figures["minutes_to_finish"] < 60 and figures["longest_seconds"] < function.timeout * 2 / 3
        return in_time and not missed


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=2000)
    parser.add_argument("--concurrency", default="", help="JobConcurrency, if not the template's default")
    parser.add_argument("--only", choices=FUNCTIONS)
    options = parser.parse_args()
    if options.only:
        with shortcuts():
            sys.exit(not run(options.only, options.people, options.concurrency))
    both = [subprocess.Popen([sys.executable, __file__, *sys.argv[1:], "--only", name]) for name in FUNCTIONS]
    sys.exit(max(process.wait() for process in both))


if __name__ == "__main__":
    main()
