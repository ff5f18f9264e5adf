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
    "contains(#data, :text)": lambda item, values: values[":text"]["S"] in item.get("data", {}).get("S", ""),
    "#count = :count": lambda item, values: item.get("count") == values[":count"],
    "attribute_not_exists(#count)": lambda item, values: "count" not in item,
}


@contextmanager
def shortcuts() -> Iterator[None]:
    in_moto = DynamoDb._run_in_moto

    def write(table: DynamoDb, operation: str, request: Mapping[str, Any], items: Iterable[Item]) -> Any:
        if operation == "transact_write_items":
            return {}, _transaction(request, {(item["pk"]["S"], item["sk"]["S"]): item for item in items})
        before = next(iter(items), {})
        if operation == "put_item":
            after = _put(request, before)
        elif operation == "update_item" and request["UpdateExpression"].startswith("REMOVE"):
            after = _settled(request, before)
        elif operation == "update_item" and "ConditionExpression" in request:
            after = _with_hold(request, before)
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
    if not _holds(request, before):
        raise ServiceError("ConditionalCheckFailedException")
    return dict(request["Item"])


def _holds(request: Mapping[str, Any], before: Item) -> bool:
    if "ConditionExpression" not in request:
        return True
    assert request.get("ExpressionAttributeNames", {}).get("#count", "count") == "count"
    clauses = request["ConditionExpression"].split(" OR ")
    return any(_CLAUSES[clause](before, request.get("ExpressionAttributeValues")) for clause in clauses)


def _transaction(request: Mapping[str, Any], items: dict[tuple[str, str], Item]) -> dict[tuple[str, str], Item]:
    after, holds = dict(items), []
    for kind, step in (pair for entry in request["TransactItems"] for pair in entry.items()):
        key = step.get("Item") or step["Key"]
        address = key["pk"]["S"], key["sk"]["S"]
        holds.append(_holds(step, items.get(address, {})))
        if kind == "Put":
            after[address] = dict(step["Item"])
        elif kind == "Delete":
            after.pop(address, None)
    if not all(holds):
        reasons = [{"Code": "None" if it else "ConditionalCheckFailed"} for it in holds]
        raise ServiceError("TransactionCanceledException", CancellationReasons=reasons)
    return after


def _with_hold(request: Mapping[str, Any], before: Item) -> Item:
    values, condition = request["ExpressionAttributeValues"], request["ConditionExpression"]
    hold, name = (request["ExpressionAttributeNames"][alias] for alias in ("#hold", "#count"))
    count = int(before.get(name, {"N": 0})["N"])
    if ":room" not in values:
        fits = True
    else:
        fits = count <= int(values[":room"]["N"]) if name in before else "attribute_not_exists(#count)" in condition
    if hold in before or not fits:
        raise ServiceError("ConditionalCheckFailedException", Item=before)
    after = {**before, name: {"N": str(count + int(values[":amount"]["N"]))}}
    return {**request["Key"], "v": values[":v"], **after, "expires": values[":expires"], hold: values[":amount"]}


def _settled(request: Mapping[str, Any], before: Item) -> Item:
    names, values = request["ExpressionAttributeNames"], request["ExpressionAttributeValues"]
    holds = {name for alias, name in names.items() if alias.startswith("#hold")}
    if not holds <= before.keys():
        raise ServiceError("ConditionalCheckFailedException", Item=before)
    after = {name: value for name, value in before.items() if name not in holds}
    for alias, amount in values.items():
        name = names[alias.replace(":", "#")]
        after[name] = {"N": str(int(before[name]["N"]) + int(amount["N"]))}
    return after


def _added(request: Mapping[str, Any], before: Item) -> Item:
    values = request["ExpressionAttributeValues"]
    after = {**request["Key"], "v": values[":v"], **before}
    for alias, name in request["ExpressionAttributeNames"].items():
        after[name] = {"N": str(int(before.get(name, {"N": 0})["N"]) + int(values[alias.replace("#", ":")]["N"]))}
    return after | ({"expires": values[":expires"]} if ":expires" in values else {})
