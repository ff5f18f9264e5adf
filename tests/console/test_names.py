import pytest
from flask import g

from kodama.pages.names import person_name, place_name, server_name
from kodama.people.directory import enrol, get_person


@pytest.fixture
def named(served_site, app):
    """Calls a naming function as a page of this account's would."""

    def name_for(account, name, what, *, owner=False):
        with served_site.test_request_context("/", headers={"Cookie": "kodama-language=en"}):
            g.signed_in = enrol(app, account).but(owner=owner)
            return name(what)

    return name_for


def test_a_line_group_is_called_what_line_called_it_when_it_was_admitted(on_line, named):
    aki, room = on_line.person("Aki"), on_line.room("Tennis club", admitted=False)
    aki.say("/admit", room)
    on_line.standin.names[room.id] = "Renamed"
    aki.say("hello", room)
    assert named(aki.account, place_name, room.place) == "Tennis club"
    aki.say("/admit", room)
    assert named(aki.account, place_name, room.place) == "Renamed"


def test_a_channel_that_its_server_admitted_is_named_too(on_discord, named):
    aki = on_discord.person("Aki")
    first, later = (on_discord.room(name, admitted=False, server="Allotment") for name in ("general", "seeds"))
    aki.say("/admit server", first)
    aki.say("hello", later)
    assert named(aki.account, place_name, later.place) == "#seeds in Allotment"
    assert named(aki.account, server_name, later.place) == "Allotment"


def test_a_room_with_no_stored_name_is_described_and_only_the_owner_is_told_who_is_in_it(on_line, named):
    aki, ben, room = on_line.person("Aki"), on_line.person("Ben"), on_line.room()
    for person in (aki, ben):
        person.say("hello", room)
    assert named(aki.account, place_name, room.place) == "LINE group"
    assert named("line:U9", place_name, room.place, owner=True) in (
        "LINE group, with Aki, Ben",
        "LINE group, with Ben, Aki",
    )


def test_nobody_is_told_the_name_of_a_room_that_they_are_not_in(on_line, named):
    room = on_line.room("Surprise party", admitted=False)
    on_line.person("Aki").say("/admit", room)
    assert named("line:U9", place_name, room.place) == "LINE group"


def test_people_with_no_name_are_numbered(app, named):
    people = [get_person(app, enrol(app, f"line:U{number}").id) for number in (1, 2)]
    assert {named("discord:1", person_name, it, owner=True) for it in people} == {"LINE user 1", "LINE user 2"}
