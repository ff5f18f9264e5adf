"""The reminders that a person has set, in private and in rooms."""

from typing import Any

from flask import Blueprint, render_template

from kodama.actions import invoke
from kodama.features.reminders import actions
from kodama.pages.names import place_name
from kodama.pages.requests import Answer, done, typed, viewer
from kodama.texts import say
from kodama.when.wording import moment_text, rule_text

blueprint = Blueprint("reminders", __name__, url_prefix="/reminders")

_SHOWN = 100


@blueprint.get("")
def page() -> str:
    language, coming = viewer().language, invoke(actions.coming, viewer().ctx)
    return render_template(
        "reminders.html",
        reminders=coming[:_SHOWN],
        count=len(coming),
        place_name=place_name,
        when=lambda reminder: moment_text(reminder.next, reminder.zone, language),
        how_often=lambda reminder: rule_text(reminder.rule, language),
        months=say(language, "dates.month_names").split(),
    )


@blueprint.post("/<reminder_id>/cancel")
def cancel(reminder_id: str) -> Answer:
    invoke(actions.cancel, viewer().ctx, [reminder_id])
    return done("reminder_cancelled")


@blueprint.post("/<reminder_id>/skip")
def skip(reminder_id: str) -> Answer:
    shown: Any = typed("due")
    invoke(actions.skip, viewer().ctx, [reminder_id], due=shown)
    return done("reminder_skipped")
