"""/usage."""

from kodama.chat.context import Visit
from kodama.llm.meter import Allowance
from kodama.llm.prices import dollars
from kodama.llm.usage import Spent, history
from kodama.messages.outgoing import Outgoing

_DAYS = 30


def usage(visit: Visit, _: str) -> Outgoing:
    allowance, days = Allowance.load(visit.app, visit.payer), history(visit.app, visit.payer, _DAYS)
    month = sum((day.total for day in days), Spent())

    def money(spent: Spent) -> str:
        return visit.say("settings.price_unknown") if spent.cost is None else dollars(spent.cost)

    return visit.tell(
        "settings.usage",
        used=allowance.used,
        limit=allowance.limit,
        left=allowance.left,
        today=money(days[-1].total),
        days=_DAYS,
        tokens=sum(day.tokens for day in days),
        month=money(month),
    )
