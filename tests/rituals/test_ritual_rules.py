from collections import Counter
from datetime import datetime, timedelta
from random import Random
from zoneinfo import ZoneInfo

import pytest

from kodama.features.rituals.daily import pick_category, pick_question
from kodama.features.rituals.setup import DAYS, USUAL, read_timing, rule_for
from kodama.memory.mission import Mission, Voice
from kodama.memory.reviews import Proposal
from kodama.messages.incoming import Place
from kodama.schedules.ritual import Ritual, first_after
from kodama.texts import Problem
from kodama.when.grammar.fields import Unclear

TOKYO = ZoneInfo("Asia/Tokyo")
NOW = datetime(2026, 6, 10, 12, 5, tzinfo=TOKYO)


def ritual(kind, text):
    rule = rule_for(kind, read_timing(kind, text), NOW, TOKYO)
    place = Place("line", "U1", private=True)
    return Ritual(kind=kind, place=place, rule=rule, timezone=TOKYO.key, due=first_after(rule, TOKYO, NOW))


def shown(moment):
    return f"{moment.astimezone(TOKYO):%m-%d %H:%M}"


@pytest.mark.parametrize(
    ("kind", "text", "first", "second"),
    [
        ("question", "9pm", "06-10 21:00", "06-11 21:00"),
        ("question", "毎晩9時半", "06-10 21:30", "06-11 21:30"),
        ("memory", "週末の朝8時", "06-13 08:00", "06-14 08:00"),
        ("weekly", "20:00", "06-14 20:00", "06-21 20:00"),
        ("weekly", "毎週金曜の夜8時", "06-12 20:00", "06-19 20:00"),
        ("monthly", "月末 20時", "06-30 20:00", "07-31 20:00"),
        ("monthly", "first Sunday at 9am", "07-05 09:00", "08-02 09:00"),
    ],
)
def test_a_time_is_read_as_the_rituals_own_rhythm(kind, text, first, second):
    made = ritual(kind, text)
    assert (shown(made.due), shown(made.following(made.due))) == (first, second)


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("question", "tomorrow 9pm"),
        ("question", "every 5 minutes"),
        ("question", "8:00 and 20:00"),
        ("question", "9pm until Friday"),
        ("question", "3時"),
        ("weekly", "毎日20時"),
        ("weekly", "weekdays at 20:00"),
        ("monthly", "Sunday 20:00"),
    ],
)
def test_a_time_that_does_not_suit_the_ritual_is_refused_whole(kind, text):
    with pytest.raises(Unclear):
        ritual(kind, text)


def test_every_button_names_a_time_of_its_own():
    assert all(ritual(kind, text).due > NOW for kind, text in USUAL.items())
    for kind, days in DAYS.items():
        assert len({ritual(kind, f"{day} 20:00").due for day in days}) == len(days)


def test_a_review_that_is_held_up_gets_three_more_days():
    weekly = ritual("weekly", "sun 20:00")
    tries = [weekly.due]
    for _ in range(4):
        tries.append(weekly.second_chance(tries[-1] + timedelta(seconds=30)))
    assert [shown(one) for one in tries] == [f"06-{day} 20:00" for day in (14, 15, 16, 17, 21)]


def test_questions_lean_to_categories_with_few_memories():
    random, counts = Random(0), {"work": 300, "family": 20}
    picks = Counter(pick_category(("work", "family", "money"), counts, (), random) for _ in range(500))
    assert picks["money"] > 2 * picks["family"] > 4 * picks["work"] > 0


@pytest.mark.parametrize("language", ["ja", "en"])
def test_a_question_rests_until_the_others_have_been_asked(language):
    asked = []
    for _ in range(7):
        asked.append(pick_question("work", asked, language)[0])
    assert len(set(asked)) == 6
    assert "{bonsai}" in pick_question("{bonsai}", (), language)[1]


def test_a_proposal_changes_one_line_and_only_once():
    mission = Mission(mission="Be kind\nBe brave", values=("Sleep",), categories={"work": Voice(policy="No weekends")})
    addition = Proposal(new="Walk")
    assert addition.applied_to(addition.applied_to(mission)).values == ("Sleep", "Walk")
    assert Proposal(part="mission", old="Be brave", new="Be bold").applied_to(mission).mission == "Be kind\nBe bold"
    assert Proposal(part="policies", old="No weekends", new="Rest").applied_to(mission).policies == {"work": "Rest"}
    with pytest.raises(Problem):
        Proposal(old="Gone since", new="Walk").applied_to(mission)
