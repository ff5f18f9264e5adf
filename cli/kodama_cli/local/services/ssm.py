"""Parameters that hold JSON objects, with this process's keys laid over them."""

import json
from collections.abc import Mapping

from kodama_cli.local.clients import Answer, Request, ServiceError
from kodama_cli.local.database import Database

_MAX_BYTES = 4096


class Ssm:
    def __init__(self, database: Database, from_environment: Mapping[str, Mapping[str, str]]) -> None:
        self._database = database
        self._from_environment = from_environment

    def get_parameters(self, request: Request) -> Answer:
        found = {name: self.values(name) for name in request["Names"]}
        return {
            "Parameters": [{"Name": name, "Value": json.dumps(values)} for name, values in found.items() if values],
            "InvalidParameters": [name for name, values in found.items() if not values],
        }

    def put_parameter(self, request: Request) -> Answer:
        if len(request["Value"].encode()) > _MAX_BYTES:
            raise ServiceError("ValidationException", f"A standard parameter holds up to {_MAX_BYTES} bytes")
        # A caller that reads, edits and writes back includes the environment's keys. Keep those off the disk.
        from_environment = self._from_environment.get(request["Name"], {})
        stored = self._stored(request["Name"])
        written = json.loads(request["Value"])
        kept = {key: value for key, value in written.items() if value != from_environment.get(key)}
        kept = {key: value for key, value in stored.items() if key in written} | kept
        with self._database.transaction() as sql:
            sql.execute("REPLACE INTO parameters (name, value) VALUES (?, ?)", [request["Name"], json.dumps(kept)])
        return {}

    def values(self, name: str) -> dict[str, str]:
        return {**self._stored(name), **self._from_environment.get(name, {})}

    def _stored(self, name: str) -> dict[str, str]:
        with self._database.transaction(write=False) as sql:
            row = sql.execute("SELECT value FROM parameters WHERE name = ?", [name]).fetchone()
        return dict(json.loads(row[0])) if row else {}
