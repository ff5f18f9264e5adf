"""botocore's errors, translated at the edge."""

from collections.abc import Iterator
from contextlib import contextmanager

from botocore.exceptions import ClientError, HTTPClientError
from botocore.exceptions import ConnectionError as NoConnection

_TRANSIENT = {
    "ProvisionedThroughputExceededException",
    "RequestLimitExceeded",
    "RequestThrottled",
    "ResourceNotFoundException",
    "SlowDown",
    "Throttling",
    "ThrottlingException",
}


class ServiceDown(Exception):
    """An AWS service could not be reached or is throttling. The request may still have taken effect."""


class TableDown(ServiceDown):
    pass


class BucketDown(ServiceDown):
    pass


class Conflict(Exception):
    """A conditional write lost to another writer."""


class Overtaken(Conflict):
    """A guarded write was refused: something was forgotten after its inputs were read."""


def error_code(error: ClientError) -> str:
    return str(error.response.get("Error", {}).get("Code", ""))


@contextmanager
def outages_as(down: type[ServiceDown]) -> Iterator[None]:
    """Raise `down` for an outage. Mistakes of ours, such as a missing permission, pass through as they are."""
    try:
        yield
    except (NoConnection, HTTPClientError) as error:
        raise down(type(error).__name__) from error
    except ClientError as error:
        status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
        if status >= 500 or error_code(error) in _TRANSIENT:
            raise down(error_code(error)) from error
        raise


class NeedsTheTable(TableDown):
    """What looked like talk is a request, so it must wait for the table as a command does."""
