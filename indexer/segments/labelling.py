"""From what each frame may hold to labelled stretches of time, and to an item's texture."""

from dataclasses import dataclass
from itertools import accumulate
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from indexer.arrays import runs, sigmoid
from indexer.features.values import Frames
from indexer.segments.extractors import FRAME_S
from indexer.segments.hearing import CLASSES, POLYPHONY, STEPS_PER_NAT
from indexer.segments.stretches import LABELS, Stretch

Curve: TypeAlias = NDArray[np.floating]  # one value for each frame
Flags: TypeAlias = NDArray[np.bool_]

VOCAL, INSTRUMENTAL, SPEECH, SILENCE = range(len(LABELS))
# Chosen on the recordings of the benchmarks. Evidence and costs are in nats.
PROBABILITY_FLOOR = 0.02  # No frame is surer than this allows.
SOUND_BIAS, SOUND_COST = 1.0, 5.0
SPEECH_BIAS, SPEECH_COST, SPEECH_COST_IN_PAUSE = -0.5, 100.0, 20.0
VOICE_BIAS, ACCOMPANIED_VOICE_COST, LONE_VOICE_COST = -0.6, 1.0, 40.0
BREATH_S = 2.0  # A shorter pause belongs to the part that it interrupts.
SHORTEST_SILENCE_S = 0.5
POLYPHONY_BIAS = -0.7  # A hall's echo can pass for a second part; a real one is seldom in doubt.
TEXTURE_REACH_S = 4.0
LEAST_MUSIC_S = 2.25  # With less, neither texture nor the singers are judged.


@dataclass(frozen=True, eq=False)
class Posteriors:
    singing: Curve
    speech: Curve
    instrument: Curve
    several: Curve  # parts
    group: Curve  # of singers

    @classmethod
    def of(cls, hearing: Frames) -> "Posteriors":
        # Frames are kept while their file is out of reach, and older ones do not count singers.
        log_odds = np.zeros((len(CLASSES), len(hearing.values)))
        log_odds[: hearing.values.shape[1]] = hearing.values.T / STEPS_PER_NAT
        log_odds[POLYPHONY] += POLYPHONY_BIAS
        return cls(*sigmoid(log_odds))

    @property
    def music(self) -> Curve:
        return self.singing + (1 - self.singing) * self.instrument


def viterbi(evidence: Curve, cost: Curve | float) -> Flags:
    """The likeliest yes or no for each frame, when each change after a frame has this cost.

    With two states, Viterbi's algorithm need only carry the lead of yes over no:
        lead[t] = clip(lead[t-1], -cost[t-1], cost[t-1]) + evidence[t]
    """
    costs = np.broadcast_to(cost, evidence.shape)
    steps = zip(evidence.tolist(), np.roll(costs, 1).tolist(), strict=True)
    leads = np.array(
        list(accumulate(steps, lambda lead, x: min(max(lead, -x[1]), x[1]) + x[0], initial=0.0))
    )[1:]
    last = len(leads) - 1
    settled = np.where(np.abs(leads) > costs, np.arange(len(leads)), last)
    return leads[np.minimum.accumulate(settled[::-1])[::-1]] > 0


def _log_ratio(yes: Curve, no: Curve, bias: float) -> Curve:
    """Nothing is learnt from a frame in which neither is heard, such as a breath."""
    return np.log((yes + PROBABILITY_FLOOR) / (no + PROBABILITY_FLOOR)) + bias * np.maximum(yes, no)


def _several_nearby(posteriors: Posteriors) -> Curve:
    reach = round(TEXTURE_REACH_S / FRAME_S)
    several, music = (
        np.convolve(each, np.ones(2 * reach + 1))[reach:-reach]
        for each in (posteriors.several * posteriors.music, posteriors.music)
    )
    return several / music


def label_frames(posteriors: Posteriors) -> NDArray[np.intp]:
    """The place in `LABELS` of each frame, with every pause as silence."""
    music = posteriors.music
    anything = np.minimum(music + posteriors.speech, 1)
    sound = viterbi(_log_ratio(anything, 1 - anything, SOUND_BIAS), SOUND_COST)
    spoken = _log_ratio(posteriors.speech, music, SPEECH_BIAS)
    # A singer who mumbles a line is still singing: talk is set off by pauses, or is long.
    speech = viterbi(spoken, np.where(sound, SPEECH_COST, SPEECH_COST_IN_PAUSE))
    # A singer and a band take turns quickly; a lone performer seldom becomes another.
    alone = (1 - _several_nearby(posteriors)) ** 2
    voice = viterbi(
        _log_ratio(posteriors.singing, music - posteriors.singing, VOICE_BIAS),
        ACCOMPANIED_VOICE_COST + alone * (LONE_VOICE_COST - ACCOMPANIED_VOICE_COST),
    )
    return np.select([~sound, speech, voice], [SILENCE, SPEECH, VOCAL], INSTRUMENTAL)


def _without_breaths(labels: NDArray[np.intp]) -> NDArray[np.intp]:
    joined = labels.copy()
    for first, last in runs(labels):
        beside = [labels[each] for each in (first - 1, last) if 0 <= each < len(labels)]
        if labels[first] == SILENCE and beside:
            interrupts = len(beside) == 2 and beside[0] == beside[1]
            if (last - first) * FRAME_S < (BREATH_S if interrupts else SHORTEST_SILENCE_S):
                joined[first:last] = beside[0]
    return joined


def find_segments(hearing: Frames) -> list[Stretch]:
    """Segments that cover the frames without gaps, in the recording's seconds.

    The task is that of Neocleous, Petkov and Schizas, "Automated segmentation of folk songs using
    artificial neural networks". hearing: (frames of 64 ms, CLASSES), as `hearing.hearing` gives.
    """
    if not len(hearing.values):
        return []
    labels = _without_breaths(label_frames(Posteriors.of(hearing)))
    times_s = (hearing.start_s + FRAME_S * np.arange(len(labels) + 1)).round(3).tolist()
    return [Stretch(times_s[a], times_s[b], LABELS[labels[a]]) for a, b in runs(labels)]


def _heard_in(hearing: Frames, stretches: list[Stretch]) -> Posteriors | None:
    """None if they are too short to judge."""
    rows = [hearing.between(each.start_s, each.end_s).values for each in stretches]
    if sum(map(len, rows)) * FRAME_S < LEAST_MUSIC_S:
        return None
    return Posteriors.of(Frames(np.concatenate(rows), FRAME_S))


def polyphony(hearing: Frames, music: list[Stretch]) -> float | None:
    """The mean chance that several parts sound in these stretches."""
    heard = _heard_in(hearing, music)
    return float(np.average(heard.several, weights=heard.music)) if heard else None


def group_singing(hearing: Frames, sung: list[Stretch]) -> float | None:
    """The mean chance that several people sing at once in these stretches."""
    heard = _heard_in(hearing, sung)
    return float(np.average(heard.group, weights=heard.singing)) if heard else None
