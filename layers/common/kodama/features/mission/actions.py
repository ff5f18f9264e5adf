"""Reading and changing the mission. Most changes return the mission as it then stands."""

from contextlib import suppress
from dataclasses import dataclass

from kodama.actions import DESTROYS, READS, WRITES, Caller, Context, action, invoke
from kodama.ids import digest
from kodama.memory import missions
from kodama.memory.mission import LISTS, Mission, Voice
from kodama.texts import Problem


@dataclass(frozen=True)
class Opened:
    mission: Mission
    """If the file is broken, its newest saved version."""
    base: str
    """Names the file as it is now, so that a later save can tell whether it has changed."""
    history: list[missions.Copy]
    current: str = ""
    """The id of the copy in `history` that is in force. A file put in the bucket by hand has none."""
    mistake: Problem | None = None
    broken_text: str = ""


@action("mission.get", READS, Caller.PERSON | Caller.MCP, private=True)
def get(ctx: Context) -> Mission:
    return missions.read_mission(ctx.app, ctx.scopes)


@action("mission.save", WRITES, private=True)
def save(ctx: Context, mission: Mission) -> Mission:
    missions.save_mission(ctx.app, ctx.scopes, mission)
    return mission


@action("mission.open", READS, private=True)
def open_to_edit(ctx: Context) -> Opened:
    """Unlike `get`, it works on a broken file, so that the file can be mended."""
    name, data = missions.current_file(ctx.app, ctx.scopes)
    history, base = missions.history(ctx.app, ctx.scopes), digest(data.hex())
    newest = None
    with suppress(Problem):
        newest = missions.read_copy(ctx.app, history[0]) if history else None
    try:
        mission = missions.parse_file(data, name)
    except Problem as mistake:
        text = missions.text_of(data, name, errors="replace")
        return Opened(newest or Mission(), base, history, mistake=mistake, broken_text=text)
    return Opened(mission, base, history, history[0].id if newest == mission else "")


@action("mission.version", READS, private=True)
def version(ctx: Context, version_id: str) -> Mission:
    for copy in missions.history(ctx.app, ctx.scopes):
        if copy.id == version_id:
            return missions.read_copy(ctx.app, copy)
    raise Problem("mission.no_version")


@action("mission.revise", WRITES, private=True)
def revise(ctx: Context, mission: Mission, base: str) -> bool:
    """Save it, unless the file has changed since it was opened as `base`. False if there was nothing to change."""
    opened = invoke(open_to_edit, ctx)
    if mission == opened.mission and not opened.mistake:
        return False
    if base != opened.base:
        raise Problem("mission.changed_since")
    invoke(save, ctx, mission)
    return True


@action("mission.add", WRITES, private=True)
def add(ctx: Context, part: str, lines: list[str]) -> Mission:
    """Add to one of its lists, or replace its statement."""
    current = invoke(get, ctx)
    changed = "\n".join(lines) if part == "mission" else tuple(dict.fromkeys((*_lines(current, part), *lines)))
    return invoke(save, ctx, current.but(**{part: changed}))


@action("mission.remove", WRITES, private=True)
def remove(ctx: Context, part: str, number: int) -> Mission:
    """Remove a line from one of its lists, counting from 1, or clear its statement."""
    current = invoke(get, ctx)
    if part == "mission":
        return invoke(save, ctx, current.but(mission=""))
    lines = dict(enumerate(_lines(current, part), 1))
    if lines.pop(number, None) is None:
        raise Problem("mission.no_such_line")
    return invoke(save, ctx, current.but(**{part: tuple(lines.values())}))


@action("mission.take_back", WRITES, Caller.COMMAND, private=True)
def take_back(ctx: Context, part: str, added: list[str], removed: dict[int, str]) -> None:
    """Reverse one change to a list, for an undo, and leave any later ones. `removed` has each line's place."""
    current = invoke(get, ctx)
    lines = [line for line in _lines(current, part) if line not in added]
    for number, line in removed.items():
        lines[number - 1 : number - 1] = [line] * (line not in lines)
    invoke(save, ctx, current.but(**{part: tuple(lines)}))


@action("mission.set_voice", WRITES, private=True)
def set_voice(ctx: Context, category: str | None, changes: dict[str, str | int]) -> Mission:
    """Change fields of the past self's voice, in one category or everywhere."""
    current = invoke(get, ctx)
    if category is None:
        return invoke(save, ctx, current.but(voice=current.voice.but(**changes)))
    voice = current.categories.get(category, Voice()).but(**changes)
    return invoke(save, ctx, current.but(categories=current.categories | {category: voice}))


@action("mission.forget_history", DESTROYS, private=True)
def forget_history(ctx: Context) -> None:
    missions.forget_history(ctx.app, ctx.scopes, invoke(get, ctx))


def _lines(mission: Mission, part: str) -> tuple[str, ...]:
    if part not in LISTS:
        raise Problem("mission.no_such_line")
    return tuple(getattr(mission, part))


@action("mission.append", WRITES, Caller.MCP, private=True)
def append(ctx: Context, part: str, line: str) -> Mission:
    """Add a line to one of its lists. Unlike `add` and `save`, it can replace nothing."""
    current = invoke(get, ctx)
    changed = current.but(**{part: tuple(dict.fromkeys((*_lines(current, part), line)))})
    missions.save_mission(ctx.app, ctx.scopes, changed)
    return changed
