"""The reminders that a person has set, in private and in rooms."""

from flask import Blueprint, render_template

from kodama.pages.answers import Answer, done, typed
from kodama.pages.viewer import viewer
from kodama.schedules import reminder_store as store
from kodama.schedules.reminder import Reminder
from kodama.texts import Problem, say
from kodama.when.wording import moment_text, rule_text

blueprint = Blueprint("reminders", __name__, url_prefix="/reminders")


@blueprint.get("")
def page() -> str:
    language = viewer().language
    coming = (reminder for reminder in store.set_by(viewer().app, viewer().person) if reminder.next)
    return render_template(
        "reminders.html",
        reminders=sorted(coming, key=lambda reminder: (reminder.next, reminder.number)),
        when=lambda reminder: moment_text(reminder.next, reminder.zone, language),
        how_often=lambda reminder: rule_text(reminder.rule, language),
        months=say(language, "dates.month_names").split(),
    )


@blueprint.post("/<reminder_id>/cancel")
def cancel(reminder_id: str) -> Answer:
    store.remove(viewer().app, _reminder(reminder_id))
    return done("reminder_cancelled")


@blueprint.post("/<reminder_id>/skip")
def skip(reminder_id: str) -> Answer:
    def skipped(stored: Reminder) -> Reminder:
        # Only the occurrence that the page showed, so that pressing twice skips no more.
        shown = stored.rule and stored.due and stored.due.isoformat() == due
        return stored.but(due=stored.following(stored.due)) if shown and stored.due else stored

    due = typed("due")
    store.change(viewer().app, _reminder(reminder_id), skipped)
    return done("reminder_skipped")


def _reminder(reminder_id: str) -> Reminder:
    for reminder in store.set_by(viewer().app, viewer().person):
        if reminder.id == reminder_id:
            return reminder
    raise Problem("reminders.gone")
