import re

import pytest

from kodama.actions import Caller, context_for, invoke
from kodama.features.account.actions import block
from kodama.ids import person_id
from kodama.people.directory import change_person, get_person
from kodama.texts import Problem
from tests.fixtures.console import Seeds

AKI, HER_OTHER, OWNER = "line:U1", "discord:11", "line:U9"


@pytest.fixture
def owner(english, sign_in):
    return sign_in(OWNER, owner=True)


def is_in(client):
    return client.get("/usage").status_code == 200


def test_the_page_and_its_actions_are_the_owners_alone(owner, sign_in, app):
    aki = sign_in(AKI)
    answers = aki.get("/people"), aki.post("/people/invitations")
    answers += (aki.post(f"/people/{person_id(OWNER)}/block", data={"blocked": "yes"}),)
    assert [answer.status_code for answer in answers] == [404] * 3
    with pytest.raises(Problem):
        invoke(block, context_for(app, get_person(app, person_id(AKI)), Caller.WEB), person_id(OWNER), True)
    assert is_in(owner)


def test_signed_in_the_owner_sees_names_and_access_and_nothing_else(owner, sign_in, app):
    aki = Seeds(app, AKI)
    change_person(app, aki.person.id, lambda person: person.but(name="Aki", timezone="Europe/Oslo"))
    aki.impression("nimbo", "SECRET")
    sign_in(AKI).post("/portrait/profile", data={"name": "SECRET", "profile": "SECRET"})
    page = owner.get("/people").text
    assert [part for part in ("Aki", "SECRET", "Oslo", AKI) if part in page] == ["Aki"]


def test_the_owner_cannot_block_themselves_or_someone_who_is_not_there(owner):
    for target in (person_id(OWNER), "nobody"):
        assert owner.post(f"/people/{target}/block", data={"blocked": "yes"}).status_code == 422
    assert is_in(owner)


@pytest.mark.parametrize("by", ["owner", "console"])
def test_unblocking_revives_no_sign_in_or_link_on_any_linked_account(english, request, by, sign_in, new_link, app):
    blocker, theirs, unused = request.getfixturevalue(by), [sign_in(AKI), sign_in(HER_OTHER)], new_link(AKI)
    for one, other in ((AKI, HER_OTHER), (HER_OTHER, AKI)):
        change_person(app, person_id(one), lambda person, other=other: person.but(linked=(person_id(other),)))
    blocker.post(f"/people/{person_id(AKI)}/block", data={"blocked": "no"})
    assert all(map(is_in, theirs))
    for answer in ("yes", "no"):
        assert blocker.post(f"/people/{person_id(AKI)}/block", data={"blocked": answer}).status_code == 200
    assert not any(map(is_in, theirs))
    assert sign_in().post("/enter", data={"token": unused}).status_code != 200
    assert is_in(sign_in(AKI))


@pytest.mark.parametrize("by", ["owner", "console"])
def test_an_invitation_lets_one_person_in_and_makes_no_owner(english, on_line, request, by, app):
    answer = request.getfixturevalue(by).post("/people/invitations").json["html"]
    code = re.search(r'id="invitation-code">(.*?)<', answer)[1]
    assert "https://line.me/R/oaMessage/" in answer
    first, second = (on_line.person(name, paired=False) for name in ("Ben", "Cho"))
    for person in (first, second):
        person.say(f"/pair {code}")
    ben, cho = (get_person(app, person.person_id) for person in (first, second))
    assert (ben.paired, ben.owner, bool(cho and cho.paired)) == (True, False, False)


@pytest.mark.parametrize("commands", [["block", "unblock"], ["remove --yes"]], ids=str)
def test_no_sign_in_outlasts_a_block_or_a_removal_on_the_command_line(owner_runs, sign_in, commands):
    before = sign_in(AKI)
    for command in commands:
        owner_runs("people", *command.split(), AKI)
    assert is_in(sign_in(AKI))
    assert not is_in(before)
