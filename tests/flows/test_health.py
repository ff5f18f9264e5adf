from datetime import timedelta

import pytest

from kodama_cli.standins.model import error
from tests.standins.model import out_of_credit

pytestmark = pytest.mark.usefixtures("english")


@pytest.fixture
def owner(on_line, inside):
    user = on_line.person("Owner")
    inside.change_person(user.person_id, owner=True)
    return user


def next_morning(stack, owner):
    """Run the daily job at its time, 03:15 in Tokyo, and return what the owner has heard by 08:00."""
    now = stack.clock.now()
    stack.clock.set(now.replace(hour=18, minute=15) + timedelta(days=now.hour >= 18))
    stack.advance(timedelta(hours=3, minutes=40))
    assert not owner.heard()
    stack.advance(timedelta(hours=1))
    return owner.heard().text


@pytest.mark.parametrize(
    ("failure", "said"), [(out_of_credit(), "out of credit"), (error(401, "invalid_api_key"), "not accept the API key")]
)
def test_the_owner_alone_hears_once_and_after_quiet_hours(model, stack, on_line, owner, failure, said):
    member = on_line.person("Member")
    member.say("/cast nimbo")
    model.script(failure)
    member.say("Good afternoon, how is the weather?")
    assert said in next_morning(stack, owner)
    assert not next_morning(stack, owner)
    assert not member.heard()


def test_a_model_is_mentioned_thirty_days_before_it_retires(model, stack, owner):
    model.models["gpt-6-luna"] = "2026-07-11"
    assert not next_morning(stack, owner)
    assert "gpt-6-luna retires on 2026-07-11" in next_morning(stack, owner)
    model.fail("GET /v1/models/gpt-6-luna", 500, times=2)
    assert not next_morning(stack, owner)
    assert not next_morning(stack, owner)


def test_a_problem_that_goes_and_comes_back_is_news_again(stack, owner, outage, owner_runs):
    for _ in range(2):
        with outage("dynamodb", code="ValidationException", status=400):
            owner.say("This one fails.")
        stack.advance(timedelta(hours=1))
        assert owner.heard().text.startswith("Sorry")
        assert "could not be answered: 1" in next_morning(stack, owner)
        owner_runs("dlq", "discard", "--yes")
        assert not next_morning(stack, owner)


def test_a_rejected_token_is_told_on_the_other_channel(discord, stack, owner):
    discord.bot_token = "reset"
    assert "Discord no longer accepts" in next_morning(stack, owner)


def test_muting_after_the_check_puts_it_off_and_loses_nothing(model, stack, owner):
    model.models["gpt-6-luna"] = "2026-06-20"
    stack.advance(timedelta(hours=16))
    owner.say("/mute 6h")
    stack.advance(timedelta(hours=5))
    assert not owner.heard()
    stack.advance(timedelta(hours=2))
    assert "retires" in owner.heard().text
