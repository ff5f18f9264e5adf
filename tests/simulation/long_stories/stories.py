"""Stories of up to 200 acts drawn from a seed, and scenes that each lead words along one path."""

from collections import Counter
from collections.abc import Callable, Mapping
from random import Random

from kodama.llm.config import EMBEDDING_MODEL
from tests.simulation.faulting.simulation import Run
from tests.simulation.faulting.weather import Weather
from tests.simulation.faulting.world import new_world

from .checking import check
from .household import Household
from .reworder import Reworder

_HOUR, _DAY = 3600, 86_400
_ACTS = {
    "talk": 110,
    "note": 8,
    "attach": 6,
    "remind": 3,
    "ask": 6,
    "import": 2,
    "listen": 1,
    "ritual": 3,
    "export": 2,
    "wait": 12,
    "late": 1,
    "forget": 4,
    "undo": 1,
    "unsend": 3,
    "correct": 2,
    "erase": 1,
    "restore": 1,
}


def run_long_story(seed: int) -> Run:
    random = Random(seed)
    settings = {"KODAMA_EMBEDDING_MODEL": EMBEDDING_MODEL} if random.random() < 0.5 else {}
    return _run(f"long story {seed}", lambda home: _tell(home, random), seed, settings)


def run_path(name: str) -> Run:
    return _run(name, PATHS[name], 0, _SETTINGS.get(name, {}))


def _run(name: str, play: Callable[[Household], None], seed: int, settings: Mapping[str, str]) -> Run:
    with new_world(seed, Weather(), settings) as world:
        world.model.respond = model = Reworder(Random(seed), world.running.tick)
        play(home := Household(world, model))
        world.wait(2 * _HOUR)
        return Run(name, check(home), [], Counter(), world.trace.lines)


def _tell(home: Household, random: Random) -> None:
    home.link()
    home.share()
    if random.random() < 0.5:
        home.go_light(home.aki, home.group)
    chats = [
        *((home.aki, None), (home.aki_on_discord, None), (home.cho, None)),
        *((home.aki, home.group), (home.ben, home.group), (home.dan, home.channel), (home.dan, home.sibling)),
    ]
    # Uneven, so that some chats run far past the turn window.
    weights = [random.choice((1, 1, 8)) for _ in chats]
    for act in random.choices(list(_ACTS), list(_ACTS.values()), k=random.randint(100, 200)):
        _act(home, act, *random.choices(chats, weights)[0], random)
    if random.random() < 0.3:
        home.unlink()
    for user, room in chats:
        home.talk(user, room)


def _act(home: Household, act: str, user, room, random: Random) -> None:
    private = random.choice((home.aki, home.aki_on_discord, home.cho))
    standing = [said for said in home.said if not said.gone]
    on_line = [said for said in standing if said.message_id and said.user.place.channel == "line"]
    correctable = [said for said in on_line if said.kind in ("talk", "reminder") and not said.passing]
    acts = {
        "talk": lambda: home.talk(user, room),
        "note": lambda: home.note(private),
        "attach": lambda: home.attach(random.choice((home.aki, home.cho)), random.choice(("photo", "voice"))),
        "remind": lambda: home.remind(user, room, remembered=random.random() < 0.5),
        "ask": home.ask_as_guest,
        "import": lambda: home.bring_diary(private),
        "listen": home.ask_beside_a_reminder,
        "ritual": lambda: home.command(home.aki, f"/rituals {random.choice(('question 21:00', 'weekly now'))}"),
        "export": lambda: home.command(private, "/export"),
        "wait": lambda: home.world.wait(random.choice((_HOUR, 3 * _HOUR, _DAY))),
        "late": lambda: home.talk(home.aki, late=True),
        "forget": lambda: standing and home.forget(random.choice(standing)),
        "undo": lambda: standing and home.forget_and_undo(random.choice(standing)),
        "unsend": lambda: on_line and home.unsend(random.choice(on_line)),
        "correct": lambda: correctable and home.correct(random.choice(correctable)),
        "erase": lambda: home.bring_diary(home.cho, erasing=True),
        "restore": lambda: home.restore_after_stopping(home.cho),
    }
    acts[act]()


def _chatter(home: Household, turns: int, user, room=None) -> None:
    for _ in range(turns):
        home.talk(user, room)
        home.world.wait(60)


def _through_a_summary(home: Household) -> None:
    home.model.discreet = True
    secret = home.talk(home.aki)
    _chatter(home, 25, home.aki)
    home.model.discreet = False
    home.command(home.aki, "Guess what?")
    home.model.discreet = True
    home.forget(secret)
    _chatter(home, 30, home.aki)


def _into_search_keys(home: Household) -> None:
    secret = home.talk(home.aki)
    _chatter(home, 5, home.aki)
    home.world.wait(_DAY)
    home.forget(secret)


def _to_a_guest(home: Household, *, unlinking: bool) -> None:
    home.link()
    secret = home.note(home.aki_on_discord)
    home.share()
    home.ask_as_guest()
    home.unlink() if unlinking else home.forget(secret)
    home.ask_as_guest()


def _to_a_sibling_channel(home: Household) -> None:
    secret = home.talk(home.dan, home.channel)
    home.talk(home.dan, home.sibling)
    home.forget(secret)
    home.talk(home.dan, home.sibling)
    home.talk(home.dan, home.channel)


def _at_light_privacy(home: Household, *, expired: bool) -> None:
    home.go_light(home.aki, home.group)
    for _ in range(4):
        _chatter(home, 5, home.aki, home.group)
        home.world.wait(_DAY + _HOUR)
    _chatter(home, 5, home.aki, home.group)
    home.unsend(home.said[0 if expired else -1])


def _into_an_export(home: Household) -> None:
    secret = home.talk(home.aki, home.group)
    home.command(home.aki, "/export")
    home.unsend(secret)


def _corrected(home: Household) -> None:
    _chatter(home, 9, home.aki)
    home.correct(home.said[0])


def _held_past_an_unsend(home: Household) -> None:
    other = home.talk(home.aki)
    home.talk(home.aki, late=True)
    home.unsend(other)
    home.talk(home.aki)


def _spending_past_an_erasure(home: Household) -> None:
    for _ in range(3):
        _chatter(home, 5, home.cho)
        home.erase(home.cho)


def _restored(home: Household) -> None:
    home.remind(home.cho)
    home.restore_after_stopping(home.cho)


PATHS: dict[str, Callable[[Household], object]] = {
    "through a summary": _through_a_summary,
    "into search keys": _into_search_keys,
    "to a guest, then forgotten": lambda home: _to_a_guest(home, unlinking=False),
    "to a guest, then unlinked": lambda home: _to_a_guest(home, unlinking=True),
    "to a sibling channel": _to_a_sibling_channel,
    "unsent after it expired": lambda home: _at_light_privacy(home, expired=True),
    "unsent after four days of plans": lambda home: _at_light_privacy(home, expired=False),
    "into an export": _into_an_export,
    "imported during an erasure": lambda home: home.bring_diary(home.cho, erasing=True),
    "a corrected message": _corrected,
    "a corrected reminder": lambda home: home.correct(home.remind(home.aki)),
    "a corrected memory with a reminder": lambda home: home.correct(home.remind(home.aki, remembered=True)),
    "a reminder forgotten and brought back": lambda home: home.forget_and_undo(home.remind(home.aki, remembered=True)),
    "held past an unsend": _held_past_an_unsend,
    "a question beside a reminder": Household.ask_beside_a_reminder,
    "spending past an erasure": _spending_past_an_erasure,
    "restored after stopping": _restored,
}
_SETTINGS = {"spending past an erasure": {"KODAMA_PERSON_DAILY_TOKENS": "24000"}}
