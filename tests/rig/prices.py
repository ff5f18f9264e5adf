"""AWS's list prices in us-east-1, for arm64. None has been checked against a bill."""

from collections import Counter
from typing import NamedTuple

_POLLERS, _SECONDS_A_POLL = 5, 20


class Price(NamedTuple):
    service: str
    dollars: float
    free: float = 0
    """Units a month that cost nothing, however old the account."""


PRICES = {
    "invocations": Price("Lambda", 0.20e-6, 1e6),
    "GB-seconds": Price("Lambda", 0.0000133334, 400_000),
    "SQS requests": Price("SQS", 0.50e-6, 1e6),
    "write units": Price("DynamoDB", 0.625e-6),
    "read units": Price("DynamoDB", 0.125e-6),
    "table GB": Price("DynamoDB", 0.25, 25),
    "backed-up GB": Price("DynamoDB", 0.20),
    "S3 puts and lists": Price("S3", 0.005e-3),
    "S3 gets": Price("S3", 0.0004e-3),
    "bucket GB": Price("S3", 0.023),
    "alarms": Price("CloudWatch", 0.10, 10),
    "custom metrics": Price("CloudWatch", 0.30, 10),
    # Taken in, and then kept for 30 days.
    "log GB": Price("CloudWatch", 0.50 + 0.03, 5),
    "API requests": Price("Other", 1e-6),
    "schedules fired": Price("Other", 1e-6, 14e6),
    "events": Price("Other", 1e-6),
    "decryptions": Price("Other", 0.03e-4, 20_000),
    "GB out": Price("Other", 0.09, 100),
}
SEARCH = Price("Tavily", 0.008, 1000)


def standing(template):
    """What a month uses with nobody there, apart from the timers."""
    mappings = sum(len(function.triggers("SQS")) for function in template.functions.values())
    polls = mappings * _POLLERS * 30 * 86_400 // _SECONDS_A_POLL
    return Counter({"SQS requests": polls, "alarms": len(template.resources("AWS::CloudWatch::Alarm"))})


def dollars(price, units, *, allowances):
    return max(0, units - price.free * allowances) * price.dollars


def aws_bill(used, *, allowances):
    bill, used = Counter(), {**used, "backed-up GB": used["table GB"]}
    for name, price in PRICES.items():
        bill[price.service] += dollars(price, used.get(name, 0), allowances=allowances)
    return bill
