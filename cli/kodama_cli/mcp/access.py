"""One person's tools: which are offered, and running one."""

import threading
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from kodama.actions import READS, Caller, Context, Result, context_for, invoke
from kodama.app import App
from kodama.aws.failures import explain
from kodama.ids import person_id
from kodama.log import log_failure
from kodama.people.directory import get_person
from kodama.texts import Problem, say
from kodama.when.grammar.fields import Unclear
from kodama.when.wording import problem_text
from kodama_cli.mcp.table import TOOLS, Tool
from kodama_cli.mcp.views import Row


class Access:
    def __init__(self, app: App, account: str, writes_allowed: bool) -> None:
        """Raises Problem unless the person is known and served."""
        self._app, self._account, self._writes_allowed = app, account, writes_allowed
        # Assistants call tools side by side. Two changes to a mission would lose one, and two reminders share a number.
        self._one_at_a_time = threading.Lock()
        self.language = self._context().language

    @property
    def offered(self) -> dict[str, Tool]:
        return {name: tool for name, tool in TOOLS.items() if self._writes_allowed or tool.action.risk is READS}

    def call(self, name: str, arguments: Mapping[str, Any]) -> Row:
        if name not in self.offered:
            raise Problem("mcp.read_only" if name in TOOLS else "mcp.no_such_tool", name=name[:60])
        tool = TOOLS[name]
        # A misspelt `since` that was ignored would give an answer that looks right.
        if unknown := arguments.keys() - tool.action.arguments.model_fields.keys():
            raise Problem("chat.bad_argument", name=min(unknown)[:60])
        with self._one_at_a_time:
            ctx = self._context()
            self.language = ctx.language
            result = invoke(tool.action, ctx, **arguments)
        return tool.view(ctx, result.value if isinstance(result, Result) else result)

    def error_text(self, error: Exception) -> str:
        """In the person's language. A bug's own message is left out, since it can quote their text."""
        if isinstance(error, Unclear):
            return say(self.language, "mcp.unclear", question=problem_text(error, self.language))
        if problem := explain(error):
            return problem.say(self.language)
        log_failure("tool failed", error)
        return say(self.language, "mcp.failed", error=type(error).__name__)

    def _context(self) -> Context:
        """The person is read for each call, so that blocking or erasing them stops a server that is running."""
        who = self._account.removeprefix("local:")
        if (person := get_person(self._app, person_id(self._account))) is None:
            raise Problem("owner.no_person", who=who)
        ctx = replace(context_for(self._app, person, Caller.MCP), writes_allowed=self._writes_allowed)
        if not ctx.served:
            raise Problem("mcp.not_served", who=who)
        return ctx
