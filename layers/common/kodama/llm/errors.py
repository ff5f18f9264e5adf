"""Model errors, and which one an HTTP status means. None holds a prompt, an answer, a key or a provider's message."""

import re
from typing import Literal

Reason = Literal[
    "credit", "daily", "quota", "key", "scope", "workspace", "permission", "account", "subscription", "model", "request"
]
DAILY_LIMITS: tuple[Reason, ...] = ("daily", "quota")
"""These lift when the provider's day ends. The second is Bedrock's."""
THROTTLED = "HTTP 429"
"""The cause of a ModelBusy that is a rate limit."""
_NO_CREDIT = re.compile(
    r"insufficient_quota|credit.balance|spend_limit_exceeded|usage_limit_exceeded"
    r"|credits are depleted|specified (workspace )?api usage limit"
)
_BEDROCKS_DAILY_LIMIT = re.compile(r"too many \w+ per day, please wait")
# Gemini's free requests have one name for both of their limits, and only the one for a minute passes.
_DAILY_LIMIT = re.compile(r"per.?day|\A(?!.*per.?minute).*free_tier_requests", re.DOTALL)
# Refusals that a new key wouldn't cure. The first is OpenAI's, the second Claude's, and the rest are Bedrock's.
_NO_ACCESS: dict[Reason, re.Pattern[str]] = {
    "scope": re.compile(r"missing scopes"),
    "workspace": re.compile(r"anthropic-workspace-id"),
    "subscription": re.compile(r"aws.marketplace|invalid_payment_instrument"),
    "account": re.compile(r"not available for this account|have access to the model with|operation not allowed"),
    "permission": re.compile(r"not authorized to perform|security token|request signature|signature expired"),
}
_BAD_KEY = re.compile(r"api.key.(not.valid|invalid|expired)|invalid.api.key")
_NO_SUCH_MODEL = re.compile(r"model_not_found|(invalid|unknown) model|model identifier is invalid")
_FILTERED = re.compile(r"content_filter|content_policy|invalid_prompt")
_GATEWAY_TIMEOUTS = (504, 524)


class ModelError(Exception):
    pass


class NoModel(ModelError):
    """None is set up for this kind of call."""


class OverBudget(ModelError):
    def __init__(self, whose: Literal["payer", "stack"]) -> None:
        super().__init__(whose)
        self.whose = whose


class Refused(ModelError):
    """The model or its provider's filter declined to answer."""


class Unusable(ModelError):
    """Nothing could be made of the answer."""


class ModelBusy(ModelError):
    """A rate limit, an outage or a timeout, which will pass. `billed` if the provider may have done the work."""

    def __init__(self, cause: str = "", *, billed: bool = False) -> None:
        super().__init__(cause)
        self.billed = billed


class ModelRejected(ModelError):
    """Asking again will not help."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason = reason


def failure_of(status: int, complaint: str) -> ModelError:
    """`complaint` is the response's body in lower case."""
    if status in (408, 409, 425) or (status >= 500 and status != 501):
        return ModelBusy(f"HTTP {status}", billed=status in _GATEWAY_TIMEOUTS)
    if status == 402 or _NO_CREDIT.search(complaint):
        return ModelRejected("credit")
    if status == 429 and _BEDROCKS_DAILY_LIMIT.search(complaint):
        return ModelRejected("quota")
    if status == 429:
        return ModelRejected("daily") if _DAILY_LIMIT.search(complaint) else ModelBusy(THROTTLED)
    for reason, pattern in _NO_ACCESS.items():
        if pattern.search(complaint):
            return ModelRejected(reason)
    if status in (404, 405, 410, 501) or _NO_SUCH_MODEL.search(complaint):
        return ModelRejected("model")
    if status in (401, 403) or _BAD_KEY.search(complaint):
        return ModelRejected("key")
    return Refused() if _FILTERED.search(complaint) else ModelRejected("request")
