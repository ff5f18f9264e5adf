"""The two ways to run: a story in a storm, and a scene with one fault."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from random import Random

from .checking import Check, Verdict
from .stories import RACES, SCENES, let_it_settle, tell_a_story
from .weather import Call, Fault, OneFault, Overtaking, Storm, Weather
from .world import World, new_world


@dataclass(frozen=True)
class Run:
    name: str
    verdict: Verdict
    calls: list[Call]
    injected: Counter[tuple[str, Fault]]
    lines: list[str]


def run_seed(seed: int) -> Run:
    random = Random(seed)
    budget = random.choice(("", "", "", "", "KODAMA_STACK_DAILY_TOKENS", "KODAMA_PERSON_DAILY_TOKENS"))
    settings = {budget: str(random.choice((6000, 10_000)))} if budget else {}
    with new_world(seed, Storm(Random(f"weather {seed}")), settings, random.choice((0.05, 0.15, 0.4))) as world:
        tell_a_story(world, random)
        return _ending(f"seed {seed}", world)


def run_scene(scene: str, weather: Weather, name: str = "", settings: Mapping[str, str] | None = None) -> Run:
    with new_world(0, weather, settings or {}) as world:
        (SCENES | RACES)[scene](world)
        return _ending(name or scene, world)


def at_every_call(scene: str) -> Iterator[Run]:
    """A read has no effect for a timeout or a death to follow, so it only fails or is throttled."""
    for position, call in enumerate(run_scene(scene, Weather()).calls):
        if scene in RACES:
            weather, faults = Overtaking, (None, Fault.DEATH) if call.writes else (None,)
        else:
            weather, faults = OneFault, tuple(Fault) if call.writes else (Fault.ERROR, Fault.THROTTLE)
        for fault in faults:
            yield run_scene(scene, weather(position, fault), f"{scene}, {fault or 'only'} at {position} {call.name}")


def _ending(name: str, world: World) -> Run:
    let_it_settle(world)
    return Run(name, Check(world).run(), world.weather.calls, world.weather.injected, world.trace.lines)
