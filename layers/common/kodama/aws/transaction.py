"""Writes that are gathered, and then made in one request: all of them or none."""

from collections.abc import Callable
from typing import Any

from botocore.exceptions import ClientError

from kodama.aws.items import Item, address_of
from kodama.aws.keys import Key
from kodama.aws.snapshot import Snapshot
from kodama.aws.table import Guard, Table

_READS = ("get_item", "batch_get_item", "query")


class Transaction(Table):
    """A table whose `put`, `create`, `update` and `delete` wait for `commit`, each with its usual condition.

    Until then they are taken to succeed, and no read sees them. `update` starts from the snapshot if that has the item,
    and the commit is refused if the item has changed since. Each item may be written once.
    """

    def __init__(self, table: Table, snapshot: Snapshot) -> None:
        super().__init__(table._client, table._name, table._clock, snapshot=snapshot)
        self._steps: list[Item] = []
        self._guards: dict[Guard, None] = {}
        self._afterwards: list[Callable[[], object]] = []

    def delete(self, key: Key) -> None:
        self._steps.append({"Delete": {"TableName": self._name, "Key": address_of(key)}})

    def require_absent(self, key: Key) -> None:
        self._require(key, ConditionExpression="attribute_not_exists(pk)")

    def require_text(self, key: Key, text: str) -> None:
        """The record must exist, with this somewhere in its JSON."""
        self._require(
            key,
            ConditionExpression="contains(#data, :text)",
            ExpressionAttributeNames={"#data": "data"},
            ExpressionAttributeValues={":text": {"S": text}},
        )

    def when_written(self, then: Callable[[], object]) -> None:
        self._afterwards.append(then)

    def commit(self) -> bool:
        """False if DynamoDB refused it, for whatever reason. After TableDown it may have been written or not."""
        checks = [self._check(*guard) for guard in self._guards]
        try:
            super()._call("transact_write_items", TransactItems=[*checks, *self._steps])
        except ClientError:
            return False
        for then in self._afterwards:
            then()
        return True

    def _require(self, key: Key, **condition: object) -> None:
        self._steps.append({"ConditionCheck": {"TableName": self._name, "Key": address_of(key), **condition}})

    def _item_to_change(self, key: Key) -> Item | None:
        return self._item(key)

    def _put_if(self, item: Item, condition: str, values: Item, guard: Guard | None = None) -> bool:
        self._steps.append({"Put": self._put_request(item, condition, values)})
        if guard:
            self._guards[guard] = None
        return True

    def _call(self, operation: str, **request: Any) -> Item:
        if operation not in _READS:
            raise TypeError(f"{operation} can't be part of a transaction")
        return super()._call(operation, **request)
