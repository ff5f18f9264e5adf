"""DynamoDB. moto carries out each write on just the items that it names; the items themselves stay in SQLite.

Holding the whole table in moto would mean loading it at every launch, sorting it for every query and copying it
for every transaction. A batch of plain items has no condition to weigh, and goes straight to SQLite.
"""

import json
import threading
from collections.abc import Iterable, Mapping
from functools import partialmethod
from typing import Any

from moto.core.exceptions import JsonRESTError
from moto.core.model_instances import model_data
from moto.dynamodb.models import DynamoDBBackend
from moto.dynamodb.parsing.key_condition_expression import parse_expression
from moto.dynamodb.responses import DynamoHandler
from pydantic_core import from_json, to_json

from kodama.clock import Clock
from kodama_cli.local.clients import Answer, Request, ServiceError, require_supported
from kodama_cli.local.database import Database
from kodama_cli.local.plain_items import is_plain
from kodama_cli.local.template import ACCOUNT

Item = dict[str, Any]

_PAGE_BYTES = 1024 * 1024
# DynamoDB deletes expired items late, and code must not rely on their being gone.
EXPIRY_LAG = 3600
_PAGING = ("TableName", "ConsistentRead", "Limit", "ExclusiveStartKey")
_RANGES = {"BETWEEN": "sk BETWEEN ? AND ?", "BEGINS_WITH": "sk >= ? AND sk < ?"}
_MOTO_LOCK = threading.Lock()


class _Handler(DynamoHandler):
    def __init__(self) -> None:
        super().__init__()
        self._backend = DynamoDBBackend("us-east-1", ACCOUNT)

    @property
    def dynamodb_backend(self) -> DynamoDBBackend:
        return self._backend


class DynamoDb:
    def __init__(self, database: Database, clock: Clock, name: str, properties: Mapping[str, Any]) -> None:
        self._database = database
        self._clock = clock
        self._name = name
        self._schema = properties["KeySchema"]
        self._key_names = [key["AttributeName"] for key in self._schema]
        self._expiry = properties["TimeToLiveSpecification"]["AttributeName"]
        self._moto = _Handler()
        self._moto.body = {"TableName": name, **properties}
        self._moto.create_table()
        self._table = self._moto.dynamodb_backend.get_table(name)

    def get_item(self, request: Request) -> Answer:
        require_supported(request, "TableName", "Key", "ConsistentRead")
        address = self._address(request["Key"])
        found = self._load([address])
        return {"Item": found[address]} if found else {}

    def batch_get_item(self, request: Request) -> Answer:
        require_supported(request["RequestItems"][self._name], "Keys", "ConsistentRead")
        addresses = _batch(map(self._address, request["RequestItems"][self._name]["Keys"]), 100)
        return {"Responses": {self._name: list(self._load(addresses).values())}, "UnprocessedKeys": {}}

    def query(self, request: Request) -> Answer:
        expression = ("KeyConditionExpression", "ExpressionAttributeValues", "ExpressionAttributeNames")
        require_supported(request, *expression, *_PAGING, "ScanIndexForward")
        condition, values, names = (request.get(part, {}) for part in expression)
        partitions, ranges, _ = parse_expression(condition, values, names, self._schema)
        clauses, bounds = ["pk = ?"], [partitions[0][1]["S"]]
        for _name, comparison, operands in ranges:
            limits = [operand["S"] for operand in operands]
            if "" in limits or limits != sorted(limits):
                raise ServiceError("ValidationException", "A key condition has an empty or reversed bound")
            clauses.append(_RANGES.get(comparison.upper(), f"sk {comparison} ?"))
            bounds += [limits[0], limits[0] + "\U0010ffff" * 2] if comparison.upper() == "BEGINS_WITH" else limits
        forward = request.get("ScanIndexForward", True)
        if start := request.get("ExclusiveStartKey"):
            clauses.append("sk > ?" if forward else "sk < ?")
            bounds.append(self._address(start)[1])
        return self._page(f"{' AND '.join(clauses)} ORDER BY sk {'ASC' if forward else 'DESC'}", bounds, request)

    def scan(self, request: Request) -> Answer:
        require_supported(request, *_PAGING)
        start = self._address(request["ExclusiveStartKey"]) if "ExclusiveStartKey" in request else ("", "")
        return self._page("(pk, sk) > (?, ?) ORDER BY pk, sk", list(start), request)

    def _write_one(self, operation: str, request: Request) -> Answer:
        return self._write(operation, request, [self._target(request)])

    put_item = partialmethod(_write_one, "put_item")
    update_item = partialmethod(_write_one, "update_item")
    delete_item = partialmethod(_write_one, "delete_item")

    def batch_write_item(self, request: Request) -> Answer:
        steps = [step for entry in request["RequestItems"][self._name] for step in entry.values()]
        addresses = _batch(map(self._target, steps), 25)
        if list(request["RequestItems"]) != [self._name] or not all(map(self._is_plain, steps)):
            return self._write("batch_write_item", request, addresses)
        self._save({address: step.get("Item") for address, step in zip(addresses, steps, strict=True)})
        return {"UnprocessedItems": {}}

    def transact_write_items(self, request: Request) -> Answer:
        steps = [step for entry in request["TransactItems"] for step in entry.values()]
        return self._write("transact_write_items", request, _batch(map(self._target, steps), 100))

    def expire(self) -> None:
        with self._database.transaction() as sql:
            sql.execute("DELETE FROM items WHERE expires < ?", [self._clock.now().timestamp() - EXPIRY_LAG])

    def _write(self, operation: str, request: Request, addresses: list[tuple[str, str]]) -> Answer:
        with self._database.transaction():
            before = self._load(addresses)
            answer, after = self._run_in_moto(operation, request, before.values())
            self._save({at: after.get(at) for at in before | after if after.get(at) != before.get(at)})
        return answer

    def _save(self, items: Mapping[tuple[str, str], Item | None]) -> None:
        """None deletes."""
        gone = [address for address, item in items.items() if item is None]
        rows = [(*at, it.get(self._expiry, {}).get("N"), to_json(it).decode()) for at, it in items.items() if it]
        with self._database.transaction() as sql:
            sql.executemany("DELETE FROM items WHERE pk = ? AND sk = ?", gone)
            sql.executemany("REPLACE INTO items (pk, sk, expires, item) VALUES (?, ?, ?, ?)", rows)

    def _is_plain(self, step: Request) -> bool:
        return is_plain(step["Item"]) if "Item" in step else len(step["Key"]) == len(self._key_names)

    def _run_in_moto(
        self, operation: str, request: Request, items: Iterable[Item]
    ) -> tuple[Answer, dict[tuple[str, str], Item]]:
        with _MOTO_LOCK:
            try:
                for item in items:
                    self._table.put_item(item, overwrite=True)
                self._moto.body = dict(request)
                answer = getattr(self._moto, operation)().result
                left = [item.to_json()["Attributes"] for item in self._table.all_items()]
            except JsonRESTError as error:
                raise _service_error(error) from None
            finally:
                # A failed transaction swaps the table for moto's copy of it.
                self._table = self._moto.dynamodb_backend.get_table(self._name)
                self._table.items.clear()
                for model in model_data["dynamodb"].values():
                    model.instances_tracked.clear()  # type: ignore[attr-defined]
        return answer, {self._address(item): item for item in left}

    def _load(self, addresses: list[tuple[str, str]]) -> dict[tuple[str, str], Item]:
        with self._database.transaction(write=False) as sql:
            find = "SELECT CAST(item AS BLOB) FROM items WHERE pk = ? AND sk = ?"
            return {address: from_json(row[0]) for address in addresses for row in sql.execute(find, address)}

    def _page(self, selection: str, bounds: list[str], request: Request) -> Answer:
        items: list[Item] = []
        size = 0
        with self._database.transaction(write=False) as sql:
            for (stored,) in sql.execute(f"SELECT CAST(item AS BLOB) FROM items WHERE {selection}", bounds):
                items.append(from_json(stored, cache_strings="keys"))
                size += len(stored)
                if len(items) == request.get("Limit") or size >= _PAGE_BYTES:
                    last = {name: items[-1][name] for name in self._key_names}
                    return {"Items": items, "Count": len(items), "LastEvaluatedKey": last}
        return {"Items": items, "Count": len(items)}

    def _target(self, step: Request) -> tuple[str, str]:
        return self._address(step.get("Item") or step["Key"])

    def _address(self, item: Request) -> tuple[str, str]:
        partition, name = [item.get(key, {}).get("S", "") for key in self._key_names]
        if not (0 < len(partition.encode()) <= 2048 and 0 < len(name.encode()) <= 1024):
            raise ServiceError("ValidationException", "A key is missing, empty or too long")
        return partition, name


def _batch(addresses: Iterable[tuple[str, str]], most: int) -> list[tuple[str, str]]:
    batch = list(addresses)
    if len(batch) > most or len(set(batch)) < len(batch):
        raise ServiceError("ValidationException", f"A request takes up to {most} different keys")
    return batch


def _service_error(error: JsonRESTError) -> ServiceError:
    details = json.loads(error.description)
    code = details.pop("__type").rpartition("#")[2]
    return ServiceError(code, details.pop("message", "") or details.pop("Message", ""), **details)
