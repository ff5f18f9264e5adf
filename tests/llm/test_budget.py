"""Budgets hold across containers, deaths, repeated requests, upgrades and erasures."""

import json
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import timedelta

import pytest
from botocore.exceptions import ClientError, ReadTimeoutError

from kodama.aws.items import counts_of
from kodama.aws.keys import STACK, Shelf
from kodama.aws.table import Hold
from kodama.llm import usage
from kodama.llm.budget import Allowance
from kodama.llm.errors import ModelBusy, ModelRejected, OverBudget
from kodama.llm.meter import Meter
from kodama.llm.prompt import Message
from kodama.provenance import Provenance
from kodama_cli.local.stack import Killed
from kodama_cli.standins.model import Scripted, error
from tests.llm.test_meter import Turn, ask, configure, costing, spent, table_down
from tests.simulation.faulting.running import Inline
from tests.standins.model import delayed

LIMIT = 1000


@pytest.fixture(autouse=True)
def small_budgets(environ):
    environ.update(KODAMA_PERSON_DAILY_TOKENS=str(LIMIT), KODAMA_STACK_DAILY_TOKENS="1500")


def container(app):
    """Another container of the same stack. It has no threads, so its requests come in one order."""
    return replace(app, host=replace(app.host, executor=Inline()))


def used(app, payer="alice"):
    allowance = Allowance.load(container(app), payer)
    return allowance.used, allowance.stack_used


@contextmanager
def after_write(stack, number, then):
    """Call `then` with the request when the table has carried out its `number`th update."""
    updates = []

    @contextmanager
    def watch(call):
        yield
        if call.operation == "UpdateItem":
            updates.append(call)
            if len(updates) == number:
                then(call)

    stack.watchers.append(watch)
    try:
        yield
    finally:
        stack.watchers.remove(watch)
    assert len(updates) >= number


@pytest.mark.parametrize(("rival", "tokens", "whose"), [("alice", 400, "payer"), ("bob", 700, "stack")])
def test_a_call_in_flight_in_another_container_counts(stack, app, model, rival, tokens, whose):
    def overtake(_):
        with pytest.raises(OverBudget, match=whose):
            ask(container(app), rival, max_tokens=tokens)

    model.script(costing(400))
    with after_write(stack, 2, overtake):
        ask(container(app), max_tokens=tokens)
    assert (len(model.requests), used(app), used(app, "bob")) == (1, (400, 400), (0, 400))


def test_a_death_leaves_the_reservation_spent(stack, app, model):
    def die(_):
        raise Killed

    with after_write(stack, 2, die), pytest.raises(Killed):
        ask(container(app), max_tokens=500)
    with pytest.raises(OverBudget):
        ask(container(app), max_tokens=500)
    assert min(used(app)) > 500


@pytest.mark.parametrize("write", [1, 2, 3, 5], ids=["payer's hold", "stack's hold", "payer's end", "stack's end"])
def test_a_write_that_is_sent_twice_counts_once(stack, app, model, write):
    def send_again(call):
        assert "#hold" in call.params["UpdateExpression"]
        with suppress(ClientError):
            app.host.client("dynamodb").update_item(**call.params)

    model.script(costing(50))
    with after_write(stack, write, send_again):
        ask(container(app))
    assert used(app) == (50, 50)


@pytest.mark.parametrize("write", [1, 2, 3, 5], ids=["payer's hold", "stack's hold", "payer's end", "stack's end"])
def test_a_write_whose_answer_is_lost_counts_once(stack, app, model, write):
    def lose(_):
        raise ReadTimeoutError(endpoint_url="table")

    warm = container(app)
    model.script(costing(50), costing(20))
    with after_write(stack, write, lose):
        ask(warm)
    ask(warm)
    assert used(app) == (70, 70)


def embed_and_ask(app):
    with Meter(app, "alice", "recall", settles_late=True) as recalling:
        recalling.embed(["green tea"], timeout=20)
        ask(app)


def counted(app):
    """Each counter's counts, among which a hold would show."""
    return [counts_of(item) for item in app.table.items(Shelf.LIMIT.of(STACK))]


@pytest.mark.parametrize("write", range(1, 9))
def test_calls_that_are_settled_together_count_once_whichever_answer_is_lost(stack, app, model, embeddings, write):
    def lose(call):
        raise ReadTimeoutError(endpoint_url="table")

    model.respond, warm = lambda _: costing(50), container(app)
    embed_and_ask(warm)
    [once, _] = counted(app)
    with after_write(stack, write, lose):
        embed_and_ask(warm)
    embed_and_ask(warm)
    assert once.keys() == {usage.TOKENS, usage.EMBEDDING_TOKENS}
    assert counted(app) == [{name: 3 * count for name, count in once.items()}] * 2


def test_a_hold_that_is_gone_does_not_keep_another_from_being_settled(app):
    key, (gone, held) = Shelf.LIMIT.key(STACK, "test"), (Hold(name, "tokens", 100) for name in ("gone", "held"))
    app.table.hold(key, held, expires=app.now() + timedelta(days=1))
    assert app.table.settle(key, {gone: 7, held: 30}) == {"tokens": 30}


def test_a_late_settlement_is_made_even_if_no_call_follows(app, model, embeddings):
    with Meter(app, "alice", "recall", settles_late=True) as meter:
        meter.embed(["green tea"], timeout=20)
    assert counted(app) == [{usage.EMBEDDING_TOKENS: spent(app).embedding_tokens}] * 2


@pytest.mark.parametrize("text", ["a" * 400, "鬱" * 130, "🐈" * 100], ids=["ascii", "kanji", "emoji"])
def test_a_provider_that_bills_every_byte_cannot_pass_the_budget(app, model, text):
    def dearest(request):
        schema = json.dumps(request.schema, separators=(",", ":"))
        prompt = len(request.text.encode()) + len(schema)
        return Scripted(usage={"prompt_tokens": prompt, "completion_tokens": request.body["max_tokens"]})

    model.respond = dearest
    with Meter(app, "alice", "chat") as meter, suppress(OverBudget):
        for _ in range(10):
            meter.ask([Message("user", text)], Turn, Provenance("alice"), timeout=20, max_tokens=20)
    assert 0 < spent(app).tokens <= LIMIT


def test_room_is_kept_for_the_thinking_that_a_reworded_request_allows(app, model):
    configure(app, KODAMA_MODEL_PROVIDER="openai")
    with pytest.raises(OverBudget):
        ask(app)


def test_embeddings_reserve_by_the_byte(app, model, embeddings):
    with Meter(app, "alice", "embedding") as meter, pytest.raises(OverBudget):
        meter.embed(["鬱" * 1700], timeout=20)


def test_a_timeout_keeps_its_reservation_and_a_rejection_gives_it_back(app, model):
    model.script(error(401), delayed(30))
    with pytest.raises(ModelRejected):
        ask(app)
    assert used(app) == (0, 0)
    with pytest.raises(ModelBusy):
        ask(app, timeout=0.05)
    assert min(used(app)) > spent(app).tokens > 100


def test_a_meters_next_call_has_the_room_that_its_last_one_gave_back(app, model):
    model.respond = lambda _: costing(20)
    with Meter(app, "alice", "chat") as meter:
        for _ in range(5):
            meter.ask([Message("user", "again")], Turn, Provenance("alice"), timeout=20, max_tokens=500)
    assert used(app) == (100, 100)


def test_what_was_spent_in_an_outage_counts_once_the_table_is_back(stack, app, model):
    model.script(costing(450), costing(450))
    with table_down(stack):
        ask(app)
        ask(app, allowance=Allowance.unchecked())
    with pytest.raises(OverBudget):
        ask(app)
    assert (used(app), spent(app).tokens) == ((900, 900), 900)


def test_an_outage_starts_from_what_the_container_last_saw(stack, app, model):
    model.script(costing(450), costing(450))
    ask(container(app))
    ask(app)
    with table_down(stack), pytest.raises(OverBudget):
        ask(app)


def test_spending_from_before_an_upgrade_counts_and_then_outlasts_the_history(app, model):
    history = usage.usage_key("alice", usage.today(app))
    app.table.add(history, {usage.TOKENS: 900})
    assert used(app) == (900, 0)
    for _ in range(2):
        with pytest.raises(OverBudget):
            ask(container(app))
        app.table.delete(history)
    assert used(app) == (900, 0)


def test_the_counters_name_nobody_and_are_gone_in_two_days(app, model, clock):
    ask(app)
    counters = list(app.table.items(Shelf.LIMIT.of(STACK)))
    assert len(counters) == 2
    assert "alice" not in str(counters)
    clock.advance(timedelta(days=2))
    assert not list(app.table.items(Shelf.LIMIT.of(STACK)))
