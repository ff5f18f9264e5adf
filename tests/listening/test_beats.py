from itertools import pairwise

import pytest

from kodama.features.listening.beats import LINES, LINES_IN_ONE_REPLY, Cue, beats_of


@pytest.mark.parametrize("players", ["ab", "abc"])
def test_everyone_speaks_and_only_someone_coming_back_speaks_twice_running(players):
    for seed in map(str, range(100)):
        beats = beats_of(seed, players)
        assert len(beats) == LINES
        assert {beat.speaker for beat in beats[:3]} == set(players)
        assert [(a.cue, b.cue) for a, b in pairwise(beats) if a.speaker == b.speaker] == [(Cue.AWAY, Cue.BACK)]
        assert (beats[0].cue, beats[-1].cue) == (Cue.OPEN, Cue.CLOSE)


def test_pauses_are_uneven_and_the_break_is_the_longest():
    for seed in map(str, range(100)):
        beats = beats_of(seed, "ab")
        assert len({beat.pause for beat in beats}) > 3
        assert max(beats, key=lambda beat: beat.pause).cue is Cue.BACK


def test_nobody_steps_away_within_one_reply():
    cues = [beat.cue for beat in beats_of("seed", "ab", LINES_IN_ONE_REPLY)]
    assert cues == [Cue.OPEN, Cue.ANSWER, Cue.ANSWER, Cue.CLOSE]
