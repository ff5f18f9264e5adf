"""Asking a background function for work through EventBridge, so that no reply waits for it."""

import json

from kodama.aws.errors import ServiceDown, outages_as
from kodama.host import Host


def request_job(host: Host, job: str, *, function: str = "summarize", **arguments: object) -> None:
    """Delivered at least once. Pass ids, never text: events are not erased with their person. Raises ServiceDown."""
    entry = {
        "Source": "kodama",
        "DetailType": function,
        "Detail": json.dumps({"job": job, **arguments}),
        # Stacks in an account share the default bus, so each stack's rule filters on this ARN.
        "Resources": [host.environ["KODAMA_QUEUE_ARN"]],
    }
    with outages_as(ServiceDown):
        answer = host.client("events").put_events(Entries=[entry])
    # A rejected entry comes back inside a successful answer.
    if answer["FailedEntryCount"]:
        raise ServiceDown(answer["Entries"][0].get("ErrorCode", ""))
