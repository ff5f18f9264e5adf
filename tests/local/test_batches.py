"""Batch writes, which skip moto when their items are plain and share one commit."""

import sqlite3
from contextlib import closing, contextmanager

import pytest
from botocore.exceptions import ClientError, ParamValidationError

from kodama.aws.errors import TableDown
from kodama.aws.keys import Key
from kodama_cli.local.database import FILE_NAME
from kodama_cli.local.stack import Killed, LocalStack
from tests.local.scaffolding import Note

KEY = {"pk": {"S": "p"}, "sk": {"S": "a"}}


@pytest.fixture(params=["sqlite", "moto"])
def backend(request):
    return request.param


@pytest.fixture
def write(app):
    client, table = app.host.client("dynamodb"), app.host.environ["KODAMA_TABLE"]
    return lambda *items: client.batch_write_item(RequestItems={table: [{"PutRequest": {"Item": it}} for it in items]})


def notes(count):
    return [(Key("p", f"{number:03}"), Note(text="x" * 500)) for number in range(count)]


@pytest.mark.parametrize("value", [{"S": ""}, {"S": "猫\0🐈"}, {"N": "7"}, {"N": "-1.5"}, {"L": [{"BOOL": True}]}])
def test_an_item_comes_back_as_it_was_written(app, write, value):
    write(KEY | {"it": value})
    assert list(app.table.items("p")) == [KEY | {"it": value}]


@pytest.mark.parametrize(
    ("attributes", "error"),
    [
        ({"it": {"S": "🐈" * 102_000}}, ClientError),
        ({"it": {"N": "seven"}}, ClientError),
        ({"it": {"N": "9" * 127}}, ClientError),
        ({"sk": {"S": ""}}, ClientError),
        ({"sk": {"N": "1"}}, ClientError),
        ({"it": {"S": 7}}, ParamValidationError),
        ({"it": {"X": "7"}}, ParamValidationError),
        ({"it": "7"}, ParamValidationError),
    ],
)
def test_an_item_that_dynamodb_refuses_is_refused(app, write, attributes, error):
    with pytest.raises(error):
        write(KEY | attributes)
    assert not list(app.table.items("p"))


def test_a_kill_between_two_batches_leaves_the_first_written(stack, app):
    calls = []

    @contextmanager
    def kill_the_second(call):
        calls.append(call)
        if len(calls) == 2:
            raise Killed
        yield

    stack.watchers.append(kill_the_second)
    with pytest.raises(Killed):
        app.table.put_many(notes(60))
    assert len(app.table.query("p", Note)) == 25


def test_batches_are_on_disk_when_the_write_returns(tmp_path):
    with LocalStack(tmp_path, {}) as stack, closing(sqlite3.connect(tmp_path / FILE_NAME)) as other:
        stack.app.table.put_many(notes(600))
        assert other.execute("SELECT count(*) FROM items WHERE pk = 'p'").fetchone() == (600,)


def test_a_disk_that_fills_up_is_an_outage():
    with LocalStack(None, {}) as stack:
        with stack.backend._database.transaction() as sql:
            sql.execute("PRAGMA max_page_count = 300")
        with pytest.raises(TableDown):
            stack.app.table.put_many(notes(400))
        assert not stack.app.table.query("p", Note)
