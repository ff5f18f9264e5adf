"""The checks of the stack itself."""

from collections.abc import Iterator
from datetime import timedelta

from kodama.app import App
from kodama.aws import dead_letters
from kodama.aws.keys import STACK, Folder, Shelf
from kodama.features.health.tasks import owners
from kodama.forgetting.tombstones import tombstones
from kodama.llm.budget import Allowance
from kodama.llm.prices import price_of
from kodama.people.directory import all_people
from kodama.personas import edits
from kodama.personas.library import PersonaLibrary
from kodama.schedules import reminder_store as reminders
from kodama.schedules.reminder_store import firings_of
from kodama.schedules.ritual_store import rituals_in, task_of
from kodama.texts import Problem
from kodama_cli.doctor.findings import Finding, found
from kodama_cli.target import Target

_CHANNEL_KEYS = {
    "LINE": ("LINE_CHANNEL_SECRET", "LINE_CHANNEL_ACCESS_TOKEN"),
    "Discord": ("DISCORD_PUBLIC_KEY", "DISCORD_APPLICATION_ID", "DISCORD_BOT_TOKEN"),
}
# Anything older than this should have been repaired by the hourly job.
_STUCK_AFTER = timedelta(minutes=75)


def check_stack(target: Target) -> Iterator[Finding]:
    app = target.app
    app.table.counts(Shelf.FORGETTINGS.key(STACK))
    waiting = app.bucket.listing(f"{Folder.WAITING}/")
    yield found("ok", "storage")
    if not target.local:
        described = app.host.client("cloudformation").describe_stacks(StackName=app.settings.get("KODAMA_STACK"))
        [stack] = described["Stacks"]
        if stack["StackStatus"] not in ("CREATE_COMPLETE", "UPDATE_COMPLETE"):
            yield found("warn", "stack_status", status=stack["StackStatus"])
    settings = app.settings
    price_of("", settings)
    yield found("ok", "settings", zone=settings.timezone, language=settings.language or "auto")
    allowance = Allowance.load(app, STACK)
    if allowance.stack_used >= 0.95 * allowance.stack_limit:
        yield found("warn", "budget_spent", used=allowance.stack_used, limit=allowance.stack_limit)
    if stuck := [entry for entry in waiting if app.now() - entry.modified > _STUCK_AFTER]:
        yield found("warn", "turns_waiting", count=len(stuck))
    if any(one.stage == "begun" and app.now() - one.time > _STUCK_AFTER for one in tombstones(app)):
        yield found("fail", "erasure_unfinished")
    if not owners(app):
        yield found("warn", "no_owner")


def check_secrets(target: Target) -> Iterator[Finding]:
    stored = {**target.webhook_secrets.read(), **target.app.secrets.read()}
    missing = {name: [key for key in keys if not stored.get(key)] for name, keys in _CHANNEL_KEYS.items()}
    begun = [name for name, keys in _CHANNEL_KEYS.items() if len(missing[name]) < len(keys)]
    for name in begun:
        if missing[name]:
            yield found("fail", "keys_missing", platform=name, names=", ".join(missing[name]))
        else:
            yield found("ok", "keys", platform=name)
    if not begun:
        yield found("warn" if target.local else "fail", "no_channel")


def check_personas(target: Target) -> Iterator[Finding]:
    app = target.app
    for file in edits.list_files(app):
        try:
            if file.edited:
                edits.check_file(file.path, edits.read_file(app, file.path))
        except Problem as mistake:
            yield Finding("fail", "doctor.broken_edit", {"path": file.path, "mistake": mistake})
    yield found("ok", "personas", ids=", ".join(persona.id for persona in app.shared(PersonaLibrary).all("en")))


def check_dead_letters(target: Target) -> Iterator[Finding]:
    count = dead_letters.count(target.app.host)
    yield found("fail", "dead_letters", count=count) if count else found("ok", "no_dead_letters")


def queued_messages(app: App) -> int:
    """Those that the webhook has taken and the reply function hasn't finished."""
    names = ["ApproximateNumberOfMessages", "ApproximateNumberOfMessagesNotVisible"]
    url = app.host.environ["KODAMA_QUEUE_URL"]
    counts = app.host.client("sqs").get_queue_attributes(QueueUrl=url, AttributeNames=names)["Attributes"]
    return sum(int(counts[name]) for name in names)


def check_schedules(target: Target) -> Iterator[Finding]:
    app, now = target.app, target.app.now()
    firings = [firing.task for reminder in reminders.everything(app)[0] for firing in firings_of(reminder)]
    firings += map(task_of, rituals_in(app, (person.id for person in all_people(app))))
    names = set(app.scheduler.names())
    unscheduled = sum(firing.time > now and firing.id not in names for firing in firings)
    overdue = sum(now - firing.time > _STUCK_AFTER for firing in firings)
    if unscheduled:
        yield found("fail", "unscheduled", count=unscheduled)
    if overdue:
        yield found("warn", "overdue_local", count=overdue) if target.local else found("fail", "overdue", count=overdue)
    if not (unscheduled or overdue):
        yield found("ok", "schedules", count=len(firings))
