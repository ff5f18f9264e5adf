"""What code says about reminders: confirmations and lists."""

from collections.abc import Sequence

from kodama.chat.context import Visit
from kodama.manners.quota import forecast, warning
from kodama.messages.channel import Obstacle
from kodama.messages.outgoing import Button, Outgoing, notice
from kodama.schedules.reminder import Reminder
from kodama.texts import catalogue
from kodama.when.recurrence import times_a_month
from kodama.when.wording import moment_text, rule_text

# LINE shows at most 13 buttons.
_BUTTONS = 12


def confirmation(visit: Visit, reminder: Reminder, heading: str) -> Outgoing:
    lines = [visit.say(heading), _described(visit, reminder)]
    if not reminder.place.private:
        lines.append(visit.say("reminders.in_room"))
    if obstacle := visit.app.channel(reminder.place).obstacle(reminder.place):
        known = f"obstacle_{obstacle}" in catalogue(visit.language, "reminders")
        # That text is about direct messages.
        known &= reminder.place.private or obstacle is not Obstacle.UNREACHABLE
        lines.append(visit.say(f"reminders.obstacle_{obstacle}" if known else "reminders.obstacle"))
    if reminder.rule:
        lines.append(forecast(visit, times_a_month(reminder.rule, reminder.zone, visit.app.now())))
    lines.append(warning(visit))
    buttons = [_button(visit, reminder, "cancel"), _button(visit, reminder, "change")]
    return notice("\n".join(filter(None, lines)), *buttons)


def details(visit: Visit, reminder: Reminder) -> Outgoing:
    actions = ["cancel", "change", "words", *(["skip"] if reminder.rule else [])]
    return notice(_described(visit, reminder), *(_button(visit, reminder, action) for action in actions))


def listing(visit: Visit, reminders: Sequence[Reminder]) -> Outgoing:
    if not reminders:
        return visit.tell("reminders.none")
    rows = [f"{reminder.number}. {_described(visit, reminder, longest=60)}" for reminder in reminders]
    buttons = (
        Button(label=f"{reminder.number}. {excerpt(reminder.words, 12)}", command=f"/reminders show {reminder.id}")
        for reminder in reminders[:_BUTTONS]
    )
    return notice("\n\n".join((*rows, visit.say("reminders.how"))), *buttons)


def next_text(visit: Visit, reminder: Reminder) -> str:
    moment = reminder.next or visit.app.now()
    return visit.say("reminders.time", time=moment_text(moment, reminder.zone, visit.language), zone=reminder.timezone)


def excerpt(words: str, longest: int = 60) -> str:
    line = " ".join(words.split())
    return line if len(line) <= longest else f"{line[: longest - 1]}…"


def _described(visit: Visit, reminder: Reminder, longest: int = 200) -> str:
    words, time = excerpt(reminder.words, longest), next_text(visit, reminder)
    if reminder.rule is None:
        return visit.say("reminders.once", words=words, time=time)
    return visit.say("reminders.repeating", words=words, time=time, rule=rule_text(reminder.rule, visit.language))


def _button(visit: Visit, reminder: Reminder, action: str) -> Button:
    return visit.button(f"reminders.{action}_button", f"/reminders {action} {reminder.id}")
