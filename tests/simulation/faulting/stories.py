"""What people do: short scenes, to be failed at every call in turn, and stories drawn from a seed."""

from collections.abc import Callable
from random import Random

from .world import Chat, World

_CASTS = [("echo",), ("echo",), ("lenora",), ("lenora",), ("echo", "nimbo")]
_ACTS = {
    "say": 30,
    "note": 4,
    "aside": 3,
    "event": 8,
    "command": 3,
    "remind": 6,
    "daily": 2,
    "asked": 4,
    "forget": 5,
    "unsend": 5,
    "remove": 4,
    "summarise": 8,
    "research": 4,
    "again": 6,
}


def tell_a_story(world: World, random: Random) -> None:
    for _ in range(random.choice((1, 2, 2))):
        world.open(random.choice(("line", "discord")), *random.choice(_CASTS), room=random.random() < 0.3)
    world.weather.calm = False
    world.say(world.chats[0])
    for act in random.choices(list(_ACTS), list(_ACTS.values()), k=random.randint(4, 7)):
        pace = random.random()
        if pace < 0.25:
            world.running.run(random.randint(1, 12))
        elif pace < 0.8:
            world.wait(random.choice((0, 5, 25, 25, 70, 330)))
        _act(world, act, random.choice(world.chats), random)


def _act(world: World, act: str, chat: Chat, random: Random) -> None:
    said = random.choice([sent for sent in world.sent if sent.kind in ("say", "note", "aside", "event")])
    if act == "again":
        sent = random.choice(world.sent)
        world.wait(random.choice((0, 310)))
        if sent.chat.place.channel == "line":
            sent.signed = sent.chat.standin.redelivered(sent.signed)
        world.trace.note(f"sends {sent.event.number} again")
        world.deliver(sent)
    elif act == "unsend" and said.chat.place.channel == "line":
        world.unsend(said)
    elif act in ("forget", "unsend", "remove"):
        if random.random() < 0.5:
            world.summarise(said.chat)
        (world.remove if act == "remove" else world.forget)(said)
    elif act == "research" and chat.place.private and chat.cast != ("echo",):
        for _ in range(2):  # One tick to want something, and one to search.
            world.running.run()
            world.research(chat)
    elif act in ("summarise", "research"):
        world.summarise(chat, random.choice(("summaries", "summaries", "hourly")))
    else:
        possible = {"note": chat.place.private, "aside": chat.room and chat.place.channel == "line"}.get(act, True)
        world.say(chat, act if possible else "say", random.randrange(2))


def _scene(channel: str, cast: str, *acts: str, room: bool = False, rival: str = "") -> Callable[[World], None]:
    """Only the last act meets a fault, or its rival; those before it set the stage."""

    def play(world: World) -> None:
        def do(act: str) -> None:
            if act in ("forget", "unsend", "remove"):
                getattr(world, act)(world.sent[0])
            elif act in ("summarise", "research", "upload", "confirm", "take_out", "sign_in"):
                getattr(world, act)(chat)
            elif act == "large upload":
                world.upload(chat, nested=True)
            elif act in ("photos", "photos, one lost"):
                world.send_photos(chat, 2, lost=act != "photos")
            elif act == "burst":
                for _ in range(2):
                    world.say(chat)
            else:
                world.say(chat, act)

        chat = world.open(channel, *cast.split(), room=room)
        world.weather.rival = lambda: do(rival)
        for position, act in enumerate(acts, 1):
            world.weather.calm = position < len(acts)
            do(act)
            world.wait(200 if act == "remind" else 25)

    return play


SCENES = {
    "a reply on LINE": _scene("line", "echo", "say"),
    "two characters in a Discord channel": _scene("discord", "lenora nimbo", "say", room=True),
    "a burst on LINE": _scene("line", "lenora", "burst"),
    "two photos, kept": _scene("line", "echo", "photos"),
    "a photo whose set is never completed": _scene("line", "echo", "photos, one lost"),
    "a kept photo, unsent": _scene("line", "echo", "photos", "unsend"),
    "a reminder on LINE": _scene("line", "echo", "remind"),
    "a reminder on Discord": _scene("discord", "echo", "remind"),
    "two requests that a model reads": _scene("line", "lenora", "asked"),
    "a summary": _scene("line", "lenora", "say", "summarise"),
    "an unsend": _scene("line", "lenora", "say", "summarise", "unsend"),
    "/forget on Discord": _scene("discord", "echo", "say", "forget"),
    "a follow-up, opened": _scene("line", "lenora", "event"),
    "a follow-up, unsent": _scene("line", "lenora", "event", "unsend"),
    "an export": _scene("line", "echo", "say", "export"),
    "a file, read at once": _scene("discord", "echo", "upload"),
    "a file, read in the background": _scene("line", "echo", "large upload"),
    "a file, unsent": _scene("line", "echo", "upload", "unsend"),
    "an import": _scene("line", "echo", "upload", "confirm"),
    "an import, undone": _scene("discord", "echo", "upload", "confirm", "take_out"),
    "a link to the pages, on LINE": _scene("line", "echo", "sign_in"),
    "a link to the pages, on Discord": _scene("discord", "echo", "sign_in"),
    "a search": _scene("line", "lenora", "say", "research", "research"),
}
RACES = {
    "a summary, overtaken by a forgetting": _scene("line", "lenora", "say", "summarise", rival="remove"),
    "a forgetting, overtaken by a summary": _scene("line", "lenora", "say", "say", "unsend", rival="summarise"),
    "a reply, overtaken by a forgetting": _scene("line", "lenora", "say", "summarise", "say", rival="remove"),
    "a follow-up, overtaken by a forgetting": _scene("line", "lenora", "event", "event", rival="remove"),
    "an export, overtaken by a forgetting": _scene("line", "echo", "say", "export", rival="remove"),
    "a file, overtaken by a forgetting": _scene("line", "echo", "large upload", rival="remove"),
    "a photo, overtaken by a forgetting": _scene("line", "echo", "photos", "photos", rival="remove"),
    "a want, overtaken by a forgetting": _scene("line", "lenora", "say", "research", rival="remove"),
    "a note, overtaken by a forgetting": _scene("line", "lenora", "say", "research", "research", rival="remove"),
}


def let_it_settle(world: World) -> None:
    """The faults end. Retries and the hourly job have their turn, and anyone with text held for them speaks again."""
    world.running.run()
    world.weather.calm = True
    world.stack.handlers["research"] = lambda *_: None
    world.stack.drain()
    world.wait(3600 - world.stack.clock.now().timestamp() % 3600 + 600)
    for chat in world.chats:
        if world.holds_text(chat):
            world.say(chat)
    world.stack.drain()
