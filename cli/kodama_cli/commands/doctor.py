"""`kodama doctor`."""

from collections import Counter

import click

from kodama.texts import say
from kodama_cli.doctor.addresses import url_option
from kodama_cli.doctor.checks import run_checks
from kodama_cli.doctor.findings import for_stack
from kodama_cli.options import Invocation, emit, json_option, pass_invocation


@click.command("doctor")
@url_option
@json_option
@pass_invocation
def command(invocation: Invocation, public_url: str, as_json: bool) -> None:
    """Check every link between a message and its reply, and say how to fix what is wrong.

    It changes no setting. It makes one small call to each model, and exits with 1 if any check fails.

    \b
    Examples:
      kodama --stack kodama doctor
      kodama doctor --json
    """
    language, stack = invocation.language, invocation.stack
    statuses: Counter[str] = Counter()
    heading = ""
    for link, finding in run_checks(invocation.target, public_url):
        statuses[finding.status] += 1
        if as_json:
            texts = {"message": finding.message(language), "fix": finding.fix(language)}
            row = {"link": link, "status": finding.status, "id": finding.key.partition(".")[2]}
            emit(row | {name: for_stack(text, stack) for name, text in texts.items()})
            continue
        if link != heading:
            click.secho(say(language, f"doctor.link_{link}"), bold=True)
            heading = link
        finding.show(language, stack)
    if not as_json:
        verdict = "doctor.verdict" if statuses["fail"] or statuses["warn"] else "doctor.all_well"
        click.echo("\n" + say(language, verdict, failed=statuses["fail"], warned=statuses["warn"]))
    if statuses["fail"]:
        raise SystemExit(1)
