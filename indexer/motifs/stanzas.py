"""Stanzas: the phrases that answer each other across them, and where each begins and ends."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from indexer.motifs.kernels import Indices
from indexer.motifs.repeats import Repeats

PARALLEL_FIRE = 12  # the least mean fire of a repeat within the phrase
PARALLEL_SLACK = 0.6  # of the phrase's length, by which its two ends together may miss
NO_PARALLELS = np.zeros((0, 2), np.int64)

STANZA_AGREEMENT = 0.7  # the share of letters that must return one stanza later
LONGEST_STANZA = 24
PERIOD_TOLERANCE = 0.15  # A shorter stanza is preferred if it agrees nearly as well.


def find_parallels(spans: Indices, stanzas: Repeats, first_frame: int) -> Indices:
    """The pairs of spans of which a stanza's repeat takes the earlier onto the later, audibly."""
    if len(stanzas.spans) == 0 or len(spans) == 0:
        return NO_PARALLELS
    starts, stops = (spans - first_frame).T
    image_starts, image_stops = stanzas.partners(starts), stanzas.partners(stops)
    other = (np.searchsorted(starts, (image_starts + image_stops) // 2) - 1).clip(0)
    slack = np.abs(image_starts - starts[other]) + np.abs(image_stops - stops[other])
    fire_so_far = np.cumsum(stanzas.fires, axis=1)
    first, last = np.searchsorted(stanzas.centres[:-1], [starts, stops])
    fires = fire_so_far[:, last] - fire_so_far[:, first] >= PARALLEL_FIRE * np.maximum(
        last - first, 1
    )
    parallel = fires & (slack < PARALLEL_SLACK * (stops - starts))
    parallel &= other > np.arange(len(spans)) + 1  # Neighbours are alike in any falling sequence.
    return spans[np.array([parallel.nonzero()[1], other[parallel]]).T, 0]


def find_stanzas(labels: Sequence[str]) -> list[tuple[int, int]]:
    """The first motif and the stop of each stanza; none unless the whole row of labels recurs."""
    returns = {
        period: [one == other for one, other in zip(labels, labels[period:], strict=False)]
        for period in range(1, min(len(labels) // 2, LONGEST_STANZA) + 1)
    }
    shares = {period: sum(each) / len(each) for period, each in returns.items()}
    least = max(STANZA_AGREEMENT, max(shares.values(), default=0) - PERIOD_TOLERANCE)
    period = next((period for period, share in shares.items() if share >= least), None)
    if period is None:
        return []
    stanzas, first = [], returns[period].index(True)
    opening, counts = labels[first], Counter(labels)
    while first < len(labels):
        due = first + period  # A phrase too many or too few must not shift all that follows.
        nearby = (at for at in (due, due - 1, due + 1) if first < at <= len(labels))
        stops = (at for at in nearby if at == len(labels) or labels[at] == opening)
        stop = next(stops, min(due, len(labels)))
        if sum(counts[label] > 1 for label in labels[first:stop]) > period / 2:  # Else a coda.
            stanzas.append((first, stop))
        first = stop
    return stanzas
