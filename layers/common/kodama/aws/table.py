"""The DynamoDB table. Every read is consistent.

An item of a newer format is left out of listings. Reading or writing it by its key raises NewerFormat.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from datetime import datetime
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from botocore.exceptions import ClientError

from kodama.aws.errors import Overtaken, TableDown, error_code, outages_as
from kodama.aws.items import Item, address_of, counts_of, format_of, item_of, key_of, number, readable, record_of
from kodama.aws.keys import Key
from kodama.aws.snapshot import Snapshot
from kodama.clock import Clock
from kodama.records import FORMAT, Record, check_format

R = TypeVar("R", bound=Record)
T = TypeVar("T")
Guard = tuple[Key, str, int]
"""A counter's key, its name and a value. A guarded write raises Overtaken unless the counter still has that value."""

_ATTEMPTS = 8
_WRITTEN_TOGETHER = 500
_IS_FREE = "attribute_not_exists(pk) OR expires <= :now"
_IS_UNCHANGED = "rev = :rev"
_IS_NOT_NEWER = "attribute_not_exists(v) OR v <= :v"
_IS_NOT_HELD = "attribute_not_exists(#hold)"
_HAS_ROOM = "#count <= :room"
_HAS_ROOM_OR_IS_NEW = f"({_HAS_ROOM} OR attribute_not_exists(#count))"


class Hold(NamedTuple):
    """An amount added to a count until it is settled.

    Meanwhile the counter item lists it under its name, so a request that botocore sends twice takes effect once.
    """

    name: str
    counted_in: str
    amount: int


class Table:
    def __init__(
        self,
        client: Any,
        name: str,
        clock: Clock,
        together: Callable[[], AbstractContextManager[object]] = nullcontext,
        *,
        snapshot: Snapshot | None = None,
    ) -> None:
        self._client = client
        self._name = name
        self._clock = clock
        self._together = together
        self._snapshot = snapshot or Snapshot()

    def seeing(self, snapshot: Snapshot) -> "Table":
        """The same table, but `get`, `get_many` and `counts` ask only for what the snapshot lacks."""
        return Table(self._client, self._name, self._clock, self._together, snapshot=snapshot)

    def get(self, key: Key, kind: type[R]) -> R | None:
        item = self._item(key)
        return record_of(item, kind) if item else None

    def get_many(self, keys: Iterable[Key], kind: type[R], *, strict: bool = False) -> dict[Key, R]:
        """With `Record` as the kind, it only says which exist, and so includes those of a newer format.

        With `strict`, one of a newer format raises NewerFormat.
        """
        found: dict[Key, R] = {}
        for items in batches(self._live_items(keys), 100):
            if strict:
                check_format(max(map(format_of, items)))
            found.update(((key_of(item), kind()) for item in items) if kind is Record else readable(items, kind))
        return found

    def get_items(self, keys: Iterable[Key]) -> dict[Key, Item]:
        """Those that exist, as DynamoDB holds them, whatever their kind."""
        return {key_of(item): item for item in self._live_items(keys)}

    def query(
        self,
        partition: str,
        kind: type[R],
        *,
        prefix: str = "",
        after: str = "",
        newest_first: bool = False,
        limit: int | None = None,
    ) -> list[R]:
        """The records whose sort key starts with `prefix` and sorts later than `after`."""
        items = self.items(partition, prefix=prefix, after=after, newest_first=newest_first, limit=limit)
        return [record for _, record in readable(items, kind)]

    def entries(
        self, partition: str, kind: type[R], *, prefix: str = "", after: str = "", limit: int | None = None
    ) -> Iterator[tuple[Key, R]]:
        return readable(self.items(partition, prefix=prefix, after=after, limit=limit), kind)

    def put(self, key: Key, record: Record, *, expires: datetime | None = None, guard: Guard | None = None) -> None:
        if not self._put_if(item_of(key, record, expires), _IS_NOT_NEWER, {":v": number(FORMAT)}, guard):
            # Raises NewerFormat, unless that has expired.
            self.update(key, Record, lambda _: record, expires=expires, guard=guard)

    def create(self, key: Key, record: Record, *, expires: datetime | None = None, guard: Guard | None = None) -> bool:
        """Write only if nothing is there, and say whether it was written."""
        return self._put_if(item_of(key, record, expires), _IS_FREE, self._now(), guard)

    def update(
        self,
        key: Key,
        kind: type[R],
        change: Callable[[R | None], R | None],
        *,
        expires: datetime | None = None,
        guard: Guard | None = None,
    ) -> R | None:
        """Read, change and write back, again if another writer came between. Returns what is then stored.

        `change` returns None to leave the item alone.
        """
        for _ in range(_ATTEMPTS):
            item = self._item_to_change(key)
            before = record_of(item, kind) if item else None
            after = change(before)
            if after is None or (after == before and expires is None):
                return before
            condition, values = (_IS_UNCHANGED, {":rev": item["rev"]}) if item else (_IS_FREE, self._now())
            written = item_of(key, after, expires)
            if item and "expires" in item:
                written.setdefault("expires", item["expires"])
            if self._put_if(written, condition, values, guard):
                return after
        raise TableDown("too much contention")

    def put_many(self, records: Iterable[tuple[Key, Record]]) -> None:
        self.put_items(item_of(key, record, None) for key, record in records)

    def delete(self, key: Key) -> None:
        self._call("delete_item", TableName=self._name, Key=address_of(key))

    def delete_unchanged(self, key: Key, record: Record) -> bool:
        """Delete only while this is what is stored, and say whether the item is gone."""
        item = self._stored_item(key)
        if item is None or record_of(item, type(record)) != record:
            return item is None
        condition = {"ConditionExpression": _IS_UNCHANGED, "ExpressionAttributeValues": {":rev": item["rev"]}}
        try:
            self._call("delete_item", TableName=self._name, Key=address_of(key), **condition)
        except ClientError as error:
            if error_code(error) != "ConditionalCheckFailedException":
                raise
            return self._stored_item(key) is None
        return True

    def delete_many(self, keys: Iterable[Key]) -> None:
        self._write({"DeleteRequest": {"Key": address_of(key)}} for key in dict.fromkeys(keys))

    def add(self, key: Key, amounts: Mapping[str, int], *, expires: datetime | None = None) -> dict[str, int]:
        """Add to a counter item, and return all its counts."""
        names = {f"#n{i}": name for i, name in enumerate(amounts)}
        values = {f":n{i}": number(amount) for i, amount in enumerate(amounts.values())}
        values |= {":v": number(FORMAT)} | ({":expires": number(expires.timestamp())} if expires else {})
        additions = ", ".join(f"#n{i} :n{i}" for i in range(len(amounts)))
        answer = self._call(
            "update_item",
            TableName=self._name,
            Key=address_of(key),
            UpdateExpression=f"SET v = if_not_exists(v, :v){', expires = :expires' * bool(expires)} ADD {additions}",
            ExpressionAttributeNames=names,
            ExpressionAttributeValues=values,
            ReturnValues="ALL_NEW",
        )
        return counts_of(answer["Attributes"])

    def create_counter(self, key: Key, counts: Mapping[str, int], *, expires: datetime) -> None:
        """Start a counter item at these counts, unless it has been started."""
        item = item_of(key, Record(), expires) | {name: number(count) for name, count in counts.items()}
        del item["data"]
        self._put_if(item, _IS_FREE, self._now())

    def hold(self, key: Key, hold: Hold, *, limit: int | None = None, expires: datetime) -> dict[str, int]:
        """Add a hold unless its count would pass the limit. Returns all counts: the hold is there if it was taken."""
        condition, values = _IS_NOT_HELD, {":amount": hold.amount, ":v": FORMAT, ":expires": int(expires.timestamp())}
        if limit is not None:
            condition += f" AND {_HAS_ROOM_OR_IS_NEW if hold.amount <= limit else _HAS_ROOM}"
            values[":room"] = limit - hold.amount
        change = "SET v = if_not_exists(v, :v), expires = :expires, #hold = :amount ADD #count :amount"
        return self._change_holds(key, {"#hold": hold.name, "#count": hold.counted_in}, change, condition, values)

    def settle(self, key: Key, spent: Mapping[Hold, int]) -> dict[str, int]:
        """Count each amount in place of its hold, if that is there. Returns all counts."""
        differences: Counter[str] = Counter()
        for hold, amount in spent.items():
            differences[hold.counted_in] += amount - hold.amount
        holds = {f"#hold{i}": hold.name for i, hold in enumerate(spent)}
        names = holds | {f"#n{i}": name for i, name in enumerate(differences)}
        values = {f":n{i}": amount for i, amount in enumerate(differences.values())}
        change = f"REMOVE {', '.join(holds)} ADD {', '.join(f'#n{i} :n{i}' for i in range(len(values)))}"
        all_are_held = " AND ".join(f"attribute_exists({hold})" for hold in holds)
        counts = self._change_holds(key, names, change, all_are_held, values)
        # If one had gone already, nothing was changed.
        left = {hold: amount for hold, amount in spent.items() if hold.name in counts}
        return self.settle(key, left) if left else counts

    def counts(self, key: Key) -> dict[str, int]:
        return counts_of(self._item(key) or {})

    def items(
        self, partition: str, *, prefix: str = "", after: str = "", newest_first: bool = False, limit: int | None = None
    ) -> Iterator[Item]:
        """Items as DynamoDB holds them, whatever their kind."""
        condition, values = "pk = :pk", {":pk": {"S": partition}}
        if prefix and after:
            condition += " AND sk BETWEEN :low AND :high"
            values |= {":low": {"S": max(prefix, after)}, ":high": {"S": prefix + "\U0010ffff"}}
        elif prefix or after:
            condition += " AND begins_with(sk, :sk)" if prefix else " AND sk > :sk"
            values |= {":sk": {"S": prefix or after}}
        request: Item = {
            "TableName": self._name,
            "KeyConditionExpression": condition,
            "ExpressionAttributeValues": values,
            "ScanIndexForward": not newest_first,
            "ConsistentRead": True,
            **({"Limit": limit} if limit else {}),
        }
        live = (item for item in self._pages(request) if self._is_live(item) and item["sk"]["S"] != after)
        return islice(live, limit)

    def put_items(self, items: Iterable[Item]) -> None:
        self._write({"PutRequest": {"Item": item}} for item in items)

    def _pages(self, request: Item) -> Iterator[Item]:
        while True:
            page = self._call("query", **request)
            yield from page["Items"]
            if "LastEvaluatedKey" not in page:
                return
            request = {**request, "ExclusiveStartKey": page["LastEvaluatedKey"]}

    def _live_items(self, keys: Iterable[Key]) -> Iterator[Item]:
        wanted = dict.fromkeys(keys)
        for batch in batches((key for key in wanted if key not in self._snapshot), 100):
            request = {self._name: {"Keys": [address_of(key) for key in batch], "ConsistentRead": True}}
            for answer in self._until_done("batch_get_item", request, "UnprocessedKeys"):
                yield from filter(self._is_live, answer["Responses"].get(self._name, ()))
        yield from self._snapshot.items(key for key in wanted if key in self._snapshot).values()

    def _item(self, key: Key) -> Item | None:
        return self._snapshot.items([key]).get(key) if key in self._snapshot else self._stored_item(key)

    def _item_to_change(self, key: Key) -> Item | None:
        return self._stored_item(key)

    def _stored_item(self, key: Key) -> Item | None:
        item = self._call("get_item", TableName=self._name, Key=address_of(key), ConsistentRead=True).get("Item")
        return item if item and self._is_live(item) else None

    def _is_live(self, item: Item) -> bool:
        # DynamoDB returns expired items until it gets round to deleting them, which can take days.
        return "expires" not in item or int(item["expires"]["N"]) > self._clock.now().timestamp()

    def _now(self) -> Item:
        return {":now": number(self._clock.now().timestamp())}

    def _put_request(self, item: Item, condition: str, values: Item) -> Item:
        # `rev = :own` lets botocore's retry after a timeout succeed if its first attempt was written.
        return {
            "TableName": self._name,
            "Item": item,
            "ConditionExpression": f"{condition} OR rev = :own",
            "ExpressionAttributeValues": {**values, ":own": item["rev"]},
        }

    def _put_if(self, item: Item, condition: str, values: Item, guard: Guard | None = None) -> bool:
        put = self._put_request(item, condition, values)
        for attempt in range(_ATTEMPTS):
            try:
                if guard:
                    self._call("transact_write_items", TransactItems=[self._check(*guard), {"Put": put}])
                else:
                    self._call("put_item", **put)
            except ClientError as error:
                reasons = [reason.get("Code") for reason in error.response.get("CancellationReasons", ())]
                if reasons[:1] == ["ConditionalCheckFailed"]:
                    raise Overtaken from None
                if "ConditionalCheckFailed" in reasons or error_code(error) == "ConditionalCheckFailedException":
                    return False
                if error_code(error) not in ("TransactionCanceledException", "TransactionConflictException"):
                    raise
                self._clock.sleep(0.02 * 2**attempt)  # Another transaction held one of the items.
            else:
                return True
        raise TableDown("too much contention")

    def _change_holds(
        self, key: Key, names: Mapping[str, str], change: str, condition: str, values: Mapping[str, int]
    ) -> dict[str, int]:
        try:
            answer = self._call(
                "update_item",
                TableName=self._name,
                Key=address_of(key),
                UpdateExpression=change,
                ConditionExpression=condition,
                ExpressionAttributeNames=names,
                ExpressionAttributeValues={name: number(value) for name, value in values.items()},
                ReturnValues="ALL_NEW",
                ReturnValuesOnConditionCheckFailure="ALL_OLD",
            )
        except ClientError as error:
            if error_code(error) != "ConditionalCheckFailedException":
                raise
            return counts_of(error.response.get("Item", {}))
        return counts_of(answer["Attributes"])

    def _check(self, key: Key, name: str, value: int) -> Item:
        return {
            "ConditionCheck": {
                "TableName": self._name,
                "Key": address_of(key),
                "ConditionExpression": "#count = :count" + " OR attribute_not_exists(#count)" * (value == 0),
                "ExpressionAttributeNames": {"#count": name},
                "ExpressionAttributeValues": {":count": number(value)},
            }
        }

    def _write(self, requests: Iterable[Item]) -> None:
        for run in batches(requests, _WRITTEN_TOGETHER):
            with outages_as(TableDown), self._together():
                for batch in batches(run, 25):
                    self._until_done("batch_write_item", {self._name: batch}, "UnprocessedItems")

    def _until_done(self, operation: str, request: Item, rest: str) -> list[Item]:
        answers = []
        for attempt in range(_ATTEMPTS):
            answers.append(self._call(operation, RequestItems=request))
            request = answers[-1].get(rest) or {}
            if not request:
                return answers
            self._clock.sleep(0.05 * 2**attempt)
        raise TableDown("throttled")

    def _call(self, operation: str, **request: Any) -> Item:
        with outages_as(TableDown):
            answer: Item = getattr(self._client, operation)(**request)
            return answer


def batches(items: Iterable[T], size: int) -> Iterator[list[T]]:
    rest = iter(items)
    while batch := list(islice(rest, size)):
        yield batch
