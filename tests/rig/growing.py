"""The same conversation in a small stack and in a large one."""

from collections import Counter
from contextlib import contextmanager
from datetime import timedelta

from .world import UNLIMITED, World

# Two summaries fall within them.
TURNS = 10


def requests_of(*, memories, people, turns=TURNS):
    """The AWS requests of one person's warm replies, and then of the hourly jobs over the next two hours."""
    # With no budget to wait for, the past has been read in the background before the counting starts.
    with World(**UNLIMITED) as world:
        for number in range(people - 1):
            world.person(name=f"Member {number}")
        user = world.person("/cast gonroku", "Hello", memories=memories)
        # Past the daily job, which reads every person's record to find the owners.
        world.stack.advance(timedelta(hours=4))
        replies = Counter()
        for turn in range(turns):
            world.clock.advance(timedelta(minutes=1))
            # Saying something again would add writes, and is likelier among more memories.
            replies += world.say(
                user, f"母と電話した。{turn}回目の話題は{'春夏秋冬海山川空星雪'[turn % 10] * 9}だった"
            ).requests
        jobs = Counter()

        @contextmanager
        def count(call):
            jobs[call.service, call.operation] += 1
            yield

        world.stack.watchers.append(count)
        world.stack.advance(timedelta(hours=2))
        world.check()
        return replies, jobs
