"""The tools, by name. Each has its description in `texts/*/mcp.toml`, and its action names `Caller.MCP`."""

from collections.abc import Callable
from typing import Any, NamedTuple

from kodama.actions import Action, Context
from kodama.features.characters import actions as characters
from kodama.features.follow_ups import actions as follow_ups
from kodama.features.journal import actions as journal
from kodama.features.memories import actions as memories
from kodama.features.mission import actions as mission
from kodama.features.quiet import actions as quiet
from kodama.features.reminders import actions as reminders
from kodama.features.research.errands import actions as errands
from kodama.features.rituals import actions as rituals
from kodama_cli.mcp import reads, views, writes


class Tool(NamedTuple):
    action: Action[Context, ..., Any]
    """Its parameters are the tool's arguments."""
    view: Callable[[Context, Any], views.Row]
    """What the assistant is shown of the action's value."""


TOOLS = {
    "recall": Tool(reads.recall, views.memories),
    "look_up": Tool(reads.look_up, views.matches),
    "latest_memories": Tool(reads.latest, views.memories),
    "get_memory": Tool(reads.get_memory, views.memory_page),
    "list_reminders": Tool(reminders.coming, views.reminders),
    "get_mission": Tool(mission.get, views.mission),
    "get_profile": Tool(characters.get_profile, views.profile),
    "list_rituals": Tool(rituals.running, views.rituals),
    "list_follow_ups": Tool(follow_ups.still_open, views.follow_ups),
    "list_reviews": Tool(reads.reviews, views.reviews),
    "list_notes": Tool(reads.notes, views.notes),
    "get_note": Tool(reads.get_note, views.note_page),
    "list_errands": Tool(errands.under_way, views.errands),
    "get_quiet_settings": Tool(quiet.get, views.quiet),
    "get_usage": Tool(reads.usage, views.usage),
    "add_journal_entry": Tool(journal.add_from_assistant, views.memory),
    "pin_memory": Tool(memories.pin, views.memory),
    "set_reminder": Tool(writes.set_reminder, views.reminder),
    "snooze_reminder": Tool(writes.snooze, views.reminder),
    "skip_reminder": Tool(writes.skip, views.reminder),
    "finish_reminder": Tool(reminders.acknowledge, views.finished),
    "mute": Tool(writes.mute, views.quiet),
    "add_mission_line": Tool(writes.add_mission_line, views.mission),
}
