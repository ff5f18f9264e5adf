"""EventBridge's rules and timers. Their events wait for a function in a queue of its name, as they do in Lambda."""

import json
from math import inf
from typing import Any
from uuid import uuid4

from kodama.clock import Clock
from kodama_cli.local.clients import Answer, Request, ServiceError
from kodama_cli.local.database import Database
from kodama_cli.local.services.expressions import next_time
from kodama_cli.local.services.sqs import Sqs
from kodama_cli.local.template import ACCOUNT, REGION, Template


class Events:
    def __init__(self, database: Database, clock: Clock, template: Template, sqs: Sqs) -> None:
        self._database = database
        self._clock = clock
        self._sqs = sqs
        functions = template.functions.values()
        self._rules = [
            (one.name, rule["Pattern"]) for one in functions for rule in one.triggers("EventBridgeRule").values()
        ]
        self._timers = {
            f"{one.name}/{name}": timer for one in functions for name, timer in one.triggers("Schedule").items()
        }
        with database.transaction() as sql:
            known = dict(map(tuple, sql.execute("SELECT name, due FROM timers")))
            sql.executemany(
                "DELETE FROM timers WHERE name = ?", [[name] for name in known.keys() - self._timers.keys()]
            )
            for name in self._timers:
                # Also reset a timer that was set while the clock was ahead, as with `kodama run --now`.
                if known.get(name, inf) > self._next(name):
                    self._schedule_next(name)

    def put_events(self, request: Request) -> Answer:
        if len(request["Entries"]) > 10:
            raise ServiceError("ValidationException", "A request takes up to 10 events")
        events = [self._event(entry) for entry in request["Entries"]]
        with self._database.transaction():
            for event in events:
                for function, pattern in self._rules:
                    if _matches(pattern, event):
                        self._sqs.add(function, event["id"], json.dumps(event))
        return {"FailedEntryCount": 0, "Entries": [{"EventId": event["id"]} for event in events]}

    def next_due(self) -> float:
        with self._database.transaction(write=False) as sql:
            return sql.execute("SELECT min(due) FROM timers").fetchone()[0] or inf

    def fire_due(self) -> None:
        with self._database.transaction() as sql:
            due = "SELECT name FROM timers WHERE due <= ? ORDER BY due, name"
            for (name,) in sql.execute(due, [self._clock.now().timestamp()]).fetchall():
                function, body = name.partition("/")[0], self._timers[name]["Input"]
                if body not in self._sqs.bodies(function):
                    self._sqs.add(function, name, body)
                self._schedule_next(name)

    def _schedule_next(self, name: str) -> None:
        with self._database.transaction() as sql:
            sql.execute("REPLACE INTO timers VALUES (?, ?)", [name, self._next(name)])

    def _next(self, name: str) -> float:
        return next_time(self._timers[name]["Schedule"], self._clock.now()).timestamp()

    def _event(self, entry: Request) -> dict[str, Any]:
        return {
            "version": "0",
            "id": str(uuid4()),
            "source": entry["Source"],
            "detail-type": entry["DetailType"],
            "account": ACCOUNT,
            "region": REGION,
            "time": f"{self._clock.now():%Y-%m-%dT%H:%M:%SZ}",
            "resources": entry.get("Resources", []),
            "detail": json.loads(entry["Detail"]),
        }


def _matches(pattern: Request, event: Request) -> bool:
    def values(name: str) -> list[Any]:
        return list(event[name]) if isinstance(event[name], list) else [event[name]]

    return all(any(value in wanted for value in values(name)) for name, wanted in pattern.items())
