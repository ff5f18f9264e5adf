"""Events on the queue, across an upgrade and a rollback."""

import json
import sqlite3
from contextlib import closing, nullcontext
from dataclasses import replace

import pytest

from kodama.messages import incoming
from kodama.messages.incoming import Attachment, Incoming

SECRET = "/note The key is under the mat."


@pytest.fixture
def released_bodies(released):
    with closing(sqlite3.connect(released.folder / "stack.sqlite")) as sql:
        return [body for (body,) in sql.execute("SELECT body FROM messages WHERE queue = 'queue'")]


def test_events_are_written_as_the_first_release_wrote_them_since_it_fails_on_any_other_field(released_bodies):
    assert len(released_bodies) == 16
    assert [Incoming.from_json(body).to_json() for body in released_bodies] == released_bodies
    photo = replace(Incoming.from_json(released_bodies[0]), attachments=(Attachment("image"),))
    assert list(json.loads(photo.to_json())["attachments"][0]) == ["kind", "ref", "label", "media_type", "size"]


def test_a_later_version_is_written_in_the_event_and_refused_by_this_one(released_bodies, monkeypatch):
    event = Incoming.from_json(released_bodies[0])
    with monkeypatch.context() as later:
        later.setattr(incoming, "VERSION", 2)
        body = event.to_json()
        assert (Incoming.from_json(body), Incoming.from_json(released_bodies[0])) == (event, event)
    with pytest.raises(incoming.NewerEvent):
        Incoming.from_json(body)


@pytest.fixture
def post_changed(stack, on_line, line):
    """Post a message, and change its body on the way to the queue as a later release's webhook might."""

    def post(user, text, change):
        def watcher(call):
            if call.operation == "SendMessage":
                call.params["MessageBody"] = json.dumps(change(json.loads(call.params["MessageBody"])))
            return nullcontext()

        stack.watchers.append(watcher)
        on_line.post(line.say(user.id, text))
        stack.watchers.remove(watcher)

    return post


def test_unknown_fields_at_any_depth_are_ignored(on_line, post_changed, stack):
    def with_more(event):
        more, sticker = {"colour": "blue"}, {"kind": "sticker"}
        nested = {"place": event["place"] | more, "ticket": event["ticket"] | more, "attachments": [sticker | more]}
        return event | more | nested

    aki = on_line.person()
    post_changed(aki, SECRET, with_more)
    stack.drain()
    assert "Noted" in aki.heard().text
    assert stack.dead_letters() == []


def test_a_newer_event_is_logged_and_named_among_the_dead_letters(
    on_line, post_changed, stack, owner_runs, monkeypatch
):
    aki = on_line.person()
    post_changed(aki, SECRET, lambda event: event | {"version": 2})
    assert [text[:5] for _, text in aki.say("/note The next one.").bubbles] == ["Noted"]
    log = "\n".join(stack.log)
    assert "NewerEvent" in log
    assert "under the mat" not in log
    listed = owner_runs("dlq", "list", "--json")
    assert [(row["kind"], row["account"]) for row in listed.rows] == [("newer-version", aki.account)]
    assert "newer Kodama" in listed.err

    monkeypatch.setattr(incoming, "VERSION", 2)
    owner_runs("dlq", "redrive")
    assert "under the mat" in owner_runs("memories", "--as", aki.account).out


def test_erasure_takes_the_persons_newer_dead_letter_and_leaves_another(on_line, post_changed, stack, owner_runs):
    aki, ben = on_line.person("Aki"), on_line.person("Ben")
    for user in (aki, ben):
        post_changed(user, SECRET, lambda event: {"version": 2, "account": event["account"], "all": "else differs"})
    stack.drain()
    owner_runs("people", "remove", aki.account, "--yes")
    assert [row["account"] for row in owner_runs("dlq", "list", "--json").rows] == [ben.account]
