"""Tokens and cost. A person sees their own; the owner also sees everyone's together, and LINE's monthly quota."""

from collections.abc import Sequence

from flask import Blueprint, render_template, request

from kodama.aws.keys import STACK
from kodama.llm.budget import Allowance
from kodama.llm.prices import dollars
from kodama.llm.usage import DayUsage, Spent, history
from kodama.messages.channel import ChannelDown, Quota
from kodama.messages.incoming import Place
from kodama.pages.charts import stacked
from kodama.pages.requests import viewer
from kodama.texts import catalogue

blueprint = Blueprint("usage", __name__, url_prefix="/usage")

_PERIODS = (7, 30, 90)


@blueprint.get("")
def page() -> str:
    app, person = viewer().app, viewer().person
    whole, asked = viewer().is_owner and request.args.get("of") != "person", request.args.get("days", type=int)
    period = asked if asked in _PERIODS else _PERIODS[1]
    days = history(app, STACK if whole else person.id, period)
    allowance = Allowance.load(app, person.id)
    labels, totals = [f"{day.day.month}/{day.day.day}" for day in days], [day.total for day in days]
    return render_template(
        "usage.html",
        whole=whole,
        period=period,
        periods=_PERIODS,
        days=days,
        total=sum(totals, Spent()),
        budget=(allowance.stack_used, allowance.stack_limit) if whole else (allowance.used, allowance.limit),
        tokens=stacked(labels, [_layers(spent) for spent in totals], "{:,}".format),
        cost=stacked(labels, [[spent.micro_dollars] for spent in totals], dollars),
        purposes=_by_purpose(days),
        dollars=dollars,
        has_line=bool(app.settings.get("LINE_CHANNEL_ACCESS_TOKEN")),
        quota=_line_quota() if viewer().is_owner else None,
    )


def _layers(spent: Spent) -> list[int]:
    return [max(0, spent.tokens_in - spent.tokens_cached), spent.tokens_cached, spent.tokens_out]


def _by_purpose(days: Sequence[DayUsage]) -> list[tuple[str, Spent]]:
    names, totals = catalogue(viewer().language, "page_usage"), dict[str, Spent]()
    for day in days:
        for purpose, spent in day.purposes.items():
            name = names.get(f"purpose_{purpose}", purpose)
            totals[name] = totals.get(name, Spent()) + spent
    return sorted(totals.items(), key=lambda item: -(item[1].tokens_in + item[1].tokens_out))


def _line_quota() -> Quota | None:
    """None without LINE, on a plan with no limit, or when LINE doesn't answer."""
    app, anyone = viewer().app, Place("line", "", private=True)
    try:
        return app.channel(anyone).quota(anyone) if app.settings.get("LINE_CHANNEL_ACCESS_TOKEN") else None
    except ChannelDown:
        return None
