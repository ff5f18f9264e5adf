"""A warm reply on real threads, with no delay and with 20 ms added to each AWS call. The model answers at once."""

import statistics
import sys
import time
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))

from tests.rig.caching import shares
from tests.rig.world import World

DELAY = 0.02
TURNS = 40


@contextmanager
def far_away(call):
    time.sleep(DELAY * bool(call.function))
    yield


def conversation(world, user, *, delaying=False):
    for turn in range(TURNS):
        world.clock.advance(timedelta(minutes=2))
        slowed = [far_away] * (delaying and turn % 2)
        world.stack.watchers += slowed
        yield world.say(user)
        world.stack.watchers[:] = [watcher for watcher in world.stack.watchers if watcher not in slowed]


def show_times(channel, language):
    with World(channel, language, stopwatch=time.perf_counter) as world:
        user = world.person("/cast gonroku", "/research on", memories=1000)
        replies = list(conversation(world, user, delaying=True))
    for stretch in ("before_the_model", "before_the_send"):
        near, far = (statistics.median(getattr(reply, stretch) for reply in replies[n::2]) for n in (0, 1))
        print(f"  {stretch:18}{near * 1000:4.0f} ms, {far * 1000:4.0f} ms delayed: {(far - near) / DELAY:.1f} delays")


def show_counts(channel, language):
    with World(channel, language) as world:
        replies = list(conversation(world, world.person("/cast gonroku", "/research on", memories=1000)))
    warm, prompts = replies[1:], [reply.prompts[0] for reply in replies]
    chains = max(reply.before_the_model for reply in warm), max(reply.before_the_send for reply in warm)
    print(f"  longest chains {chains}, median requests {statistics.median(r.requests.total() for r in warm)}")
    for name, each in zip(("same prefix", "marked"), zip(*map(shares, prompts, prompts[1:]), strict=True), strict=True):
        print(
            f"  {name:12} median {statistics.median(each):.0%}, mean {statistics.mean(each):.0%}, least {min(each):.0%}"
        )


def main():
    for channel, language in (("line", "ja"), ("discord", "en")):
        print(channel, language)
        show_counts(channel, language)
        show_times(channel, language)


if __name__ == "__main__":
    main()
