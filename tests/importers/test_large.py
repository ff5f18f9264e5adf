"""What keeps a large import's memory bounded, with the limits made small."""

import json
from contextlib import nullcontext
from datetime import date, timedelta
from unittest.mock import Mock

import pytest
from click.testing import CliRunner

from kodama.actions import invoke
from kodama.features.imports import actions, entries, storing
from kodama.forgetting.memories import forget
from kodama.memory import changes, index_file, index_loader, index_publisher, recall, store
from kodama.memory.cache import IndexCache
from kodama.memory.postings import term_hash
from kodama.texts import say
from kodama_cli.local.stack import Killed
from kodama_cli.main import cli
from tests.importers import helpers
from tests.importers.test_imports import SCOPE, owner, stored, upload
from tests.memory.remembering import before, watching


def diary(rows, word="word"):
    return "date,text\n" + "".join(f"{date(2020, 1, 1) + timedelta(n)},I saw {word}{n}.\n" for n in range(rows))


def add(app, rows, word="word"):
    return upload(app, diary(rows, word), "diary.csv")


def published(app):
    versions = app.bucket.versions(index_loader.path_of(SCOPE))
    return [index_file.from_bytes(app.bucket.get(it.path, version=it.version).body) for it in versions]


def words_in(app):
    return {term for index in published(app) for term in index.settled.terms.tolist()}


@pytest.fixture
def small_limits(monkeypatch):
    monkeypatch.setattr(index_loader, "READ_BY_A_REPLY", 4)
    monkeypatch.setattr(index_loader, "READ_BY_A_PIECE", 10)
    monkeypatch.setattr(store, "IDS_PER_ENTRY", 10)  # A piece must have room for one entry of the log.
    monkeypatch.setattr(index_loader, "LARGE_BYTES", 4000)
    monkeypatch.setattr(storing, "_LOOKED_THROUGH_AT_ONCE", 20)


def test_a_small_import_is_indexed_at_once(app):
    assert not add(app, 60).index_later
    assert [(len(index), index.is_whole) for index in published(app)] == [(60, True)]


@pytest.mark.usefixtures("small_limits")
@pytest.mark.parametrize("earlier", [0, 2])
def test_a_large_index_is_left_to_the_background(stack, app, earlier):
    if earlier:
        add(app, earlier, "old")
    assert add(app, 60).index_later
    assert len(published(app)[0]) < 40
    stack.drain()
    assert [(len(index), index.is_whole) for index in published(app)] == [(60 + earlier, True)]


@pytest.mark.usefixtures("small_limits")
def test_a_large_index_is_written_once_for_several_pages(stack, app, monkeypatch):
    monkeypatch.setattr(index_publisher, "_ROWS_FOR_ONE_MORE_PAGE", 10)
    add(app, 120)
    made = []
    with watching(stack, lambda call: nullcontext(made.append(call.operation))):
        stack.drain()
    assert made.count("PutObject") <= 3
    assert words_in(app) >= {term_hash(f"word{n}") for n in range(120)}


@pytest.mark.usefixtures("small_limits")
@pytest.mark.parametrize("language", ["en", "ja"])
@pytest.mark.parametrize("asking", [("recall", "-"), ("chat",)])
def test_the_command_says_so_and_the_next_answer_is_whole(tmp_path, language, asking):
    def kodama(*arguments, **options):
        arguments = ["--data", str(tmp_path / "data"), *map(str, arguments)]
        return CliRunner().invoke(cli, arguments, env={"KODAMA_LANGUAGE": language}, **options)

    (tmp_path / "diary.csv").write_text(diary(200))
    assert say(language, "importing.index_later") in kodama("import", tmp_path / "diary.csv").stdout
    assert json.loads(kodama("import", tmp_path / "diary.csv", "--json").stdout)["index_later"]
    answer = kodama(*asking, input="".join(f"When did I see word{n}?\n" for n in (3, 77, 150)))
    assert say(language, "recall.finishing_index") in answer.stderr
    assert all(f"I saw word{n}." in answer.stdout for n in (3, 77, 150))
    assert say(language, "recall.still_indexing") not in answer.stdout


@pytest.mark.usefixtures("small_limits")
def test_an_import_does_not_grow_the_index_that_a_container_holds(app):
    add(app, 2, "old")
    recall.catch_up(app, [SCOPE])
    store.add(app, [stored(app)[0].but(id=f"i{n}") for n in range(30)])
    assert len(app.shared(IndexCache).get(SCOPE).index) == 2
    assert len(recall.catch_up_fully(app, [SCOPE])[SCOPE]) == 32


@pytest.mark.usefixtures("small_limits")
@pytest.mark.parametrize(("others", "is_loaded"), [(2, False), (200, True)])
def test_undoing_most_of_a_store_never_loads_its_large_index(stack, app, monkeypatch, others, is_loaded):
    add(app, others, "old")
    report = add(app, 60)
    stack.drain()
    sizes, download = [], index_loader.downloaded

    def measured(app, scope):
        sizes.append(index_loader.stored_bytes(app, scope))
        return download(app, scope)

    monkeypatch.setattr(index_loader, "downloaded", measured)
    assert invoke(actions.undo_import, owner(app), report.summary.id) == 60
    assert (max(sizes) > index_loader.LARGE_BYTES) == is_loaded
    assert words_in(app).isdisjoint(term_hash(f"word{n}") for n in range(60))
    stack.drain()
    assert [(len(index), index.is_whole) for index in published(app)] == [(others, True)]


@pytest.mark.parametrize("forgotten", [1, 149, 160], ids=["few", "nearly as many as are added", "more"])
def test_nothing_forgotten_comes_back_in_a_large_batch(app, forgotten):
    add(app, 160)
    forget(app, SCOPE, [memory.id for memory in stored(app)[::-1][:forgotten]])
    kept = stored(app)
    assert (add(app, 160).added, add(app, 150).added, stored(app)) == (0, 0, kept)


def test_a_finished_import_is_not_logged_again_but_one_that_crashed_is(stack, app):
    add(app, 20, "old")
    head = changes.head(app, SCOPE)
    assert (add(app, 20, "old").added, changes.head(app, SCOPE)) == (0, head)

    with before(stack, "PutItem", Mock(side_effect=Killed), naming="log#"), pytest.raises(Killed):
        add(app, 20)
    assert add(app, 20).added == 0
    assert [len(index) for index in published(app)] == [40]


def test_a_memory_forgotten_while_its_large_batch_is_written_stays_forgotten(stack, app):
    add(app, 1)
    batch = [stored(app)[0].but(id=f"i{n}") for n in range(150)]
    with before(stack, "BatchWriteItem", lambda: forget(stack.app_of("reply"), SCOPE, ["i140"])):
        assert len(store.add(app, batch)) == 149
    assert store.get(app, SCOPE, "i140") is None


def test_ids_and_times_are_the_same_when_the_tally_overflows_to_disk(monkeypatch):
    repeating = "date,text\n" + "".join(f"2024-01-0{n % 4 + 1},word{n % 3}\n" for n in range(40))
    held = helpers.read("diary.csv", repeating)
    monkeypatch.setattr(entries, "_MOST_KEYS_HELD", 5)
    assert helpers.read("diary.csv", repeating) == held
    assert len({entry.id for entry in held}) == len({entry.time for entry in held}) == 40
