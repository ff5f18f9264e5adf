"""What an action is, what it is given and what it returns. `invoke` runs one for any caller."""

from kodama.actions.context import Attempt, Caller, Context, context_for
from kodama.actions.definition import DESTROYS, READS, WRITES, Action, action, invoke
from kodama.actions.result import AfterSend, Effects, Response, Result, after_send, cite, expect, respond

__all__ = [
    "DESTROYS", "READS", "WRITES", "Action", "AfterSend", "Attempt", "Caller", "Context", "Effects", "Response",
    "Result", "action", "after_send", "cite", "context_for", "expect", "invoke", "respond",
]  # fmt: skip
