"""What code says about reminders: confirmations and lists."""

from collections.abc import Sequence

from kodama.actions import Context, Response, respond
from kodama.features.reminders.actions import showing
from kodama.manners.quota import forecast, warning
from kodama.messages.channel import Obstacle
from kodama.messages.outgoing import Button
from kodama.schedules.reminder import Reminder
from kodama.texts import catalogue
from kodama.when.recurrence import times_a_month
from kodama.when.wording import moment_text, rule_text

# LINE shows at most 13 buttons.
_BUTTONS = 12


def confirmation(ctx: Context, reminder: Reminder, heading: str) -> Response:
    lines = [ctx.say(heading), described(ctx, reminder)]
    if not reminder.place.private:
        lines.append(ctx.say("reminders.in_room"))
    if obstacle := ctx.app.channel(reminder.place).obstacle(reminder.place):
        known = f"obstacle_{obstacle}" in catalogue(ctx.language, "reminders")
        # That text is about direct messages.
        known &= reminder.place.private or obstacle is not Obstacle.UNREACHABLE
        lines.append(ctx.say(f"reminders.obstacle_{obstacle}" if known else "reminders.obstacle"))
    if reminder.rule:
        lines.append(forecast(ctx, times_a_month(reminder.rule, reminder.zone, ctx.app.now())))
    lines.append(warning(ctx))
    buttons = [_button(ctx, reminder, "cancel"), _button(ctx, reminder, "change")]
    return respond("\n".join(filter(None, lines)), *buttons) + showing(ctx, reminder)


def details(ctx: Context, reminder: Reminder) -> Response:
    actions = ["cancel", "change", "words", *(["skip"] if reminder.rule else [])]
    buttons = (_button(ctx, reminder, action) for action in actions)
    return respond(described(ctx, reminder), *buttons) + showing(ctx, reminder)


def listing(ctx: Context, reminders: Sequence[Reminder], heading: str = "") -> Response:
    if not reminders:
        return ctx.tell("reminders.none")
    rows = [heading] if heading else []
    rows += [f"{reminder.number}. {described(ctx, reminder, longest=60)}" for reminder in reminders]
    buttons = (
        Button(label=f"{reminder.number}. {excerpt(reminder.words, 12)}", command=f"/reminders show {reminder.id}")
        for reminder in reminders[:_BUTTONS]
    )
    return respond("\n\n".join((*rows, ctx.say("reminders.how_in_words"))), *buttons) + showing(ctx, *reminders)


def cancelled(ctx: Context, reminder: Reminder) -> Response:
    return ctx.tell("reminders.cancelled", words=excerpt(reminder.words)) + showing(ctx, reminder)


def snoozed(ctx: Context, reminder: Reminder) -> Response:
    time = moment_text(reminder.snoozed or ctx.time, reminder.zone, ctx.language)
    return ctx.tell("reminders.snoozed", time=time) + showing(ctx, reminder)


def next_text(ctx: Context, reminder: Reminder) -> str:
    moment = reminder.next or ctx.app.now()
    return ctx.say("reminders.time", time=moment_text(moment, reminder.zone, ctx.language), zone=reminder.timezone)


def excerpt(words: str, longest: int = 60) -> str:
    line = " ".join(words.split())
    return line if len(line) <= longest else f"{line[: longest - 1]}…"


def described(ctx: Context, reminder: Reminder, longest: int = 200) -> str:
    words, time = excerpt(reminder.words, longest), next_text(ctx, reminder)
    if reminder.rule is None:
        return ctx.say("reminders.once", words=words, time=time)
    return ctx.say("reminders.repeating", words=words, time=time, rule=rule_text(reminder.rule, ctx.language))


def _button(ctx: Context, reminder: Reminder, action: str) -> Button:
    return ctx.button(f"reminders.{action}_button", f"/reminders {action} {reminder.id}")
