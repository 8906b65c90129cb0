"""Where one motif occurs in the archive."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from indexer.melody.contour import FRAME_S
from indexer.melody.index import MelodyIndex
from indexer.motifs.cosfire import filter_centres
from indexer.pitch.track import HOP_S
from query.motifs.evidence import Alignment, align, weights_for
from query.motifs.excerpts import ALONE, IN_CONTEXT, Excerpt
from query.motifs.passages import Passages, shortlist

UNEVENNESS_FRAMES = 2.0  # Over a shorter stretch than this, filters say little of the tempo.
HEARD_SHARE = 0.3  # of a motif's filters; where fewer fire, its context speaks for less
OUT_OF_CONTEXT_COST = 1.0  # in log odds: a motif that matches only alone may be a stock phrase


@dataclass(frozen=True)
class Location:
    start_s: float
    end_s: float
    transposition_cents: float  # How far the motif lies above this place.
    tempo_ratio: float  # How many times as fast the motif is.


@dataclass(frozen=True)
class Occurrence:
    item: int
    log_odds: float  # that the item holds the motif's tune
    score: float  # the share of the motif's information that it repeats
    location: Location


def find_occurrences(
    index: MelodyIndex, excerpt: Excerpt, wanted: NDArray[np.bool_], count: int, passages: int
) -> list[Occurrence]:
    """The best occurrence in each of up to `count` items."""
    batches = shortlist(index, excerpt, wanted, count, passages).batches()
    return [each for batch in batches for each in _judge(index, excerpt, batch)]


def alignments(index: MelodyIndex, excerpt: Excerpt, passages: Passages) -> dict[str, Alignment]:
    return {
        view: align(
            excerpt.context[span], index.frames_at(passages.item, passages.places(span))["cents"]
        )
        for view, span in excerpt.views.items()
    }


def _judge(index: MelodyIndex, excerpt: Excerpt, passages: Passages) -> list[Occurrence]:
    """A passage is judged in context and alone, and the better of the two places it."""
    found = alignments(index, excerpt, passages)
    alone, log_odds, locations = found.get(ALONE, found[IN_CONTEXT]), [], []
    heard = (alone.fires.mean(axis=1) / HEARD_SHARE).clip(0.05, 1)
    costs = {IN_CONTEXT: -2 * np.log(heard), ALONE: OUT_OF_CONTEXT_COST}
    for view, span in excerpt.views.items():
        log_odds.append(
            found[view].features(passages.tempo_ratio) @ weights_for(view) - costs[view]
        )
        ends = np.array([excerpt.first, excerpt.stop - 1]) - span.start
        places = np.take_along_axis(passages.places(span), found[view].paths, axis=1)
        locations.append(_locate(index, passages, found[view], places, ends))
    best, scores = np.argmax(log_odds, axis=0), alone.scores.tolist()
    return [
        Occurrence(item, float(log_odds[view][row]), scores[row], locations[view][row])
        for row, (item, view) in enumerate(zip(passages.item.tolist(), best, strict=True))
    ]


def _locate(
    index: MelodyIndex,
    passages: Passages,
    alignment: Alignment,
    places: NDArray[np.int64],
    ends: NDArray[np.int64],
) -> list[Location]:
    """The tempo is the slope of the line through the filters that fire; the key is their median."""
    centres, weights = filter_centres(len(alignment.query)), alignment.fires + 1e-4
    weights /= weights.sum(axis=1, keepdims=True)
    away, prior = centres - (weights @ centres)[:, None], UNEVENNESS_FRAMES**2
    tempos = (weights * away * places[:, centres]).sum(axis=1) + prior * passages.tempo_ratio
    tempos /= (weights * away**2).sum(axis=1) + prior
    inner = ends.clip(centres[0], centres[-1])  # Past the outer filters, the line leads on.
    reach = np.rint(tempos[:, None] * (ends - inner)).astype(np.int64)
    hops = index.frames_at(passages.item, places[:, inner] + reach)["source_hop"]
    intervals = alignment.intervals_cents[:, centres]
    rows, order = np.arange(len(places))[:, None], intervals.argsort(axis=1)
    middles = (weights[rows, order].cumsum(axis=1) < 0.5).sum(axis=1, keepdims=True)
    columns = hops * HOP_S + (0, FRAME_S), intervals[rows, order[rows, middles]], tempos
    return [Location(*row) for row in np.column_stack(columns).tolist()]
