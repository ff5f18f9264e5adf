"""The mechanism itself, with made-up jobs in place of the summarize function's."""

from contextlib import contextmanager, suppress
from datetime import timedelta
from itertools import count

import pytest

from kodama.aws.keys import STACK, Roster, Shelf
from kodama.people.directory import Listing
from kodama.pieces import store
from kodama.pieces.store import Job
from kodama.pieces.sweeps import Sweep, on_roster
from kodama.pieces.worker import MOST_TRIES, JobsFailed, work
from kodama.records import Record
from kodama.runtime.wiring import current_app
from kodama_cli.local.stack import Killed

JOB = Job("made-up")
MINUTE = timedelta(minutes=1)


class Count(Record):
    at: int = 0


@pytest.fixture
def install(stack):
    """Makes a step the summarize function's only job. The hourly event begins it."""

    def install(step):
        def handler(event, context):
            work(current_app(), context, "summarize", {JOB: step}, [JOB] if event.get("job") == "hourly" else [])

        stack.handlers["summarize"] = handler

    return install


def counting_to(end, seen, *, seconds=0):
    def step(run):
        at = run.place(Count).at
        seen.append((at, run.lease.holder))
        run.app.host.clock.sleep(seconds)
        return Count(at=at + 1) if at < end else None

    return step


def left_behind(app):
    return [*app.table.items(Roster.PIECES.partition), *app.table.items(Shelf.LIMIT.of(STACK))]


def enlist(app, size):
    people = sorted(f"p{letter}{number}" for number, letter in zip(range(size), "az2m" * size, strict=False))
    app.table.put_many((Roster.PEOPLE.key(person), Listing(id=person)) for person in people)
    return people


def sweeping(seen, *, seconds=0, **options):
    def visit(run, listed):
        seen.extend(entry.id for entry in listed)
        run.app.host.clock.sleep(seconds)

    return Sweep(on_roster(Roster.PEOPLE, Listing), visit, **{"page": 3, "at_once": 1} | options)


@pytest.mark.parametrize("backend", ["sqlite", "moto"])
def test_work_that_outlasts_an_invocation_is_handed_on_at_half_time(stack, app, install):
    install(counting_to(7, seen := [], seconds=100))
    store.start(app, JOB, "pme")
    stack.drain()
    assert [at for at, _ in seen] == list(range(8))
    assert len({holder for _, holder in seen}) == 3
    assert not left_behind(app)


def test_a_death_at_any_call_skips_no_piece_and_repeats_at_most_one(stack, app, install):
    for nth in count():
        calls, killed = count(), []

        @contextmanager
        def dying(call, calls=calls, killed=killed, nth=nth):
            yield
            if call.function and next(calls) == nth:
                killed.append(call)
                raise Killed

        install(counting_to(2, seen := []))
        stack.watchers[:] = [dying]
        store.start(app, JOB, "pme")
        stack.drain()
        places = [at for at, _ in seen]
        assert (sorted(set(places)), left_behind(app)) == ([0, 1, 2], [])
        assert len(places) <= 4
        if not killed:
            break
    assert nth > 15


def test_a_piece_whose_worker_died_for_good_waits_only_for_its_lease(stack, app, clock, install):
    def dying(run):
        run.app.table.counts(Shelf.LIMIT.key(STACK))

    @contextmanager
    def watcher(call):
        if call.function and call.params.get("Key", {}).get("sk") == {"S": "-"}:
            raise Killed
        yield

    install(dying)
    stack.watchers.append(watcher)
    store.start(app, JOB, "pme")
    stack.drain()
    install(counting_to(0, seen := []))
    stack.invoke("summarize", {})
    assert not seen
    clock.advance(10 * MINUTE)
    stack.invoke("summarize", {})
    assert len(seen) == 1


@pytest.mark.parametrize("environ", [{"KODAMA_JOB_CONCURRENCY": "1"}, {"KODAMA_JOB_CONCURRENCY": "3"}], ids=str)
def test_as_many_work_side_by_side_as_the_parameter_allows(stack, app, install, environ):
    running, most, done = set(), [0], []

    def step(run):
        running.add(run.piece.owner)
        most[0] = max(most[0], len(running))
        stack.invoke("summarize", {})  # Another worker arrives while this one is busy.
        running.remove(run.piece.owner)
        done.append(run.piece.owner)

    install(step)
    for person in "abcde":
        store.add(app, store.new_piece(app, JOB, person))
    stack.invoke("summarize", {})
    assert (most[0], sorted(done)) == (int(environ["KODAMA_JOB_CONCURRENCY"]), list("abcde"))


def test_a_worker_wakes_another_only_for_work_that_is_waiting(stack, app, install):
    install(counting_to(3, []))
    for people, woken in (("a", False), ("ab", True)):
        for person in people:
            store.add(app, store.new_piece(app, JOB, person))
        stack.invoke("summarize", {})
        assert bool(stack.pending()) == woken


def test_a_job_started_while_it_runs_is_done_again(stack, app, install):
    places = []

    def step(run):
        places.append(run.place(Count).at)
        if len(places) == 1:
            store.start(app, JOB, "pme", Count(at=7))

    install(step)
    store.start(app, JOB, "pme")
    stack.drain()
    assert places == [0, 7]


def test_a_piece_that_was_erased_while_it_ran_is_not_saved(stack, app, install):
    install(lambda run: app.table.delete(run.piece.key) or Count(at=1))
    store.start(app, JOB, "pme")
    stack.invoke("summarize", {})
    assert not left_behind(app)


def test_a_failing_piece_stops_no_other_wakes_nobody_and_is_given_up_in_the_end(stack, app, install):
    tried = []
    install(lambda run: tried.append(run.piece.owner) or (1 / 0 if run.piece.owner == "bad" else None))
    for person in ("bad", "good"):
        store.start(app, JOB, person)
    stack.drain()
    assert (tried.count("good"), stack.pending()) == (1, 0)
    for _ in range(MOST_TRIES):
        with suppress(JobsFailed):
            stack.invoke("summarize", {})
    assert (tried.count("bad"), left_behind(app)) == (MOST_TRIES, [])


def test_a_later_releases_job_is_left_alone(stack, app, install):
    install(counting_to(0, []))
    store.start(app, Job("unheard-of"), "pme")
    stack.drain()
    assert store.is_under_way(app, Job("unheard-of"), "pme")


@pytest.mark.parametrize("shuffled", [False, True])
@pytest.mark.parametrize(("size", "seconds"), [(0, 0), (3, 0), (4, 0), (24, 0), (25, 0), (60, 0), (10, 200)])
def test_a_sweep_visits_everyone_once(stack, app, install, size, seconds, shuffled):
    people = enlist(app, size)
    install(sweeping(seen := [], seconds=seconds, shuffled=shuffled))
    stack.invoke("summarize", {"job": "hourly"})
    stack.drain()
    assert (sorted(seen), left_behind(app)) == (people, [])


def test_a_shuffled_sweep_does_not_leave_the_same_page_until_last(stack, app, install):
    enlist(app, 12)
    last = set()
    for _ in range(8):
        install(sweeping(seen := [], shuffled=True))
        stack.invoke("summarize", {"job": "hourly"})
        last.add(seen[-1][:2])
    assert len(last) > 1


def test_what_a_person_waits_for_goes_before_the_rest_of_a_sweep(stack, app, install):
    enlist(app, 12)
    sweep = sweeping(seen := [], seconds=1)

    def step(run):
        if run.piece.owner != STACK:
            return seen.append("export")
        if len(seen) == 3:
            store.start(app, JOB, "pme")
        return sweep(run)

    install(step)
    stack.invoke("summarize", {"job": "hourly"})
    assert seen.index("export") == 6


def test_a_visit_that_fails_stops_no_other(stack, app, install):
    people, seen = enlist(app, 8), []
    install(Sweep(on_roster(Roster.PEOPLE, Listing), lambda _, listed: seen.append(listed[0].id) or 1 / 0, page=3))
    with pytest.raises(JobsFailed):
        stack.invoke("summarize", {"job": "hourly"})
    assert (sorted(seen), left_behind(app)) == (people, [])
