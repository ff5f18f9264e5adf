"""The table of checks. One that can't be carried out is a finding too, and the others still run."""

from collections.abc import Callable, Iterable, Iterator

from kodama.aws.failures import explain
from kodama_cli.doctor import stack
from kodama_cli.doctor.addresses import is_on_aws
from kodama_cli.doctor.discord import check_discord
from kodama_cli.doctor.findings import Finding
from kodama_cli.doctor.line import check_line
from kodama_cli.doctor.model import check_model, check_search
from kodama_cli.target import Target


def run_checks(target: Target, public_url: str = "") -> Iterator[tuple[str, Finding]]:
    """Each finding, with the name of its link."""
    checks: dict[str, Callable[[], Iterable[Finding]]] = {
        "stack": lambda: stack.check_stack(target),
        "secrets": lambda: stack.check_secrets(target),
        "model": lambda: check_model(target.app, on_aws=is_on_aws(target)),
        "line": lambda: check_line(target, public_url),
        "discord": lambda: check_discord(target, public_url),
        "search": lambda: check_search(target.app),
        "personas": lambda: stack.check_personas(target),
        "dead_letters": lambda: stack.check_dead_letters(target),
        "schedules": lambda: stack.check_schedules(target),
    }
    for link, check in checks.items():
        for finding in findings_of(check):
            yield link, finding


def findings_of(check: Callable[[], Iterable[Finding]]) -> Iterator[Finding]:
    try:
        yield from check()
    except Exception as error:
        if not (problem := explain(error)):
            raise
        yield Finding("fail", problem.key, problem.values)
