"""Makes moto read a test's clock."""

import datetime
from contextlib import contextmanager
from types import SimpleNamespace
from unittest.mock import patch

from moto.core import utils
from moto.s3 import models as s3
from moto.sqs.models import Message

_MICROSECOND = datetime.timedelta(microseconds=1)


@contextmanager
def moto_following(clock):
    class Datetime(datetime.datetime):
        @classmethod
        def now(cls, tz=None):
            return clock.now().astimezone(tz)

    latest = utils.utcfromtimestamp(0)

    def later_than_the_last_write():
        # moto orders an object's versions by time, so two written at one instant would swap places.
        nonlocal latest
        latest = max(utils.utcnow(), latest + _MICROSECOND)
        return latest

    def is_visible(message):
        # moto waits until a timeout has been exceeded, but a fake clock stops exactly at it.
        return round(utils.unix_time_millis() - message.visible_at, 2) >= 0

    with (
        patch.object(utils, "datetime", SimpleNamespace(**vars(datetime) | {"datetime": Datetime})),
        patch.object(s3, "utcnow", later_than_the_last_write),
        patch.object(Message, "visible", property(is_visible)),
    ):
        yield
