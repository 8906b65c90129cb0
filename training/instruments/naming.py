"""Fit the bars for naming an instrument, on sources and instruments that are new to a network."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from types import EllipsisType

import numpy as np
from numpy.typing import NDArray

from indexer.instruments.names import INSTRUMENTS, VOICE
from indexer.instruments.naming import (
    FAMILY,
    FAMILY_NAMES,
    LENGTHS,
    NAMING_QUANTILE,
    NOTE,
    Bars,
    Guess,
)
from indexer.instruments.network import Networks
from indexer.instruments.presence import presence
from training.bars import Weights, lowest_bar, mixed
from training.instruments.calibration import EXCERPT_ROWS, votes_of
from training.instruments.corpus import Clip
from training.instruments.players import ONE_SOURCE_ONLY
from training.instruments.strangers import TRUE_FAMILIES

FULL_COUNT = 30  # Instruments weigh alike within a kind of sound, unless they have fewer trials.
LARGE_COUNT = 1000  # A kind of sound with so many trials must pass on its own.
LEAST_BAR = 0.5
MARGIN, DOUBT = 0.03, 2e-4  # a wide margin, since an instrument has only a few sources

Among = NDArray[np.bool_] | EllipsisType


@dataclass(frozen=True, eq=False)
class Trial:
    fit: int
    kind: str  # of sound
    names: frozenset[str]  # of what plays
    taught: frozenset[str]  # those of them that the network knows
    guess: Guess

    @property
    def families(self) -> set[str | None]:
        return {TRUE_FAMILIES.get(name) for name in self.names}


def trials(
    fit: int, networks: Networks, left_out: set[str], clips: Iterable[tuple[str, Clip]]
) -> Iterator[Trial]:
    known = set(INSTRUMENTS) - left_out - set(ONE_SOURCE_ONLY)
    for kind, clip in clips:
        if clip.new_to >> fit & 1 or (clip.names <= left_out and clip.hidden_from):
            votes = votes_of(networks, clip)
            heard = {kind: votes}
            if clip.staged:
                heard[f"{kind}, 3 s"] = votes.only(votes.row < EXCERPT_ROWS)
            for name, each in heard.items():
                guess = Guess.of(presence(networks, each, NAMING_QUANTILE), each)
                yield Trial(fit, name, clip.names, clip.names & known, guess)


def weights_of(tried: Sequence[Trial]) -> Weights:
    """They sum to 1 for each kind of sound, with a fifth for what holds no taught instrument."""
    groups = [(x.kind, not x.taught, len(x.names) > 1 or x.names) for x in tried]
    counts, kinds = Counter(groups), np.array([each.kind for each in tried])
    weights = np.array([1 / max(counts[group], FULL_COUNT) for group in groups])
    outside = np.array([not each.taught for each in tried])
    for kind in set(kinds):
        weights[kinds == kind] = mixed(outside[kinds == kind], weights[kinds == kind])
    return weights


def fit_bars(tried: Sequence[Trial]) -> Bars:
    weights, bars = weights_of(tried), {}
    for length in LENGTHS:
        own = [number for number, each in enumerate(tried) if each.guess.length == length]
        bars[length] = _bars(length, [tried[number] for number in own], weights[own])
    return bars


def _bars(length: str, tried: Sequence[Trial], weights: Weights) -> dict[str, float]:
    kinds = np.array([each.kind for each in tried])
    large = [kinds == kind for kind, count in Counter(kinds).items() if count >= LARGE_COUNT]

    def bar(scores: NDArray[np.floating], right: NDArray[np.bool_], among: Among = ...) -> float:
        each = (weights[among] / weights[among].sum()).repeat(scores[0].size)
        scores, right = scores[among].ravel(), right[among].ravel()
        return max(lowest_bar(scores, right, each, margin=MARGIN, doubt=DOUBT), LEAST_BAR)

    def strictest(scores: NDArray[np.floating], right: NDArray[np.bool_]) -> float:
        return max(bar(scores, right, among) for among in (..., *large))

    scores = np.array([each.guess.probabilities for each in tried])
    right = np.array([[name in each.taught for name in INSTRUMENTS] for each in tried])
    own = dict(zip(INSTRUMENTS, map(bar, scores.T, right.T), strict=True))
    # Few sources stand behind an instrument's own bar, so it can only raise the common one.
    common = strictest(scores, right)
    bars = {name: own[name] if name == VOICE else max(own[name], common) for name in own}
    if length == NOTE:  # From one note, some sources are misnamed half the time under any bar.
        bars = {}
    scores = np.array([each.guess.family_scores({length: bars}) for each in tried])
    right = np.array([[name in each.families for name in FAMILY_NAMES] for each in tried])
    bars[FAMILY] = strictest(scores, right)
    return {name: least for name, least in bars.items() if np.isfinite(least)}
