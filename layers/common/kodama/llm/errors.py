"""How a model call fails. No error holds a prompt, an answer, a key or a provider's own message."""

from typing import Literal

Reason = Literal["credit", "key", "model", "request"]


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
