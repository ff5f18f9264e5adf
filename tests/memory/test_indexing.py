from datetime import timedelta

import numpy as np
import pytest

from kodama.aws.keys import Shelf
from kodama.llm.errors import ModelBusy, ModelRejected, OverBudget
from kodama.llm.meter import Meter
from kodama.memory import index_publisher, index_upkeep, recall, store
from tests.memory.remembering import (
    ME,
    NOW,
    before,
    calls,
    diary,
    hits,
    marks,
    published,
    recalled,
    run_hourly_job,
    said,
)

SENSES = (("cat", "kitten"), ("tax", "money"), ("run", "jog"), ("rain", "storm"))


def sense_of(text):
    vector = np.array([any(word in text for word in words) for words in SENSES] + [False], np.float32)
    vector[-1] = not vector.any()
    return vector / np.linalg.norm(vector)


@pytest.fixture
def environ():
    return {"KODAMA_EMBEDDING_BASE_URL": "http://never-called.invalid/v1"}


@pytest.fixture(autouse=True)
def embedder(monkeypatch):
    """Embeds by SENSES. `failures` are raised by the coming calls in turn, where None lets one pass."""

    class Embedder:
        def __init__(self):
            self.texts, self.failures = [], []

        def __call__(self, texts, *, timeout):
            if self.failures and (failure := self.failures.pop(0)):
                raise failure
            self.texts += texts
            return np.stack([sense_of(text) for text in texts])

    monkeypatch.setattr(Meter, "embed", embedder := Embedder())
    return embedder


def by_meaning(app, text):
    return recalled(app, text, vector=sense_of(text))


def test_a_warm_container_finds_by_meaning_what_another_has_embedded(stack, app):
    store.add(app, diary("a kitten moved in", "paid my tax", "went for a jog"))
    warm = stack.app_of("reply")
    assert by_meaning(warm, "cat") == []

    assert index_upkeep.refresh(stack.app_of("summarize"), ME)
    assert by_meaning(warm, "cat") == ["a kitten moved in"]
    assert by_meaning(warm, "rain") == []


def test_a_memory_with_no_vector_yet_competes_fairly(app):
    store.add(app, diary("the cat slept", "a kitten moved in", "paid my tax", "went for a jog"))
    index_upkeep.refresh(app, ME)
    store.add(app, [said("the cat ate", 0)])
    first, second, _ = hits(app, "cat", vector=sense_of("cat"))
    assert first.memory.text == "the cat ate"
    assert first.score == pytest.approx(second.score, rel=0.05)


def test_only_new_words_are_embedded_again(stack, app, embedder):
    store.add(app, diary("cat", "tax"))
    index_upkeep.refresh(app, ME)
    store.change(app, ME, "cat", lambda memory: memory.but(pinned=True))
    store.change(app, ME, "tax", lambda memory: memory.but(text="rain"))
    store.reindex(app, ME)
    index_upkeep.refresh(app, ME)
    assert embedder.texts == ["tax", "cat", "rain"]

    with calls(stack) as made:
        index_upkeep.refresh(app, ME)
    assert not {"PutObject", "PutItem"} & set(made)


def test_a_vector_of_words_that_were_edited_meanwhile_is_dropped(stack, app):
    store.add(app, diary("kitten", "tax", "jog"))
    index_upkeep.refresh(app, ME)
    store.add(app, [said("storm")])
    index_publisher.publish(app, ME)

    def edit():
        store.change(stack.app_of("reply"), ME, "storm", lambda memory: memory.but(text="sunny"))

    with before(stack, "PutObject", edit):
        index_upkeep.refresh(app, ME)
    assert by_meaning(app, "rain") == []


def test_another_model_embeds_everything_again_and_never_meets_the_old_vectors(stack, app):
    store.add(app, diary("a kitten moved in", "paid my tax", "went for a jog"))
    index_upkeep.refresh(app, ME)
    app.secrets.write(app.secrets.read() | {"KODAMA_EMBEDDING_MODEL": "second"})
    assert by_meaning(app, "cat") == []

    index_upkeep.refresh(app, ME)
    assert by_meaning(app, "cat") == ["a kitten moved in"]
    assert [(index.vectors.model, len(index.vectors.rows)) for index in published(app)] == [("second", 3)]


@pytest.mark.parametrize("failure", [ModelBusy(), OverBudget("stack"), ModelRejected("key")])
def test_a_model_failure_keeps_what_was_paid_for_and_the_rest_follows_later(stack, app, clock, embedder, failure):
    store.add(app, [said(f"entry {number}") for number in range(150)])
    clock.advance(timedelta(hours=1))
    embedder.failures = [None, failure]
    run_hourly_job(stack)
    assert [(len(index), len(index.vectors.rows)) for index in published(app)] == [(150, 100)]

    clock.advance(timedelta(hours=1))
    run_hourly_job(stack)
    assert (len(embedder.texts), marks(app)) == (150, [])


def test_a_text_too_long_for_the_model_does_not_block_the_others(app, embedder):
    store.add(app, diary("cat", "tax " * 100))
    embedder.failures = [ModelRejected("request")]
    assert index_upkeep.refresh(app, ME)


def test_past_its_deadline_a_refresh_publishes_but_embeds_nothing(app, embedder):
    store.add(app, diary("cat"))
    assert not index_upkeep.refresh(app, ME, deadline=NOW)
    assert (embedder.texts, len(published(app))) == ([], 1)


def test_many_writes_in_an_hour_make_one_mark_and_none_is_missed(stack, app, clock, embedder):
    store.add(app, [said("cat")])
    run_hourly_job(stack)
    with calls(stack) as made:
        store.add(app, [said("tax")])
    assert made.count("PutItem") == 2

    clock.advance(timedelta(hours=1))
    run_hourly_job(stack)
    assert (embedder.texts, marks(app)) == (["cat", "tax"], [])


def test_a_query_goes_without_a_vector_when_the_model_fails(app, embedder):
    embedder.failures = [ModelBusy()]
    with Meter(app, ME, "recall") as meter:
        assert recall.embed_query(meter, "cat") is None
        assert recall.embed_query(meter, "cat") is not None


def test_a_backlog_is_embedded_by_a_job_of_its_own_within_the_hour(stack, app, embedder, monkeypatch):
    monkeypatch.setattr(index_upkeep, "_ROUND", 2)
    store.add(app, [said(f"entry {number}") for number in range(7)])
    run_hourly_job(stack)
    assert [len(index.vectors.rows) for index in published(app)] == [len(embedder.texts)] == [7]


def test_a_text_that_changed_behind_the_log_is_not_embedded_without_end(app, embedder):
    store.add(app, [said("cat")])
    index_publisher.publish(app, ME)
    app.table.put(Shelf.MEMORY.key(ME, "cat"), said("tax", id="cat"))
    embedder.failures = [None, None, ModelBusy()]
    assert not index_upkeep.refresh(app, ME)
    assert embedder.texts == ["tax"]
