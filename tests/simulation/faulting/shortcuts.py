"""Half of a run's time would go on parsing and checking the same few requests. A test holds these to moto's outcome."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from unittest.mock import patch

from kodama_cli.local.clients import AwsCall, LocalClient, ServiceError
from kodama_cli.local.services.dynamodb import DynamoDb

Item = dict[str, Any]

_CLAUSES = {
    "attribute_not_exists(pk)": lambda item, values: not item,
    "attribute_not_exists(v)": lambda item, values: not item,
    "expires <= :now": lambda item, values: "expires" in item and int(item["expires"]["N"]) <= int(values[":now"]["N"]),
    "v <= :v": lambda item, values: int(item["v"]["N"]) <= int(values[":v"]["N"]),
    "rev = :rev": lambda item, values: item.get("rev") == values[":rev"],
    "rev = :own": lambda item, values: item.get("rev") == values[":own"],
}


@contextmanager
def shortcuts() -> Iterator[None]:
    in_moto = DynamoDb._run_in_moto

    def write(table: DynamoDb, operation: str, request: Mapping[str, Any], items: Iterable[Item]) -> Any:
        if operation == "transact_write_items":
            return {}, _guarded_put(request, {(item["pk"]["S"], item["sk"]["S"]): item for item in items})
        before = next(iter(items), {})
        if operation == "put_item":
            after = _put(request, before)
        elif operation == "update_item" and "ConditionExpression" in request:
            after = _with_hold_changed(request, before)
        elif operation == "update_item":
            after = _added(request, before)
        else:
            return in_moto(table, operation, request, items)
        return {"Attributes": after}, {(after["pk"]["S"], after["sk"]["S"]): after}

    def unchecked(client: LocalClient, operation: str, params: Mapping[str, Any]) -> Any:
        return client._send(AwsCall(client._function, client._service, operation, params))

    with patch.object(DynamoDb, "_run_in_moto", write), patch.object(LocalClient, "_call", unchecked):
        yield


def _put(request: Mapping[str, Any], before: Item) -> Item:
    if not _may_put(request, before):
        raise ServiceError("ConditionalCheckFailedException")
    return dict(request["Item"])


def _may_put(request: Mapping[str, Any], before: Item) -> bool:
    clauses = request["ConditionExpression"].split(" OR ")
    return any(_CLAUSES[clause](before, request["ExpressionAttributeValues"]) for clause in clauses)


def _guarded_put(request: Mapping[str, Any], items: dict[tuple[str, str], Item]) -> dict[tuple[str, str], Item]:
    check, put = (step for entry in request["TransactItems"] for step in entry.values())
    counter, address = ((key["pk"]["S"], key["sk"]["S"]) for key in (check["Key"], put["Item"]))
    count = items.get(counter, {}).get(check["ExpressionAttributeNames"]["#count"], {"N": "0"})
    holds = (count == check["ExpressionAttributeValues"][":count"], _may_put(put, items.get(address, {})))
    if not all(holds):
        reasons = [{"Code": "None" if it else "ConditionalCheckFailed"} for it in holds]
        raise ServiceError("TransactionCanceledException", CancellationReasons=reasons)
    return items | {address: dict(put["Item"])}


def _with_hold_changed(request: Mapping[str, Any], before: Item) -> Item:
    values, condition = request["ExpressionAttributeValues"], request["ConditionExpression"]
    hold, name = (request["ExpressionAttributeNames"][alias] for alias in ("#hold", "#count"))
    count, settling = int(before.get(name, {"N": 0})["N"]), condition == "attribute_exists(#hold)"
    if ":room" not in values:
        fits = True
    else:
        fits = count <= int(values[":room"]["N"]) if name in before else "attribute_not_exists(#count)" in condition
    if (hold in before) != settling or not fits:
        raise ServiceError("ConditionalCheckFailedException", Item=before)
    after = {**before, name: {"N": str(count + int(values[":amount"]["N"]))}}
    if settling:
        del after[hold]
        return after
    return {**request["Key"], "v": values[":v"], **after, "expires": values[":expires"], hold: values[":amount"]}


def _added(request: Mapping[str, Any], before: Item) -> Item:
    values = request["ExpressionAttributeValues"]
    after = {**request["Key"], "v": values[":v"], **before}
    for alias, name in request["ExpressionAttributeNames"].items():
        after[name] = {"N": str(int(before.get(name, {"N": 0})["N"]) + int(values[alias.replace("#", ":")]["N"]))}
    return after | ({"expires": values[":expires"]} if ":expires" in values else {})
