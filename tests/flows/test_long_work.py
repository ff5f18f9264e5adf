"""The timed jobs, where the lists that they work through are longer than a page or they meet each other."""

from contextlib import contextmanager
from datetime import timedelta

import pytest

pytestmark = pytest.mark.usefixtures("english")


def test_two_sweeps_that_reach_one_conversation_pay_for_one_summary(on_line, line, stack, model):
    aki = on_line.person()
    for number in range(4):
        aki.say(f"Message {number}.")
    on_line.post(line.say(aki.id, "The fifth makes a summary due."))
    stack.drain(jobs=False)
    overtaken = []

    @contextmanager
    def second_sweep(call):
        is_saving = call.operation == "TransactWriteItems" and "summary#" in str(call.params)
        if is_saving and not overtaken:
            overtaken.append(call)
            stack.invoke("summarize", {"job": "summaries"})
        yield

    model.respond = lambda request: {"summary": "Five messages."} if request.schema_name == "Notes" else {}
    stack.watchers.append(second_sweep)
    stack.drain()
    assert overtaken
    assert [request.schema_name for request in model.requests].count("Notes") == 1


def test_the_daily_check_finds_an_owner_beyond_the_first_page_of_people(on_line, stack, inside, limits, line):
    limits.people_a_health_piece = 2
    last = max((on_line.person(name) for name in "ABCDE"), key=lambda user: user.scope)
    inside.change_person(last.scope, owner=True)
    stack.handlers["reply"] = lambda *_: 1 / 0
    on_line.post(line.say(last.id, "This becomes a dead letter."))
    stack.drain()
    del stack.handlers["reply"]
    stack.invoke("summarize", {"job": "daily"})
    stack.advance(timedelta(minutes=1))
    assert inside.text("en", "health.heading") in last.heard().text
