from datetime import datetime

import click

from kodama.texts import Problem
from kodama_cli.options import Invocation, pass_invocation

JOBS = {"summarize": ("hourly", "daily"), "research": ("hourly",)}


@click.command("run")
@click.argument("function", type=click.Choice(list(JOBS)))
@click.option("--now", metavar="ISO", help="Run as if it were this time. Only on the local stack.")
@pass_invocation
def command(invocation: Invocation, function: str, now: str | None) -> None:
    """Run a background job once, and deliver whatever it has to say.

    \b
    Examples:
      kodama run summarize
      kodama run research --now 2027-01-31T15:00+09:00
    """
    if now is not None:
        _shift_clock(invocation, now)
    target = invocation.target
    for job in JOBS[function]:
        target.invoke(function, {"job": job})
    target.drain()
    invocation.echo("local.job_done", function=function, err=True)


def _shift_clock(invocation: Invocation, now: str) -> None:
    from zoneinfo import ZoneInfo

    from kodama.settings import Settings
    from kodama_cli.local.clock import ShiftedClock
    from kodama_cli.target import LocalTarget, open_local, with_zone

    if invocation.stack:
        raise Problem("local.only_local", command="run --now")
    try:
        moment = datetime.fromisoformat(now)
    except ValueError:
        raise Problem("local.bad_time", value=now) from None
    if not 1970 < moment.year < 9000:
        raise Problem("local.bad_time", value=now)
    if moment.tzinfo is None:
        moment = moment.replace(tzinfo=ZoneInfo(Settings(with_zone(invocation.environ)).timezone))
    invocation.target = LocalTarget(open_local(invocation.data, invocation.environ, clock=ShiftedClock(moment)))
