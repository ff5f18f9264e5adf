"""What it takes to forget a recent message, behind a short history and behind a long one."""

from collections import Counter
from datetime import timedelta

from kodama.aws.keys import Shelf
from kodama.conversation.receipts import DONE
from kodama.conversation.turns import recent_turns, turn_key
from kodama.memory import index_upkeep, store
from kodama.provenance import EVER, origin_key, origins_since

from .counting import Tally
from .lasting import SETTINGS
from .world import World

REAL_TURNS = 10
_APART = timedelta(minutes=2)


def cost_of_an_unsend(turns, *, just_sent=False):
    """What AWS would bill for it, and the bytes of index written.

    Unless it was just sent, three turns and a summary have come from the message.
    """
    turns_after = 0 if just_sent else 3
    with World(**SETTINGS) as world:
        app, user = world.stack.app, world.person("/cast gonroku")
        for turn in range(REAL_TURNS):
            world.clock.advance(_APART)
            world.say(user, f"母と電話した。{turn}回目の話題は{'春夏秋冬海山川空星雪'[turn] * 9}だった")
            if turn == 0:
                _lengthen(world, user, turns - REAL_TURNS)
        if just_sent:
            world.say(user, "ごめん、送り先を間違えた。来週の検査のことは内緒にしてね")
        secret = recent_turns(app, user.scope, user.place.conversation)[-1 - turns_after].memories[0]
        unsend = world.standin.event(
            "unsend", user.id, unsend={"messageId": store.get(app, user.scope, secret).source_id}
        )
        world.platform.post(world.standin.signed(unsend))
        indexes = {entry.etag for entry in app.bucket.listing("indexes/")}
        tally = Tally(world)
        world.stack.drain(jobs=False)
        world.check()
        left = recent_turns(app, user.scope, user.place.conversation, limit=turns_after + 1)
        if (
            store.get(app, user.scope, secret)
            or [bool(turn.removed) for turn in left] != [False] + [True] * turns_after
        ):
            raise RuntimeError("the message was not forgotten, or more went with it")
        cost = Counter({name: tally.used[name] for name in ("AWS calls", "read units", "write units")})
        return cost, sum(entry.size for entry in app.bucket.listing("indexes/") if entry.etag not in indexes)


def _lengthen(world, user, turns):
    """Put earlier turns before the first real one, each with its memory, origin and finished receipt."""
    app, scope = world.stack.app, user.scope
    first = recent_turns(app, scope, user.place.conversation)[0]
    memory, origin = store.get(app, scope, first.memories[0]), next(iter(origins_since(app, scope, EVER).values()))
    memories, records = [], []
    for number in range(1, turns + 1):
        time, name = first.time - number * _APART, f"m{number}"
        memories.append(memory.but(id=name, time=time, text=world.writer.text(2)))
        earlier = origin.but(id=f"~{name}", time=time, sources=(name, f"~m{number + 1}"))
        replies = tuple(reply.but(sources=(earlier.id,)) for reply in first.replies)
        turn = first.but(stamp=int(time.timestamp() * 1e6), time=time, event=name, memories=(name,), replies=replies)
        records += [
            (turn_key(scope, turn.conversation, turn.stamp), turn),
            (origin_key(scope, earlier), earlier),
            (Shelf.HANDLED.key(scope, name), DONE),
        ]
    app.table.put_many(records)
    store.add(app, memories)
    index_upkeep.refresh(app, scope)
