"""What docs/performance.md promises, as far as it can be counted and needs no stopwatch."""

import statistics
import subprocess
import sys
from concurrent.futures import wait
from datetime import timedelta

import pytest

from kodama.aws.keys import Key
from kodama.memory import store
from kodama.memory.model import Memory
from kodama.records import Record
from kodama_cli.local.clients import AwsCall
from kodama_cli.local.template import ROOT
from tests.rig import prices
from tests.rig.caching import shares
from tests.rig.chains import Chains
from tests.rig.counting import Tally
from tests.rig.growing import TURNS, requests_of
from tests.rig.lasting import largest_sizes, over_budget
from tests.rig.world import World

PLAIN_REPLY = """
import sys
from kodama.conversation.talk import choose
from tests.rig.world import World
with World("discord") as world:
    person = world.person()
    choose(world.stack.app, person.place, cast=(sys.argv[1],))
    assert world.say(person).sends
print(*sys.modules)
"""
ONE_REPLY = """
import sys
from tests.rig.world import World
with World(sys.argv[1]) as world:
    assert world.say(world.person("/cast gonroku")).sends
print(*sys.modules)
"""


@pytest.fixture(scope="module", params=[("line", "ja"), ("discord", "en")], ids=str)
def replies(request):
    """Eleven warm replies, far enough apart that secrets and personas are read again, across two summaries."""
    with World(*request.param) as world:
        user, replies = world.person("/cast gonroku", "/research on", memories=30), []
        for _ in range(12):
            world.clock.advance(timedelta(minutes=3))
            replies.append(world.say(user))
    return replies[1:]


@pytest.mark.parametrize(("join", "length"), [(lambda _: None, 1), (wait, 2), (lambda both: both[0].result(), 2)])
def test_a_chain_grows_only_by_what_is_waited_for(join, length):
    chains = Chains()

    def round_trip():
        with chains.watch(AwsCall("reply", "s3", "GetObject", {})):
            pass

    join([chains.submit(round_trip), chains.submit(round_trip)])
    round_trip()
    assert chains.length == length


def test_a_warm_reply_waits_for_four_round_trips_before_the_model_and_one_after(replies):
    assert {(reply.before_the_model, reply.before_the_send) for reply in replies} == {(4, 1)}


@pytest.mark.parametrize("cast", ["echo", "gonroku nimbo lenora"])
def test_the_chain_is_no_longer_when_another_container_wrote_last(cast):
    with World() as world:
        user = world.person(f"/cast {cast}", "こんにちは", memories=30)
        store.add(
            world.stack.app,
            [Memory(id="elsewhere", scope=user.scope, person="", time=world.clock.now(), text="雪が降った")],
        )
        reply = world.say(user, "母と電話した")
    assert (reply.before_the_model, reply.before_the_send) == (4, 1)


def test_the_chain_is_no_longer_for_talk_that_only_looks_like_a_call_and_a_request():
    with World() as world:
        user = world.person("/cast gonroku", "こんにちは", memories=30)
        world.clock.advance(timedelta(minutes=2))
        reply = world.say(user, "駅まで散歩して、そばを食べた。まだ連絡していない。")
    assert (reply.before_the_model, reply.before_the_send) == (4, 1)


def test_a_companions_prompt_mostly_repeats_the_last_one_up_to_a_cache_mark(replies):
    prompts = [reply.prompts[0] for reply in replies]
    marked = [marked for _, marked in map(shares, prompts, prompts[1:])]
    assert statistics.mean(marked) >= 0.7
    assert min(marked) > 0.3, "a new summary must leave the persona cached"


def test_a_plain_reply_makes_at_most_22_requests():
    replies, _ = requests_of(memories=30, people=1)
    assert replies.total() <= 22 * TURNS


def test_more_memories_and_people_add_no_request_and_nothing_scans():
    replies, jobs = requests_of(memories=30, people=2, turns=3)
    assert requests_of(memories=600, people=60, turns=3) == (replies, jobs)
    assert jobs["dynamodb", "Query"]
    assert not (replies + jobs)["dynamodb", "Scan"]


@pytest.mark.parametrize(("channel", "other"), [("discord", "linebot"), ("line", "kodama.channels.discord.channel")])
def test_a_reply_never_loads_the_other_channels_client(channel, other):
    loaded = subprocess.check_output([sys.executable, "-c", ONE_REPLY, channel], cwd=ROOT, text=True).split()
    assert f"kodama.channels.{channel}.channel" in loaded
    assert other not in loaded


@pytest.mark.parametrize("character", ["echo", "gonroku"])
def test_a_plain_reply_imports_no_feature(character):
    loaded = subprocess.check_output([sys.executable, "-c", PLAIN_REPLY, character], cwd=ROOT, text=True).split()
    assert "kodama.chat.speaking" in loaded
    assert [
        name for name in loaded if name.startswith(("kodama.features", "kodama.pages", "kodama.when.grammar"))
    ] == []


def test_nothing_outgrows_its_budget_however_much_is_written():
    [(_, sizes)] = largest_sizes(16, every=16, preview_every=16)
    assert sizes.keys() >= {"turns", "summary", "portrait", "memories", "largest item, bytes"}
    assert not over_budget(sizes)


def test_requests_are_counted_in_the_units_that_dynamodb_bills():
    with World() as world:
        tally, table = Tally(world), world.stack.app_of("reply").table
        table.put(Key("a", "b"), Record(text="x" * 4500))
        table.get_many([Key("a", "b"), Key("a", "missing")], Record)
        table.delete(Key("a", "b"))
    assert (tally.used["write units"], tally.used["read units"]) == (10, 3)


def test_an_idle_month_costs_under_fifty_cents():
    with World() as world:
        tally = Tally(world)
        world.stack.advance(timedelta(days=1))
        month = prices.standing(world.stack.template)
    month.update({unit: 30 * amount for unit, amount in tally.used.items()})
    assert month["invocations"] == 30 * 49
    assert prices.aws_bill(month, allowances=False).total() < 0.50


@pytest.mark.parametrize("channel", ["line", "discord"])
def test_the_chain_is_no_longer_in_a_room_where_a_friend_is_named(channel):
    with World(channel, "en") as world:
        priya, ken, room = world.person(name="Priya"), world.person(name="Ken"), world.platform.room(admitted=False)
        world.say(ken, "/admit server" if channel == "discord" else "/admit", room)
        world.say(priya, "I'm allergic to peanuts.", room)
        world.say(ken, "Good evening", room)  # It loads the room's index.
        reply = world.say(ken, "What shall I bring for Priya?", room)
    assert "in their words" in reply.prompts[0].text
    assert (reply.before_the_model, reply.before_the_send) == (4, 1)
