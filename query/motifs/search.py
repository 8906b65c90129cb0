"""The items that hold a motif, or share most of a song's motifs."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from indexer.arrays import sigmoid
from indexer.errors import FonesError
from indexer.melody.contour import FRAME_S, Contour, contour_of
from indexer.melody.index import MelodyIndex
from indexer.melody.windows import SHORTEST_FRAMES
from indexer.motifs.cosfire import MOST_COMPARED_FRAMES
from indexer.pitch.track import PitchTrack
from indexer.threads import one_thread
from query.melody.matches import MelodyAnswer, MelodyMatch
from query.motifs.occurrences import find_occurrences, locate

Motifs = Sequence[Mapping[str, Any]]  # as `show` gives them: start_s, end_s and label

MOST_EXCERPTS = 5
EXCERPT_FRAMES = 250  # A song's longer sections are sought in pieces of 20 s at most.
BEST_SHARE = 0.5  # of an item's score, from its best motif; the rest is the mean of all
# What the best unrelated passage in 17 hours of makam music seldom passes: short motifs abound.
LEAST_CHANCE, HIGHEST_CHANCE, CHANCE_FRAMES = 0.25, 0.85, 28.0
CONFIDENCE_SLOPE = 20.0


@one_thread()
def search_motifs(
    index: MelodyIndex,
    track: PitchTrack,
    motifs: Motifs | None,
    *,
    top: int = 10,
    only: Collection[str] | None = None,
    exclude: Collection[str] = (),
) -> MelodyAnswer:
    """The items that share a song's motifs. A track with none, such as a hum, is one motif.

    A match's place, key and tempo are those of the motif that it shares best.
    """
    return _search(index, _excerpts(track, motifs or ()), top, index.select(only, exclude))


@one_thread()
def search_motif(
    index: MelodyIndex,
    track: PitchTrack,
    *,
    top: int = 10,
    only: Collection[str] | None = None,
    exclude: Collection[str] = (),
) -> MelodyAnswer:
    """The items in which the whole of this one motif occurs, or its first two minutes.

    Passages from the melody index are scored, from 0 to 1, by COSFIRE filters (Azzopardi and
    Petkov), as Neocleous, Petkov and Schizas adapted them to pitch. The arguments and the answer
    are those of `search_melody`.
    """
    motif = contour_of(track)[:MOST_COMPARED_FRAMES]
    return _search(index, [motif], top, index.select(only, exclude))


def most_repeated(motifs: Motifs, count: int) -> Motifs:
    """The first occurrence of each of so many motifs."""
    firsts = {motif["label"]: motif for motif in reversed(motifs)}
    counts = Counter(motif["label"] for motif in motifs)
    return [firsts[label] for label, _ in counts.most_common(count)]


def _excerpts(track: PitchTrack, motifs: Motifs) -> list[Contour]:
    """The middle of each motif, the most repeated first, and then more of the long ones."""
    contours = (
        contour_of(track.between(motif["start_s"], motif["end_s"]))
        for motif in most_repeated(motifs, 4 * MOST_EXCERPTS)
    )
    ranked: list[tuple[int, Contour]] = []
    for contour in [each for each in contours if len(each) >= SHORTEST_FRAMES] or [
        contour_of(track)
    ]:
        pieces = np.array_split(contour, max(-(-len(contour) // EXCERPT_FRAMES), 1))
        spread = pieces[:: max(len(pieces) // MOST_EXCERPTS, 1)]
        ranked += enumerate(spread[len(spread) // 2 :] + spread[: len(spread) // 2])
    return [piece for _, piece in sorted(ranked, key=lambda each: each[0])[:MOST_EXCERPTS]]


def _search(
    index: MelodyIndex, excerpts: list[Contour], top: int, wanted: NDArray[np.bool_]
) -> MelodyAnswer:
    if len(excerpts[0]) < SHORTEST_FRAMES:
        raise FonesError(f"a motif needs at least {SHORTEST_FRAMES * FRAME_S:g} s of melody")
    if not wanted.any():
        return MelodyAnswer(False, ())
    found = [find_occurrences(index, excerpt, wanted, top) for excerpt in excerpts]
    items = np.unique(np.concatenate([each.passages.item for each in found]))
    scores = np.zeros((len(found), len(items)))
    for row, each in zip(scores, found, strict=True):
        row[np.searchsorted(items, each.passages.item)] = each.scores

    lengths = np.array([len(excerpt) for excerpt in excerpts])
    chance = np.minimum(LEAST_CHANCE + np.sqrt(CHANCE_FRAMES / lengths), HIGHEST_CHANCE)
    margins = np.where(scores > 0, scores - chance[:, None], -np.inf)
    best = margins.argmax(axis=0)
    totals = BEST_SHARE * scores[best, np.arange(len(items))]
    totals += (1 - BEST_SHARE) * np.average(scores, axis=0, weights=lengths)
    listed = np.argsort(-totals, kind="stable")[: min(top, np.count_nonzero(totals))]

    matches = {}
    for number in set(best[listed].tolist()):
        columns, each = listed[best[listed] == number], found[number]
        passages = each.passages[np.searchsorted(each.passages.item, items[columns])]
        for column, location in zip(columns, locate(index, each.motif, passages), strict=True):
            matches[column] = MelodyMatch(
                item_id=str(index.item_ids[items[column]]),
                score=float(totals[column]),
                confidence=float(sigmoid(CONFIDENCE_SLOPE * margins[number, column])),
                scores={"motif": float(totals[column])},
                **vars(location),
            )
    ordered = tuple(matches[column] for column in listed)
    return MelodyAnswer(bool(ordered) and ordered[0].confidence > 0.5, ordered)
