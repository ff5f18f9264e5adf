"""`kodama usage`: tokens and cost."""

from collections import defaultdict
from dataclasses import asdict

import click

from kodama.app import App
from kodama.aws.keys import STACK
from kodama.ids import person_id
from kodama.llm.budget import Allowance
from kodama.llm.prices import dollars
from kodama.llm.usage import Spent, history
from kodama.people.directory import all_people, all_rooms, get_person
from kodama.texts import Problem, say
from kodama_cli.dialogs import print_table
from kodama_cli.options import Invocation, account_of, emit, json_option, pass_invocation


@click.command("usage")
@click.option("--days", type=click.IntRange(1, 400), default=30, show_default=True, help="How far back, with today.")
@click.option("--by", type=click.Choice(["day", "purpose", "person"]), default="day", show_default=True)
@click.option("--as", "who", metavar="WHO", help="Only this account: a local name, line:USERID or discord:USERID.")
@json_option
@pass_invocation
def command(invocation: Invocation, days: int, by: str, who: str | None, as_json: bool) -> None:
    """Show what model calls have used and cost. AWS's own charges are not included.

    \b
    Examples:
      kodama --stack kodama usage
      kodama usage --days 7 --by purpose --as me
    """
    app, language = invocation.app, invocation.language
    payer = STACK if who is None else person_id(account_of(who))
    if payer != STACK and get_person(app, payer) is None:
        raise Problem("owner.no_person", who=who)
    spending = {name: spent for name, spent in _spending(app, payer, days, by).items() if spent.calls}
    if as_json:
        for name, spent in spending.items():
            emit({by: name, **asdict(spent), "dollars": None if spent.cost is None else spent.cost / 1e6})
        return
    if not spending:
        invocation.echo("owner.no_usage", days=days)
        return
    total = sum(spending.values(), Spent())
    rows = [_row(name or say(language, "owner.usage_other"), spent) for name, spent in spending.items()]
    print_table(
        language, f"owner.usage_columns_{by}", [*rows, _row(say(language, "owner.usage_total"), total)], numbers=True
    )
    allowance = Allowance.load(app, payer)
    click.echo("\n" + say(language, "owner.usage_today", used=allowance.used, limit=allowance.limit))
    if total.unpriced_calls:
        invocation.echo("owner.usage_unpriced")


def _spending(app: App, payer: str, days: int, by: str) -> dict[str, Spent]:
    if by == "person":
        return _by_payer(app, payer, days)
    spending: dict[str, Spent] = defaultdict(Spent)
    for day in history(app, payer, days):
        for purpose, spent in day.purposes.items():
            spending[purpose if by == "purpose" else day.day.isoformat()] += spent
    return spending


def _by_payer(app: App, only: str, days: int) -> dict[str, Spent]:
    """What no person or room accounts for is under an empty name."""

    def total(payer: str) -> Spent:
        return sum((day.total for day in history(app, payer, days)), Spent())

    names = {person.id: person.account for person in all_people(app)}
    names |= {room.id: room.place.conversation for room in all_rooms(app)}
    spending = {name: total(payer) for payer, name in names.items() if only in (STACK, payer)}
    named = asdict(sum(spending.values(), Spent()))
    return spending | {"": Spent(**{name: max(0, n - named[name]) for name, n in asdict(total(only)).items()})}


def _row(name: str, spent: Spent) -> tuple[str, ...]:
    counts = spent.calls, spent.tokens_in, spent.tokens_cached, spent.tokens_out
    return (name, *(f"{count:,}" for count in counts), dollars(spent.micro_dollars) + "+" * bool(spent.unpriced_calls))
