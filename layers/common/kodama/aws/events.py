"""Asking the summarize function for work through EventBridge, so that no reply waits for it."""

import json
from typing import TYPE_CHECKING

from kodama.aws.errors import ServiceDown, outages_as

if TYPE_CHECKING:
    from kodama.app import App


def request_job(app: "App", job: str, **arguments: object) -> None:
    """Delivered at least once. Pass ids, never text: events are not erased with their person. Raises ServiceDown."""
    entry = {
        "Source": "kodama",
        "DetailType": "summarize",
        "Detail": json.dumps({"job": job, **arguments}),
        # Every stack in an account shares the default bus, and each one's rule knows its own by this.
        "Resources": [app.host.environ["KODAMA_QUEUE_ARN"]],
    }
    with outages_as(ServiceDown):
        answer = app.host.client("events").put_events(Entries=[entry])
    # A rejected entry comes back inside a successful answer.
    if answer["FailedEntryCount"]:
        raise ServiceDown(answer["Entries"][0].get("ErrorCode", ""))
