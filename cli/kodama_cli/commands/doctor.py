from collections import Counter
from collections.abc import Callable, Iterable, Iterator

import click

from kodama.texts import say
from kodama_cli.doctor import stack
from kodama_cli.doctor.discord import check_discord
from kodama_cli.doctor.findings import Finding, findings_of, for_stack
from kodama_cli.doctor.line import check_line
from kodama_cli.doctor.model import check_model, check_search
from kodama_cli.options import Invocation, emit, json_option, pass_invocation, url_option
from kodama_cli.target import Target, is_on_aws


@click.command("doctor")
@url_option
@json_option
@pass_invocation
def command(invocation: Invocation, public_url: str, as_json: bool) -> None:
    """Check every link between a message and its reply, and say how to fix what is wrong.

    It changes no setting. It sends each model a real request, and exits with 1 if any check fails.

    \b
    Examples:
      kodama --stack kodama doctor
      kodama doctor --json
    """
    language = invocation.language
    statuses: Counter[str] = Counter()
    heading = ""
    for link, finding in _run_checks(invocation.target, public_url):
        statuses[finding.status] += 1
        if as_json:
            texts = {"message": finding.message(language), "fix": finding.fix(language)}
            row = {"link": link, "status": finding.status, "id": finding.key.partition(".")[2]}
            emit(row | {name: for_stack(text, invocation.stack) for name, text in texts.items()})
            continue
        if link != heading:
            click.secho(say(language, f"doctor.link_{link}"), bold=True)
            heading = link
        finding.show(language, invocation.stack)
    if not as_json:
        verdict = "doctor.verdict" if statuses["fail"] or statuses["warn"] else "doctor.all_well"
        click.echo("\n" + say(language, verdict, failed=statuses["fail"], warned=statuses["warn"]))
    if statuses["fail"]:
        raise SystemExit(1)


def _run_checks(target: Target, public_url: str) -> Iterator[tuple[str, Finding]]:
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
