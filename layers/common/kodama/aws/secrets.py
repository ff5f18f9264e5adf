"""A function's secrets: one SSM SecureString that holds a JSON object. The webhook uses this, so no SDK."""

import json
from datetime import datetime, timedelta
from typing import Any

from kodama.clock import Clock

_FRESH_FOR = timedelta(minutes=5)
# A stack has no secrets until `kodama setup` runs, and should answer as soon as it has.
_EMPTY_FOR = timedelta(seconds=5)


class Secrets:
    def __init__(self, client: Any, name: str, clock: Clock) -> None:
        self._client = client
        self._name = name
        self._clock = clock
        self._values: dict[str, str] = {}
        self._read_at: datetime | None = None

    def values(self, *, max_age: timedelta = _FRESH_FOR) -> dict[str, str]:
        now = self._clock.now()
        if self._read_at is None or now - self._read_at >= (max_age if self._values else _EMPTY_FOR):
            try:
                self._values = self.read()
            except Exception:
                # Keys that worked five minutes ago are better than none while SSM is down.
                if not self._values:
                    raise
            self._read_at = now
        return self._values

    def read(self) -> dict[str, str]:
        found = self._client.get_parameters(Names=[self._name], WithDecryption=True)["Parameters"]
        return dict(json.loads(found[0]["Value"])) if found else {}

    def write(self, values: dict[str, str]) -> None:
        self._client.put_parameter(Name=self._name, Value=json.dumps(values), Type="SecureString", Overwrite=True)
        self._read_at = None
