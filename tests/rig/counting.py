"""Everything that AWS would bill a world for, in the units of its price list."""

import json
import runpy
from collections import Counter
from contextlib import contextmanager
from datetime import timedelta
from math import ceil

from botocore import xform_name

# What the functions would wait for on AWS, in seconds. AWS calls are added up, though many run side by side.
MODEL_CALL, EMBEDDING, OTHER_SERVICE, AWS_CALL = 5, 0.5, 0.3, 0.02
COLD_START = {"webhook": 0.3, "reply": 4, "summarize": 2, "research": 2}
COLD_AFTER = timedelta(minutes=10)
# Lambda's own START, END and REPORT lines.
_LOG_BYTES_AN_INVOCATION = 500
_GB = 1 << 30


class Tally:
    def __init__(self, world):
        self.used = Counter()
        self._world, self._last_run, self._waited = world, {}, 0
        self._owner = world.stack.app.host
        world.stack.watchers.append(self._watch)
        for name, function in world.stack.template.functions.items():
            world.stack.handlers[name] = self._timed(function)

    def stored(self):
        """Gigabytes now. Old versions of objects count."""
        dynamodb, items = self._owner.client("dynamodb"), []
        for page in dynamodb.get_paginator("scan").paginate(TableName=self._owner.environ["KODAMA_TABLE"]):
            items += page["Items"]
        objects = self._world.stack.app.bucket.versions("")
        table = sum(100 + _size(item) for item in items)
        return Counter({"table GB": table / _GB, "bucket GB": sum(entry.size for entry in objects) / _GB})

    def _timed(self, function):
        handler, world = runpy.run_path(str(function.source))[function.entry], self._world
        others = (world.model.calls, world.standin.calls, world.search.calls)

        def timed(event, context):
            began, before, logged = world.clock.now(), [len(calls) for calls in others], len(world.stack.log)
            cold = function.name not in self._last_run or began - self._last_run[function.name] > COLD_AFTER
            self._waited = COLD_START[function.name] * cold
            answer = handler(event, context)
            calls = [call for made, known in zip(others, before, strict=True) for call in made[known:]]
            self._last_run[function.name] = world.clock.now()
            seconds = self._waited + sum(map(_seconds, calls)) + (world.clock.now() - began).total_seconds()
            lines = list(world.stack.log)[logged:]
            self.used.update(
                {
                    "invocations": 1,
                    "GB-seconds": seconds * function.memory / 1024,
                    f"{function.name} seconds": seconds,
                    "log GB": (_LOG_BYTES_AN_INVOCATION + sum(map(len, lines))) / _GB,
                    "GB out": sum(int(call.headers.get("content-length", 0)) for call in calls) / _GB,
                    "searches": sum(call.path == "/search" for call in calls),
                    **self._trigger(function, event),
                }
            )
            return answer

        return timed

    def _trigger(self, function, event):
        if function.name == "webhook":
            return {"API requests": 1}
        tasks = [json.loads(record["body"]).get("task") for record in event.get("Records", ())]
        # A task may have come from Scheduler, whose SendMessage is billed too. Each message is received and deleted.
        return {"schedules fired": sum(map(bool, tasks)), "SQS requests": sum(3 if task else 2 for task in tasks)}

    @contextmanager
    def _watch(self, call):
        if call.function:
            self._waited += AWS_CALL
            self.used["AWS calls"] += 1
            self.used.update(self._dynamodb(call) if call.service == "dynamodb" else _other(call))
        yield

    def _dynamodb(self, call):
        """A watcher sees no answers, so the owner asks the same again. Every read is consistent."""
        operation, request = call.operation, call.params
        if operation in ("GetItem", "BatchGetItem", "Query", "Scan"):
            answer = getattr(self._owner.client("dynamodb"), xform_name(operation))(**request)
            if operation != "BatchGetItem":
                return {"read units": _units(4096, *answer.get("Items", [answer.get("Item", {})]))}
            [asked], [found] = request["RequestItems"].values(), answer["Responses"].values()
            return {"read units": sum(_units(4096, item) for item in found) + len(asked["Keys"]) - len(found)}
        entries = request.get("TransactItems") or next(iter(request.get("RequestItems", {}).values()), None)
        steps = [step for entry in entries for step in entry.values()] if entries else [request]
        return {"write units": sum(map(self._write_units, steps)) * (2 if "TransactItems" in request else 1)}

    def _write_units(self, step):
        """By the larger of the item before and after."""
        key = step.get("Key") or {name: step["Item"][name] for name in ("pk", "sk")}
        before = self._owner.client("dynamodb").get_item(TableName=self._owner.environ["KODAMA_TABLE"], Key=key)
        return max(_units(1024, before.get("Item", {})), _units(1024, step.get("Item", {})))


def _other(call):
    match call.service:
        case "s3" if call.operation.startswith("Delete"):
            return {}
        case "s3":
            return {"S3 gets" if call.operation == "GetObject" else "S3 puts and lists": 1}
        case "sqs":
            return {"SQS requests": ceil(len(call.params.get("MessageBody", "-")) / 65536)}
        case "ssm":
            return {"decryptions": 1}
        case "events":
            return {"events": len(call.params["Entries"])}
        case "scheduler":
            return {}
    raise NotImplementedError(f"no price for {call.service}")


def _seconds(call):
    # Moderation runs beside the chat call.
    waits = {"/v1/chat/completions": MODEL_CALL, "/v1/embeddings": EMBEDDING, "/v1/moderations": 0}
    return waits.get(call.path, OTHER_SERVICE)


def _units(unit, *items):
    return max(1, ceil(sum(map(_size, items)) / unit))


def _size(item):
    return sum(len(name) + len(str(*value.values()).encode()) for name, value in item.items())
