"""The shape of a banter: who speaks, after how long, who steps away, and where it ends."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from random import Random

LINES = 12
# With the notice above them, these fill the five messages of a LINE reply.
LINES_IN_ONE_REPLY = 4
_PAUSE_SECONDS = (3, 14)
_AWAY_SECONDS = (45, 120)


class Cue(StrEnum):
    """Each has a prompt, `banter_CUE`."""

    OPEN = "open"
    ANSWER = "answer"
    AWAY = "away"
    BACK = "back"
    CLOSE = "close"


@dataclass(frozen=True)
class Beat:
    speaker: str
    cue: Cue
    pause: int
    """Seconds before it."""


def beats_of(seed: str, players: Sequence[str], lines: int = LINES) -> list[Beat]:
    """The same for the same seed, so that nothing but a line's number has to be passed on."""
    random = Random(seed)
    cues = {0: Cue.OPEN, lines - 1: Cue.CLOSE}
    if lines > LINES_IN_ONE_REPLY:
        away = lines // 2 - random.randint(0, 1)
        cues |= {away: Cue.AWAY, away + 1: Cue.BACK}
    openers = random.sample(players, len(players))
    beats: list[Beat] = []
    for number in range(lines):
        cue = cues.get(number, Cue.ANSWER)
        if cue is Cue.BACK:
            beats.append(Beat(beats[-1].speaker, cue, random.randint(*_AWAY_SECONDS)))
            continue
        speaker = openers.pop() if openers else random.choice([one for one in players if one != beats[-1].speaker])
        beats.append(Beat(speaker, cue, round(random.triangular(*_PAUSE_SECONDS, mode=_PAUSE_SECONDS[0]))))
    return beats
