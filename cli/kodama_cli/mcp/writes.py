"""Writing actions in the form that suits an assistant. Times come in words, and code reads them as it does in chat."""

from typing import Annotated, Literal

from pydantic import Field, StringConstraints

from kodama.actions import WRITES, Caller, Context, action, invoke
from kodama.features.mission import actions as mission
from kodama.features.quiet import actions as quiet
from kodama.features.reminders import actions as reminders
from kodama.ids import digest
from kodama.life.outside import cleaned
from kodama.manners.rules import Manners
from kodama.memory.mission import Mission
from kodama.schedules.reminder import Reminder
from kodama.schedules.reminder_store import new_id
from kodama.texts import Problem
from kodama.when.grammar.when import read_fields, resolve
from kodama.when.silences import read_end
from kodama_cli.mcp.times import on_their_clock

Time = Annotated[str, Field(max_length=200)]
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1000)]


@action("mcp.set_reminder", WRITES, Caller.MCP)
def set_reminder(ctx: Context, when: Time, text: Words) -> Reminder:
    draft = reminders.Draft(
        id=new_id(ctx.place.conversation, ctx.request),
        fields=read_fields(on_their_clock(when, ctx.zone)),
        words=ctx.say("mcp.marked", text=text),
        # No memory holds the request, but each reminder needs a source of its own to be told from the last one.
        sources=(digest(ctx.request),),
        # The assistant may have drawn on the journal, which companions see only with permission.
        journal=True,
    )
    return invoke(reminders.set_reminder, ctx, draft)


@action("mcp.snooze", WRITES, Caller.MCP)
def snooze(ctx: Context, name: str = "", until: Time = "") -> Reminder:
    fields = read_fields(on_their_clock(until, ctx.zone)) if until else None
    reminder = invoke(reminders.get, ctx, name, own=True) if name else None
    # Snoozing one that hasn't come must not bring it forward, and lose its time.
    due = reminder.due if reminder and not reminder.rule else None
    if due and (fields is None or resolve(fields, ctx.time, ctx.zone).first < due):
        raise Problem("mcp.not_later")
    return invoke(reminders.snooze, ctx, name, fields)


@action("mcp.skip", WRITES, Caller.MCP)
def skip(ctx: Context, name: str) -> Reminder:
    return invoke(reminders.skip, ctx, [name])[0]


@action("mcp.mute", WRITES, Caller.MCP)
def mute(ctx: Context, length: Time) -> Manners:
    if length.strip().lower() == "off":
        return invoke(quiet.mute, ctx, None)
    if (end := read_end(on_their_clock(length, ctx.zone), ctx.time, ctx.zone)) is None:
        raise Problem("mcp.bad_length", value=length[:60])
    return invoke(quiet.mute, ctx, end)


@action("mcp.add_mission_line", WRITES, Caller.MCP)
def add_mission_line(
    ctx: Context, part: Literal["values", "roles", "prohibitions"], line: Annotated[str, Field(max_length=200)]
) -> Mission:
    """The mission goes into the past self's instructions, so the line is cleaned like any outside text."""
    if not (line := cleaned(line)):
        raise Problem("chat.bad_argument", name="line")
    return invoke(mission.append, ctx, part, ctx.say("mcp.marked", text=line))
