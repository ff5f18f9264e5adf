import threading
from contextlib import contextmanager
from datetime import timedelta

import pytest

from kodama.aws.events import request_job
from kodama.runtime.wiring import current_app
from kodama_cli.local.stack import Killed
from tests.local.scaffolding import KEY, Note, message, record_jobs, record_replies, texts_in


@pytest.fixture(params=["sqlite", "moto"])
def backend(request):
    return request.param


def test_messages_arrive_in_order_in_batches_of_ten(stack, app):
    batches = []
    stack.handlers["reply"] = lambda event, _: batches.append(texts_in(event))
    for number in range(12):
        app.queue.send(message(str(number)))
    assert stack.pending() == 12
    stack.drain()
    assert batches == [[str(number) for number in range(10)], ["10", "11"]]
    assert stack.pending() == 0


def test_a_repeat_is_dropped_for_five_minutes_by_the_clock(stack, app, clock):
    seen = record_replies(stack)
    for seconds, delivered in ((0, 1), (299, 1), (1, 2)):
        clock.sleep(seconds)
        app.queue.send(message("again"))
        stack.drain()
        assert len(seen) == delivered


def test_a_failing_message_holds_up_only_its_own_conversation_and_ends_as_a_dead_letter(stack, app):
    seen = []

    def reply(event, _context):
        seen.extend(texts_in(event))
        bad = [record for record, text in zip(event["Records"], texts_in(event), strict=True) if text == "bad"]
        return {"batchItemFailures": [{"itemIdentifier": record["messageId"]} for record in bad]}

    stack.handlers["reply"] = reply
    app.queue.send(message("bad"))
    stack.step()
    app.queue.send(message("behind"))
    app.queue.send(message("elsewhere", "local:you"))
    stack.advance(timedelta(seconds=539))
    assert seen == ["bad", "elsewhere"]
    stack.drain()
    assert (seen.count("bad"), seen.count("behind")) == (4, 1)
    assert [letter.text for letter in stack.dead_letters()] == ["bad"]


def test_a_function_can_bring_its_message_back_sooner(stack, app, clock):
    times = []

    def reply(event, _context):
        times.append(clock.now())
        if len(times) == 1:
            current_app().queue.retry_in(event["Records"][0]["receiptHandle"], 3)
            raise RuntimeError

    stack.handlers["reply"] = reply
    app.queue.send(message("hello"))
    stack.drain()
    assert times[1] - times[0] == timedelta(seconds=3)


def test_a_killed_function_does_nothing_more_and_its_batch_waits_out_the_visibility_timeout(stack, app, clock):
    runs = []

    @contextmanager
    def die_after_the_first_write(call):
        yield
        if call.function == "reply" and len(runs) == 1:
            raise Killed

    def reply(_event, _context):
        runs.append((clock.now(), current_app()))
        try:
            current_app().table.put(KEY, Note(text="written"))
        finally:
            current_app().table.delete(KEY)

    stack.watchers.append(die_after_the_first_write)
    stack.handlers["reply"] = reply
    app.queue.send(message("hello"))
    stack.step()
    assert app.table.get(KEY, Note) == Note(text="written")
    stack.drain()
    (first, dead), (second, cold) = runs
    assert second - first == timedelta(seconds=540)
    assert cold is not dead


def test_containers_stay_warm_until_a_restart(stack):
    stack.handlers["reply"] = lambda *_: current_app()
    first = stack.invoke("reply", {})
    assert stack.invoke("reply", {}) is first
    stack.restart()
    assert stack.invoke("reply", {}) is not first


def test_working_answers_two_conversations_at_once_and_counts_them_as_pending(stack, app):
    started, release = threading.Semaphore(0), threading.Event()

    def reply(*_):
        started.release()
        release.wait(10)

    stack.handlers["reply"] = reply
    with stack.working():
        for who in ("local:a", "local:b"):
            app.queue.send(message("hello", who))
            assert started.acquire(timeout=10)
        assert stack.pending() == 2
        release.set()
        stack.drain()
    assert stack.pending() == 0


def test_a_requested_job_reaches_summarize(stack):
    seen = record_jobs(stack)
    request_job(stack.app_of("reply").host, "summary", scope="p1")
    stack.drain(jobs=False)
    assert not seen
    stack.drain()
    [(function, event)] = seen
    assert (function, event["detail"]) == ("summarize", {"job": "summary", "scope": "p1"})


def test_another_stacks_event_on_the_shared_bus_is_ignored(stack, app):
    entry = {"Source": "kodama", "DetailType": "summarize", "Detail": "{}", "Resources": ["arn:aws:sqs:a:1:other"]}
    app.host.client("events").put_events(Entries=[entry])
    assert stack.pending() == 0


def test_a_failing_job_is_retried_as_often_as_the_template_says(stack, app):
    stack.handlers["summarize"] = lambda *_: 1 / 0
    request_job(app.host, "summary")
    stack.drain()
    assert [type(crash) for crash in stack.crashes] == [ZeroDivisionError] * 2


def test_a_day_of_timers(stack):
    seen = record_jobs(stack)
    stack.advance(timedelta(days=1))
    jobs = [(function, event["job"]) for function, event in seen]
    counts = {job: jobs.count(job) for job in jobs}
    assert counts == {("summarize", "hourly"): 24, ("summarize", "daily"): 1, ("research", "hourly"): 24}


@pytest.mark.parametrize(("environ", "seconds"), [({}, 90), ({"KODAMA_MODEL_TIMEOUT": "600"}, 2490)])
def test_a_slow_model_stretches_the_time_limit(stack, seconds):
    stack.handlers["reply"] = lambda _event, context: context.get_remaining_time_in_millis()
    assert stack.invoke("reply", {}) == seconds * 1000


def test_two_stacks_in_one_process_share_nothing(app, new_stack):
    other = new_stack({})
    app.table.put(KEY, Note(text="mine"))
    app.queue.send(message("mine"))
    assert (other.app.table.get(KEY, Note), other.pending()) == (None, 0)
