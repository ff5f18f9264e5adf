"""What `invoke` checks for every caller, and what holds for every action."""

import importlib
import pkgutil
from dataclasses import replace

import pytest

import kodama
from kodama.actions import DESTROYS, READS, WRITES, Action, Caller, Context, action, context_for, invoke
from kodama.aws.keys import Shelf
from kodama.chat.tools.table import TOOLS
from kodama.features.memories import actions as memories
from kodama.memory import store
from kodama.memory.model import Memory
from kodama.messages.incoming import Place
from kodama.people.directory import admit_room, enrol, newcomer
from kodama.records import Record
from kodama.texts import Problem

EVERYONE = Caller.PERSON | Caller.MODEL


def doubling(risk=WRITES, callers=EVERYONE, **rules):
    @action("test.double", risk, callers, **rules)
    def double(ctx: Context, number: int, times: int = 2) -> int:
        return number * times

    return double


def refusal(*call, **arguments):
    with pytest.raises(Problem) as raised:
        invoke(*call, **arguments)
    return raised.value.key, raised.value.values


@pytest.fixture
def ctx(app):
    return context_for(app, enrol(app, "line:U1"), Caller.COMMAND)


@pytest.fixture
def memory(ctx):
    (added,) = store.add(ctx.app, [Memory(id="a" * 16, scope=ctx.scope, time=ctx.time, text="I ran", person=ctx.scope)])
    return added


def test_arguments_are_converted_and_a_bad_one_is_named(ctx):
    assert (invoke(doubling(), ctx, "21"), invoke(doubling(), ctx, 2, times=3)) == (42, 6)
    assert refusal(doubling(), ctx, 1, times="often") == ("chat.bad_argument", {"name": "times"})
    assert refusal(doubling(), ctx) == ("chat.bad_argument", {"name": "number"})


def test_only_the_named_callers_may_use_it(ctx):
    assert invoke(doubling(callers=Caller.OWNER), replace(ctx, caller=Caller.PAGE), 1) == 2
    assert refusal(doubling(callers=Caller.OWNER), ctx, 1)[0] == "chat.not_allowed"


def test_a_private_action_is_refused_in_a_room(ctx):
    place = Place("line", "C1", private=False)
    in_room = replace(ctx, place=place, room=admit_room(ctx.app, place, by=ctx.person.id))
    assert invoke(doubling(), in_room, 1) == 2
    assert refusal(doubling(private=True), in_room, 1)[0] == "chat.not_allowed"


def test_a_stranger_gets_only_what_is_open_to_the_unpaired_and_a_blocked_person_nothing(ctx):
    stranger = context_for(ctx.app, newcomer(ctx.app, "line:U2"), Caller.COMMAND)
    blocked = replace(ctx, person=ctx.person.but(blocked=True))
    assert invoke(doubling(unpaired=True), stranger, 1) == 2
    assert refusal(doubling(), stranger, 1)[0] == refusal(doubling(unpaired=True), blocked, 1)[0] == "chat.not_allowed"
    assert invoke(doubling(), replace(blocked, caller=Caller.CLI), 1) == 2


def test_a_model_never_destroys_and_does_nothing_once_it_has_read_outside_text(ctx):
    model = replace(ctx, caller=Caller.MODEL)
    exposed = replace(model, outside_text=True)
    assert invoke(doubling(), model, 1) == invoke(doubling(after_outside_text=True), exposed, 1) == 2
    for refused in ((doubling(DESTROYS), model), (doubling(), exposed), (doubling(READS), exposed)):
        assert refusal(*refused, 1)[0] == "chat.not_allowed"


def test_an_assistant_never_destroys_and_writes_only_when_that_is_allowed(ctx):
    reader = replace(ctx, caller=Caller.MCP)
    writer = replace(reader, writes_allowed=True)
    assert invoke(doubling(READS, Caller.MCP), reader, 1) == invoke(doubling(WRITES, Caller.MCP), writer, 1) == 2
    for refused in (
        (doubling(WRITES, Caller.MCP), reader),
        (doubling(DESTROYS, Caller.MCP), writer),
        (doubling(READS, EVERYONE), writer),
    ):
        assert refusal(*refused, 1)[0] == "chat.not_allowed"


def test_an_assistant_acts_only_for_someone_who_is_served_and_only_in_private(ctx):
    reader, place = replace(ctx, caller=Caller.MCP), Place("line", "C1", private=False)
    for refused in (
        replace(reader, person=ctx.person.but(blocked=True)),
        context_for(ctx.app, newcomer(ctx.app, "line:U2"), Caller.MCP),
        replace(reader, place=place, room=admit_room(ctx.app, place, by=ctx.person.id)),
    ):
        assert refusal(doubling(READS, Caller.MCP, unpaired=True), refused, 1)[0] == "chat.not_allowed"


@pytest.mark.parametrize(("caller", "left"), [(Caller.COMMAND, 1), (Caller.PAGE, 0)])
def test_what_is_to_follow_the_send_waits_in_a_chat_and_runs_at_once_elsewhere(ctx, memory, caller, left):
    ctx = replace(ctx, caller=caller)
    assert invoke(memories.undo, ctx, invoke(memories.forget, ctx, memory.id)).value == memory
    assert len(ctx.app.table.query(Shelf.UNDO.of(ctx.scope), Record)) == left


@pytest.mark.parametrize("caller", [Caller.COMMAND, Caller.PAGE, Caller.CLI])
def test_every_caller_meets_the_same_checks_on_an_edit(ctx, memory, caller):
    ctx = replace(ctx, caller=caller)
    assert refusal(memories.edit, ctx, memory.id, " ")[0] == "memories.empty"
    assert refusal(memories.edit, ctx, memory.id, "x" * (memories.LONGEST + 1))[0] == "memories.too_long"
    assert refusal(memories.edit, ctx, "b" * 16, "I walked")[0] == "memories.not_found"
    assert invoke(memories.edit, ctx, memory.id, "I ran") is None
    assert store.get(ctx.app, ctx.scope, memory.id) == memory


def every_action():
    modules = (importlib.import_module(it.name) for it in pkgutil.walk_packages(kodama.__path__, "kodama."))
    found = {it for module in modules for it in vars(module).values() if isinstance(it, Action)}
    return found | {tool.action for tool in TOOLS.values()}


def test_an_assistant_can_change_only_these_things(ctx):
    writer = replace(ctx, caller=Caller.MCP, writes_allowed=True)
    assert {it.name for it in every_action() if it.permits(writer) and it.risk is not READS} == {
        "journal.add_from_assistant",
        "memories.pin",
        "mission.append",
        "quiet.mute",
        "reminders.acknowledge",
        "reminders.set",
        "reminders.skip",
        "reminders.snooze",
    }


def test_every_action_has_a_name_of_its_own_and_a_schema():
    found = every_action()
    assert len({it.name for it in found}) == len(found) > 80
    assert {it.arguments.model_json_schema()["type"] for it in found} == {"object"}
