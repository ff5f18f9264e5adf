"""The summarize function: work that no reply waits for. These tables say what does each job, and what starts it."""

from collections.abc import Mapping
from typing import Any

from kodama.app import App
from kodama.chat.reading_job import read_memories
from kodama.features.archive.packing import EXPORT, pack
from kodama.features.health.tasks import check_daily
from kodama.features.imports.uploads import jobs as imports
from kodama.features.listening.tasks import sweep_listening
from kodama.features.reminders.sweep import sweep_reminders
from kodama.forgetting.audio import sweep_audio
from kodama.forgetting.earlier_turns import sweep_earlier_turns
from kodama.forgetting.erasure import sweep_erasures
from kodama.forgetting.expiry import sweep_expired
from kodama.forgetting.notes import sweep_late_notes
from kodama.forgetting.photos import sweep_pictures
from kodama.forgetting.sweep import EARLIER_TURNS
from kodama.forgetting.uploads import sweep_uploads
from kodama.memory import index_loader, index_upkeep, readings
from kodama.pieces.store import WAKE, Job
from kodama.pieces.worker import Step, work
from kodama.runtime.apology import sweep_dead_letters
from kodama.runtime.replays import sweep_waiting
from kodama.runtime.summaries import SUMMARIES, ask_for_summary, sweep_summaries
from kodama.schedules.orphans import delete_orphans
from kodama.schedules.ritual_store import sweep_rituals

_HOURLY: dict[Job, Step] = {
    Job("reminders"): sweep_reminders,
    Job("listening"): sweep_listening,
    Job("erasures"): sweep_erasures,
    Job("late notes"): sweep_late_notes,
    Job("replays"): sweep_waiting,
    Job("apologies"): sweep_dead_letters,
    Job("expiry"): sweep_expired(ask_for_summary),
    Job("audio"): sweep_audio,
    Job("pictures"): sweep_pictures,
    Job("uploads"): sweep_uploads,
    SUMMARIES: sweep_summaries,
    Job("indexes"): index_upkeep.sweep_indexes,
}
_DAILY: dict[Job, Step] = {
    Job("rituals"): sweep_rituals,
    Job("orphans"): delete_orphans,
    Job("health"): check_daily,
    SUMMARIES: sweep_summaries,
}
_ON_REQUEST: dict[Job, Step] = {
    EARLIER_TURNS: sweep_earlier_turns,
    EXPORT: pack,
    imports.IMPORT: imports.advance,
    imports.UNDO_IMPORT: imports.undo,
    index_loader.BUILD: index_upkeep.build,
    readings.READ: read_memories,
}
_BEGUN_BY = {"hourly": list(_HOURLY), "daily": list(_DAILY), WAKE: []}


def run_summarize(app: App, event: Mapping[str, Any], context: Any) -> None:
    begin = _BEGUN_BY.get(event.get("detail", event)["job"], [SUMMARIES])
    work(app, context, "summarize", _HOURLY | _DAILY | _ON_REQUEST, begin)
