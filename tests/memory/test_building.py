"""An index that is too large to build on the spot."""

from contextlib import nullcontext
from dataclasses import replace

import pytest

from kodama.aws.keys import Folder, Shelf
from kodama.memory import index_file, index_loader, index_publisher, index_upkeep, recall, store
from kodama.memory.postings import term_hash
from tests.memory.remembering import ME, before, calls, published, recalled, said, watching

SIZE = 40


@pytest.fixture(autouse=True)
def _small_pieces(monkeypatch):
    monkeypatch.setattr(index_loader, "READ_BY_A_REPLY", 4)
    monkeypatch.setattr(index_loader, "READ_BY_A_PIECE", 10)


def write_diary(app):
    for start in range(0, SIZE, 5):
        store.add(app, [said(f"word{n}", SIZE - n, id=f"m{n:02}") for n in range(start, start + 5)])


def lost(app):
    write_diary(app)
    index_upkeep.refresh(app, ME)
    app.bucket.purge(Folder.INDEXES.path(ME))


def damaged(app):
    write_diary(app)
    app.bucket.put(index_loader.path_of(ME), b"junk")


def far_behind(app):
    store.add(app, [said("word0", SIZE, id="m00")])
    index_upkeep.refresh(app, ME)
    write_diary(app)


def restored(app):
    store.add(app, [said("word39", id="m39")])
    index_upkeep.refresh(app, ME)
    app.table.put_many((Shelf.MEMORY.key(ME, f"m{n:02}"), said(f"word{n}", SIZE - n, id=f"m{n:02}")) for n in range(39))
    store.reindex(app, ME)


@pytest.mark.parametrize("mishap", [lost, damaged, far_behind, restored])
def test_a_reply_reads_only_a_few_memories_and_the_rest_are_indexed_in_pieces(stack, app, mishap):
    mishap(app)
    reply, written = stack.app_of("reply"), []
    assert len(recall.catch_up(reply, [ME])[ME]) <= 9
    assert (recalled(reply, "word39"), recalled(reply, "word20")) == (["word39"], [])

    with watching(stack, lambda call: nullcontext(written.append(call.operation))):
        stack.drain()
    assert written.count("PutObject") >= 4
    assert [(len(index), index.is_whole) for index in published(app)] == [(SIZE, True)]
    assert recalled(reply, "word20") == ["word20"]


def test_research_searches_an_unfinished_index_within_its_role_and_the_hourly_job_builds_it(stack, app):
    lost(app)
    assert recalled(stack.app_of("research"), "word39") == ["word39"]
    stack.invoke("summarize", {"job": "hourly"})
    assert [len(index) for index in published(app)] == [SIZE]


@pytest.mark.parametrize("number", [3, 13, 33], ids=["indexed", "just read", "not read yet"])
def test_a_memory_forgotten_during_the_build_is_in_no_version(stack, app, number):
    lost(app)
    builder = stack.app_of("summarize")
    index_publisher.publish_piece(builder, ME)
    with before(stack, "PutObject", lambda: store.remove(stack.app_of("reply"), ME, [f"m{number:02}"])):
        index_publisher.publish_piece(builder, ME)
    assert not any(term_hash(f"word{number}") in index.settled.terms for index in published(app))
    stack.drain()
    [index] = published(app)
    assert len(index) == SIZE - 1
    assert [term_hash(word) in index.settled.terms for word in (f"word{number}", "word4")] == [False, True]


def test_a_memory_added_behind_the_build_is_not_missed(stack, app):
    lost(app)
    index_publisher.publish_piece(stack.app_of("summarize"), ME)
    store.add(app, [said("piano", id="a")])
    index_upkeep.refresh(stack.app_of("summarize"), ME)
    assert [len(index) for index in published(app)] == [SIZE + 1]


def test_the_first_release_does_not_take_an_unfinished_index_for_a_whole_one(stack, app):
    lost(app)
    index_publisher.publish_piece(stack.app_of("summarize"), ME)
    assert not app.bucket.get(index_loader.path_of(ME)).body.startswith(b"KDMI")
    index_upkeep.refresh(app, ME)
    assert app.bucket.get(index_loader.path_of(ME)).body.startswith(b"KDMI")


def test_the_first_releases_index_is_searched_whole_while_its_new_columns_are_filled_in(stack, app):
    write_diary(app)
    index_upkeep.refresh(app, ME)
    [index] = published(app)
    added = ("looks_back", "passages", "search_keys", "read_up_to", "importance")
    older = replace(index, columns={name: column for name, column in index.columns.items() if name not in added})
    app.bucket.put(index_loader.path_of(ME), index_file.to_bytes(older))

    with calls(stack) as made:
        assert recalled(stack.app_of("reply"), "word20") == ["word20"]
    assert "PutObject" not in made
    stack.drain()
    [index] = published(app)
    assert (index.outdated_after, index.columns["passages"].tolist()) == (None, [1] * SIZE)
