from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext
from datetime import timedelta

import pytest

from kodama.aws.errors import BucketDown, TableDown
from kodama.aws.keys import Folder, Shelf
from kodama.memory import cache, changes, index_loader, index_upkeep, recall, store
from kodama.memory.postings import term_hash
from kodama.records import Record
from tests.memory.remembering import ME, NOW, before, calls, diary, published, recalled, run_hourly_job, said, watching


def table_fails():
    raise TableDown


def s3_is_down(call):
    if call.service == "s3":
        raise BucketDown
    return nullcontext()


def filler(count):
    return [said(f"filler number{number}", 2 + number) for number in range(count)]


def holds(index, term):
    return term_hash(term) in index.settled.terms


def erase(app):
    for shelf in (Shelf.MEMORY, Shelf.LOG):
        app.table.delete_many([key for key, _ in app.table.entries(shelf.of(ME), Record)])
    app.bucket.purge(Folder.INDEXES.path(ME))


@pytest.mark.parametrize("others", [0, 30])
def test_adding_again_neither_repeats_nor_undoes_an_edit_or_a_forgetting(app, others):
    batch = [said("piano"), said("violin"), *filler(others)]
    assert store.add(app, batch + batch) == batch
    store.change(app, ME, "piano", lambda memory: memory.but(text="organ"))
    app.table.put(Shelf.FORGOTTEN.key(ME, "violin"), Record())
    store.remove(app, ME, ["violin"])

    assert store.add(app, batch) == []
    assert recalled(app, "piano violin organ") == ["organ"]


def test_one_call_takes_one_scope(app):
    with pytest.raises(ValueError, match="one scope"):
        store.add(app, [said("a"), said("b", scope="pother")])


def test_a_memory_forgotten_while_it_is_being_added_stays_forgotten(stack, app):
    with before(stack, "PutItem", lambda: app.table.put(Shelf.FORGOTTEN.key(ME, "violin"), Record()), naming="memory#"):
        assert store.add(app, [said("violin")]) == []
    assert store.everything(app, ME) == []


def test_adding_again_heals_a_crash_before_the_log_was_written(stack, app):
    assert recalled(app, "piano") == []
    with before(stack, "PutItem", table_fails, naming="log#"), pytest.raises(TableDown):
        store.add(app, [said("piano")])
    assert recalled(app, "piano") == []

    store.add(app, [said("piano")])
    assert recalled(app, "piano") == ["piano"]


def test_concurrent_writers_number_the_log_without_gaps_and_see_each_other(stack):
    writers = [stack.app_of("reply") for _ in range(4)]
    for writer in writers:
        recall.catch_up(writer, [ME])
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda n: store.add(writers[n % 4], [said(f"piano {n}")]), range(12)))

    assert [entry.position for entry in changes.since(stack.app, ME, 0, "")] == list(range(1, 13))
    assert [len(recalled(writer, "piano", limit=20)) for writer in writers] == [12] * 4


def test_a_slow_writer_does_not_put_its_older_text_in_its_index(stack, app):
    store.add(app, [said("piano")])
    recall.catch_up(app, [ME])

    def overtake():
        store.change(stack.app_of("reply"), ME, "piano", lambda memory: memory.but(text="organ"))
        recall.catch_up(app, [ME])

    with before(stack, "PutItem", overtake, naming="log#"):
        store.change(app, ME, "piano", lambda memory: memory.but(pinned=True))
    assert recalled(app, "organ") == ["organ"]


def test_neither_the_log_nor_the_index_holds_readable_text(app):
    store.add(app, [said("secret 秘密", id="m1", speaker="Mika")])
    index_upkeep.refresh(app, ME)
    stored = app.bucket.get(index_loader.path_of(ME)).body + str(list(app.table.items(Shelf.LOG.of(ME)))).encode()
    assert b"m1" in stored
    assert not [word for word in ("secret", "秘密", "Mika", "mika") if word.encode() in stored]


@pytest.mark.parametrize("size", [3, 600])
def test_a_warm_recall_after_a_write_is_two_requests_at_any_size(stack, app, size):
    store.add(app, filler(size))
    recall.catch_up(app, [ME])
    store.add(app, [said("piano")])
    with calls(stack) as made:
        assert recalled(app, "piano") == ["piano"]
    assert made == ["Query", "BatchGetItem"]


def test_a_cold_container_loads_the_index_and_reads_only_what_came_after(stack, app):
    store.add(app, filler(20))
    index_upkeep.refresh(app, ME)
    store.add(app, [said("piano")])
    with calls(stack) as made:
        assert len(recall.catch_up(stack.app_of("reply"), [ME])[ME]) == 21
    assert made == ["GetObject", "Query", "BatchGetItem"]


def test_a_container_far_behind_downloads_the_index_instead_of_reading_every_memory(stack, app):
    warm = stack.app_of("reply")
    recall.catch_up(warm, [ME])
    store.add(app, filler(1001))
    index_upkeep.refresh(app, ME)
    with calls(stack) as made:
        assert len(recall.catch_up(warm, [ME])[ME]) == 1001
    assert "BatchGetItem" not in made


@pytest.mark.parametrize(
    "damage", [lambda body: b"", lambda body: body[:-9], lambda body: body[:-1] + b"!", lambda body: b"junk" * 99]
)
def test_a_damaged_index_is_rebuilt_and_replaced(stack, app, damage):
    store.add(app, diary("piano", "violin"))
    index_upkeep.refresh(app, ME)
    app.bucket.put(index_loader.path_of(ME), damage(app.bucket.get(index_loader.path_of(ME)).body))

    assert recalled(stack.app_of("reply"), "piano") == ["piano"]
    index_upkeep.refresh(app, ME)
    assert [len(index) for index in published(app)] == [2]


@pytest.mark.parametrize("rewritten", [1, 2, 3])
def test_a_warm_container_notices_that_the_scope_was_erased_and_written_again(stack, app, rewritten):
    for memory in diary("piano", "violin"):
        store.add(app, [memory])
    warm = stack.app_of("reply")
    recall.catch_up(warm, [ME])
    erase(app)
    for memory in filler(rewritten):
        store.add(app, [memory])
    assert len(recall.catch_up(warm, [ME])[ME]) == len(recalled(warm, "filler")) == rewritten


def test_memories_written_behind_the_log_are_found_after_reindexing(app):
    store.add(app, [said("piano")])
    index_upkeep.refresh(app, ME)
    app.table.put(Shelf.MEMORY.key(ME, "violin"), said("violin", 5))
    store.reindex(app, ME)
    assert recalled(app, "violin") == ["violin"]


def test_an_index_published_during_an_erasure_does_not_outlive_it(stack, app):
    store.add(app, [said("piano")])
    with before(stack, "PutObject", lambda: erase(app)):
        index_upkeep.refresh(stack.app_of("summarize"), ME)
    assert published(app) == []


def test_recall_answers_while_s3_is_down(stack, app):
    store.add(app, diary("piano", "violin"))
    index_upkeep.refresh(app, ME)
    with watching(stack, s3_is_down):
        assert recalled(stack.app_of("reply"), "piano") == ["piano"]


def remove_piano(app):
    store.remove(app, ME, ["piano"])


def edit_piano(app):
    store.change(app, ME, "piano", lambda memory: memory.but(text="organ"))


@pytest.mark.parametrize("clear_out", [remove_piano, edit_piano])
@pytest.mark.parametrize("published_before", [[], ["violin"], ["violin", "piano"]])
def test_old_text_is_in_no_version_even_with_a_publisher_that_had_read_it(stack, app, clear_out, published_before):
    store.add(app, map(said, published_before))
    index_upkeep.refresh(app, ME)
    store.add(app, [said(text) for text in ("violin", "piano") if text not in published_before] or [said("drums")])

    with before(stack, "PutObject", lambda: clear_out(stack.app_of("reply"))):
        index_upkeep.refresh(stack.app_of("summarize"), ME)

    (index,) = published(app)
    assert holds(index, "violin")
    assert not holds(index, "piano")


def test_removing_what_s3_never_held_writes_no_index(stack, app):
    store.add(app, filler(3))
    index_upkeep.refresh(app, ME)
    store.add(app, [said("piano")])
    stored = app.bucket.versions(index_loader.path_of(ME))

    store.remove(app, ME, ["piano"])

    assert (app.bucket.versions(index_loader.path_of(ME)), recalled(app, "piano")) == (stored, [])


def test_the_hourly_job_finishes_a_removal_that_s3_interrupted(stack, app):
    store.add(app, diary("violin", "piano"))
    index_upkeep.refresh(app, ME)
    with watching(stack, s3_is_down), pytest.raises(BucketDown):
        remove_piano(app)
    assert recalled(app, "piano") == []

    run_hourly_job(stack)
    assert [holds(index, "piano") for index in published(app)] == [False]


def test_an_expired_memory_leaves_recall_the_table_and_the_index(stack, app, clock):
    store.add(app, [said("piano", expires=NOW + timedelta(3)), said("violin", 5)])
    clock.advance(timedelta(hours=2))
    run_hourly_job(stack)
    assert recalled(app, "piano") == ["piano"]

    clock.advance(timedelta(3))
    assert (recalled(app, "piano"), store.get(app, ME, "piano")) == ([], None)
    run_hourly_job(stack)
    assert [holds(index, "piano") for index in published(app)] == [False]


def test_the_container_lets_go_of_the_scope_that_it_used_least_recently(app, monkeypatch):
    monkeypatch.setattr(cache, "MOST_SCOPES", 2)
    for scope in "abac":
        recall.catch_up(app, [scope])
    assert [scope for scope in "abc" if app.shared(cache.IndexCache).get(scope)] == ["a", "c"]
