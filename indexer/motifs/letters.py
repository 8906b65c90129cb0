"""Lettering the spans of a melody by their similarity."""

from string import ascii_uppercase

import numpy as np
from numpy.typing import NDArray

from indexer.motifs.cosfire import compare_spans
from indexer.motifs.kernels import Indices

MEMORY_SPANS = 64  # A span is compared with this many before it, so that time stays linear.
LENGTH_RATIO = 1.6  # Spans that differ more in length are not repetitions.
CONTEXT_SHARE = 0.15  # for two like pairs before, or after: stanzas repeat lines in order
LEAST_SCORE, CHANCE_SCORE_FRAMES = 0.28, 4.5  # Short spans are more often alike by chance.
SHARE_OF_BEST, SHARE_OF_OWN_BEST = 0.72, 0.72  # An exact performer is held to more.
PARALLEL_BONUS = 0.45


def group_spans(
    cents: NDArray[np.int16], voiced: NDArray[np.float32], spans: Indices, parallels: Indices
) -> list[int]:
    """A number for each span, in order of first appearance; repetitions share theirs.

    parallels: (parallels, 2), of first frames: the spans that a long repeat takes onto each other.
    """
    groups: list[int] = []
    count = 0
    for row in _margins(cents, voiced, spans, parallels).tolist():
        margins: dict[int, list[float]] = {}
        for group, margin in zip(reversed(groups), row, strict=False):
            margins.setdefault(group, []).append(margin)
        similarity = {group: max(each) + sum(each) / len(each) for group, each in margins.items()}
        best = max(similarity, key=similarity.__getitem__, default=None)
        if best is None or similarity[best] < 0:
            best, count = count, count + 1
        groups.append(best)
    return groups


def _margins(
    cents: NDArray[np.int16], voiced: NDArray[np.float32], spans: Indices, parallels: Indices
) -> NDArray[np.float64]:
    """How far each span's score with the last, the last but one... passes that of a repetition."""
    lengths = spans[:, 1] - spans[:, 0]
    earlier = np.arange(len(spans))[:, None] - np.arange(1, min(MEMORY_SPANS, len(spans)) + 1)
    compared = (earlier >= 0) & (
        np.abs(np.log(lengths[:, None] / lengths[earlier])) < np.log(LENGTH_RATIO)
    )
    pairs = np.array([earlier[compared], compared.nonzero()[0]]).T
    padded = np.zeros((len(spans) + 4, earlier.shape[1]))
    scores = padded[2:-2]
    scores[compared] = compare_spans(cents, voiced, spans, pairs)
    runs = np.minimum(padded[1:], padded[:-1])
    context = (runs[:-3] + runs[3:]) * compared

    own_best = scores.max(axis=1)
    np.maximum.at(own_best, earlier, scores)
    beyond_chance = LEAST_SCORE + np.sqrt(CHANCE_SCORE_FRAMES / lengths)
    least = np.maximum(beyond_chance, SHARE_OF_BEST * own_best.max() ** 2)[:, None]
    mutual = SHARE_OF_OWN_BEST * np.sqrt(own_best[:, None] * own_best[earlier])
    margins = scores + CONTEXT_SHARE * context - np.maximum(least, mutual)

    first, second = np.searchsorted(spans[:, 0], parallels).T
    recent = second - first <= earlier.shape[1]
    margins[second[recent], (second - first)[recent] - 1] += PARALLEL_BONUS
    return margins


def letter(number: int) -> str:
    """A to Z, then AA, AB and so on."""
    quotient, rest = divmod(number, len(ascii_uppercase))
    return (letter(quotient - 1) if quotient else "") + ascii_uppercase[rest]
