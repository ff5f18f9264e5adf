from contextlib import contextmanager
from datetime import timedelta

import pytest

from kodama.aws.errors import Conflict
from kodama.aws.keys import Folder, Roster, Shelf
from kodama.records import Record
from kodama_cli.local.stack import Killed, LocalStack
from kodama_cli.standins.players import Platform
from tests.fixtures.inspecting import Inside

pytestmark = pytest.mark.usefixtures("english")
AN_HOUR = timedelta(hours=1)


def live_a_little(inside, user, room):
    """Everything that they write has a zebra in it."""
    user.say("I saw a zebra on the way to work.")
    user.say("What did I say about the zebra?")
    user.say("/remind tomorrow 7am feed the zebra")
    user.say("/rituals question 21:00")
    user.say("My zebra is called Stripes, everyone.", room)
    user.say("/remind tomorrow 8am zebra meeting", room)
    user.say("/export")
    for draft in ("first zebra draft", "second zebra draft"):
        inside.app.bucket.put(Folder.MISSIONS.path(user.scope, "mission.yaml"), f"mission: {draft}".encode())
    for scope in (user.scope, room.scope):
        inside.refresh_index(scope)


def erase(user):
    user.say("/erase")
    return user.press("Erase everything")


def test_nothing_of_theirs_is_left_and_everyone_else_keeps_theirs(platform, stack, app, stored, inside):
    aki, ben = platform.person("Akiko"), platform.person("Ben")
    room = platform.room(by=aki)
    live_a_little(inside, aki, room)
    ben.say("What is the animal called, everyone?", room)
    ben.say("/remind tomorrow 9am water the cactus")
    assert "zebra" in stored()

    assert "has been erased" in erase(aki).text

    left = stored()
    assert [trace for trace in ("zebra", "Stripes", "Akiko", aki.id) if trace in left] == []
    assert [name.partition("-")[0] for name in app.scheduler.names()] == [ben.scope]
    assert [memory.speaker for memory in inside.memories(room.scope)] == ["Ben"]
    assert "cactus" in left
    assert ben.say("Are you still here?", room)
    assert inside.room(room.scope).admitted_by != aki.person_id

    stack.advance(AN_HOUR)
    assert not [shelf for shelf in Shelf if list(app.table.items(shelf.of(aki.scope)))]
    stack.clock.advance(timedelta(days=16))
    stack.fire_due()
    assert aki.person_id not in stored()


@pytest.mark.sqlite(reason="it reads the bytes of the SQLite file")
def test_the_local_folder_has_none_of_their_bytes(line, environ, clock, tmp_path):
    def folder():
        return b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())

    with LocalStack(tmp_path, environ, clock=clock) as stack:
        platform = Platform(line, stack)
        aki = platform.person("Akiko")
        live_a_little(Inside(stack.app), aki, platform.room())
        assert b"zebra" in folder()
        erase(aki)
        assert [trace for trace in (b"zebra", b"Akiko") if trace in folder()] == []


def test_every_shelf_roster_and_folder_is_covered_even_what_has_expired(on_line, app, stored, inside):
    aki, note = on_line.person(), Record(text="zebra")
    for shelf in set(Shelf) - {Shelf.FORGETTINGS}:
        app.table.put(shelf.key(aki.scope, "extra"), note)
        app.table.put(shelf.key(aki.scope, "expired"), note, expires=app.now() - AN_HOUR)
    for roster in set(Roster) - {Roster.PEOPLE, Roster.ROOMS}:
        app.table.put(roster.key(aki.scope, "extra"), note)
    for folder in set(Folder) - {Folder.PERSONAS, Folder.PROMPTS}:
        app.bucket.put(folder.path(aki.scope, "extra"), b"zebra")
        app.bucket.delete(folder.path(aki.scope, "extra"))
    inside.erase_person(inside.person(aki.scope))
    assert "zebra" not in stored()


def test_it_takes_a_fresh_confirmation(on_discord, clock, inside):
    aki = on_discord.person()
    aki.say("I saw a zebra on the way to work.")
    assert "can't be undone" in aki.say("/erase confirm").text
    assert aki.press("Cancel").text == "Nothing was erased."
    assert "can't be undone" in aki.press("Erase everything").text
    clock.advance(AN_HOUR)
    assert "can't be undone" in aki.press("Erase everything").text
    aki.say("Actually, the weather is lovely.")
    aki.say("yes")
    assert len(inside.memories(aki.scope)) == 3
    aki.say("/erase")
    assert "has been erased" in aki.say("Yes").text


def test_linked_accounts_go_too_and_guests_keep_nothing_of_their_host(on_line, on_discord, stored, inside):
    aki, also_aki, ben = on_line.person("Aki"), on_discord.person("Aki"), on_line.person("Ben")
    code = next(word for word in aki.say("/link").text.split() if len(word) == 11 and word[5] == "-")
    also_aki.say(f"/link {code}")
    also_aki.say("I saw a zebra on the way to work.")
    [memory] = inside.memories(also_aki.scope)
    inside.change_memory(also_aki.scope, memory.id, category="work", category_confirmed=True)
    aki.say(f"/share {ben.person_id} work")
    ben.say(f"/share {aki.person_id} hobbies")
    assert "zebra" in ben.say(f"/ask {aki.person_id} what was on the way to work?").text

    erase(aki)

    assert "zebra" not in stored()
    assert inside.person(also_aki.scope) is None
    assert (inside.person(ben.scope).hosts, inside.person(ben.scope).guests) == ((), {})


def test_someone_known_only_from_a_room_can_export_and_erase(on_line, stored):
    room, visitor = on_line.room(), on_line.person("Visitor", paired=False)
    visitor.say("My zebra is called Stripes, everyone.", room)
    assert "zip file" in visitor.say("/export").text
    erase(visitor)
    assert "zebra" not in stored()


def test_a_room_that_is_served_without_pairing_is_covered_with_who_was_answered_gently(line, environ, new_stack):
    stack = new_stack(environ | {"KODAMA_ALLOW": f"line:{line.add_room('club').id}"})
    inside, platform = Inside(stack.app), Platform(line, stack)
    room, visitor = platform.room("club", admitted=False), platform.person("Visitor", paired=False)
    visitor.say("My zebra died and I want to kill myself.", room)
    assert (len(inside.memories(room.scope)), [*inside.talk(room.place).gentle]) == (1, [visitor.scope])
    erase(visitor)
    talk = inside.talk(room.place)
    assert (inside.memories(room.scope), talk.gentle, bool(talk.history_after)) == ([], {}, True)


@pytest.mark.sqlite(reason="a long simulation: one erasure for each point of a crash")
def test_a_crash_at_any_point_is_made_good(on_line, stack, app, stored):
    room, calls = on_line.room(), []

    @contextmanager
    def dying(call):
        if call.function == "reply" and not call.operation.startswith(("Get", "Query", "List", "BatchGet")):
            calls.append(call)
            if len(calls) == last:
                raise Killed
        yield

    for last in range(1, 100, 4):
        user = on_line.person(f"Person {last}")
        user.say("My zebra is called Stripes, everyone.", room)
        user.say("I saw a zebra on the way to work.")
        user.say("/erase")
        calls.clear()
        stack.watchers.append(dying)
        user.press("Erase everything")
        stack.watchers.remove(dying)
        assert [trace for trace in ("zebra", user.id) if trace in stored()] == [], last
        if len(calls) < last:
            break
    assert 10 < last < 97


def test_the_hourly_job_finishes_what_an_outage_stopped(on_line, stack, stored, outage):
    aki = on_line.person()
    aki.say("I saw a zebra on the way to work.")
    with outage("scheduler"):
        assert "has been erased" not in erase(aki).text
    stack.advance(2 * AN_HOUR)
    assert [trace for trace in ("zebra", aki.id) if trace in stored()] == []
    assert stack.dead_letters() == []


def test_an_old_message_that_arrives_again_brings_nothing_back(on_line, line, stack, stored, outage):
    aki, room = on_line.person(), on_line.room()
    aki.say("My zebra is called Stripes, everyone.", room)
    late = line.redelivered(aki.last_request)
    never_seen = line.say(aki.id, "Another zebra, held up on its way.", room.place)
    with outage("dynamodb", code="ValidationException", status=400):
        aki.say("This zebra ends as a dead letter.")
    assert stack.dead_letters()
    erase(aki)
    stack.clock.advance(timedelta(minutes=6))
    assert not aki.send(late, room)
    assert not aki.send(never_seen, room)
    assert "zebra" not in stored()
    assert stack.dead_letters() == []


def test_a_job_that_was_running_can_leave_nothing_behind(on_line, stack, app, stored, inside):
    aki = on_line.person()
    unchanged = inside.forgetting_guard(aki.scope)
    erase(aki)
    with pytest.raises(Conflict):
        app.table.update(Shelf.SUMMARY.key(aki.scope), Record, lambda _: Record(text="zebra"), guard=unchanged)
    app.bucket.put(Folder.VAULTS.path(aki.scope, "nimbo", "late.md"), b"zebra")
    stack.advance(AN_HOUR)
    assert "zebra" not in stored()


def test_someone_who_comes_back_keeps_what_they_say_next(on_line, stack, inside):
    aki = on_line.person("Aki")
    erase(aki)
    on_line.person("Aki").say("A fresh start, with a cactus.")
    stack.advance(AN_HOUR)
    assert [memory.text for memory in inside.memories(aki.scope)] == ["A fresh start, with a cactus."]
    assert inside.talk(aki.place).heard_at


def test_a_room_loses_their_page_facts_and_summaries_and_nobody_elses(on_discord, model, stored, inside):
    def answer(request):
        who = "zebra" if "zebra" in request.messages[-1]["content"] else "cactus"
        return {"reply": "I see.", "impression": f"Fond of a {who}", "summary": "They spoke of a zebra."}

    model.respond = answer
    aki, ben, room = on_discord.person("Aki"), on_discord.person("Ben"), on_discord.room()
    aki.say("/cast nimbo", room)
    ben.say("I keep a cactus on my desk.", room)
    for number in range(4):
        aki.say(f"My zebra ran {number} miles today.", room)
    aki.say("/note a private giraffe")
    assert all(trace in stored() for trace in ("They spoke of", "Fond of a zebra"))
    inside.erase_from_room(aki.person_id, room.scope)
    left = stored()
    assert ("zebra" in left, "cactus on my desk" in left, "giraffe" in left) == (False, True, True)
