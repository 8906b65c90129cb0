"""Grouping a long piece's phrases into sections: the runs that repeat most, and what lies between.

A run's *fitness* is the number of frames that its repetitions explain, each as far as it is exact.
"""

from itertools import combinations, pairwise

import numpy as np
from numpy.typing import NDArray

from indexer.kernel import kernel
from indexer.motifs.cosfire import FILTER_FRAMES
from indexer.motifs.kernels import FULL_FIRE, FULL_WEIGHT, Indices
from indexer.motifs.repeats import Repeats

IDLE_FIRE = 14  # A filter that fires just this fully adds nothing.
REPETITION_COST = 10
LEAST_FITNESS = 55
SHORTEST_FRAMES, LONGEST_FRAMES = 150, 1500  # of a run: 12 s to 2 minutes
LEFTOVER_FRAMES = 90  # What is left over and shorter than this joins the section before it.
LONGEST_LEFTOVER_FRAMES = 1000  # Over 80 s it is several sections: the usual one lasts 23 s.
FIRST, LAST = range(2)


def section_edges(phrase_edges: Indices, repeats: Repeats) -> tuple[Indices, Indices]:
    """Those of the phrases' edges at which a section starts or ends; and which sections repeat.

    The second array is (pairs, 2): a frame in the middle of a run, and of a later repetition.
    """
    gains = (repeats.fires - np.float32(IDLE_FIRE)) * repeats.weights
    gains *= FILTER_FRAMES / (FULL_FIRE - IDLE_FIRE) / FULL_WEIGHT
    sums = np.pad(np.cumsum(gains, axis=1), ((0, 0), (1, 0)))
    sums = np.ascontiguousarray(sums[:, np.searchsorted(repeats.centres, phrase_edges)].T)
    middles = (phrase_edges[1:] + phrase_edges[:-1]) / 2
    ring = np.concatenate([middles, middles + repeats.frames])
    images = np.ascontiguousarray(np.searchsorted(ring, repeats.partners(phrase_edges)).T)

    taken = np.zeros(len(phrase_edges), np.int64)  # One place late, so that its sums start at 0.
    is_edge = np.zeros(len(phrase_edges), bool)
    is_edge[[0, -1]] = True
    pairs: list[tuple[int, int]] = []
    while True:
        draft, family = np.zeros((2, len(repeats.spans) + 1, 2), np.int64)
        best_family(phrase_edges, sums, images, np.cumsum(taken), draft, family)
        if not family.any():
            break
        is_edge[family] = True
        runs = phrase_edges[family[family[:, LAST] > 0]]
        pairs += combinations(np.sort(runs.sum(axis=1) // 2), 2)
        for first, stop in family.tolist():
            taken[first + 1 : stop + 1] = 1
    for first, stop in pairwise(np.flatnonzero(is_edge).tolist()):
        if not taken[stop]:
            is_edge[_halve(phrase_edges, first, stop)] = True
    return _merge_leftovers(phrase_edges[is_edge]), np.array(pairs, np.int64).reshape(-1, 2)


def _halve(edges: Indices, first: int, stop: int) -> list[int]:
    """The edges that cut a long leftover at the phrase nearest to its middle, again and again."""
    if edges[stop] - edges[first] <= LONGEST_LEFTOVER_FRAMES or stop - first < 2:
        return []
    middle = (
        first + 1 + int(np.abs(2 * edges[first + 1 : stop] - edges[first] - edges[stop]).argmin())
    )
    return [*_halve(edges, first, middle), middle, *_halve(edges, middle, stop)]


def _merge_leftovers(edges: Indices) -> Indices:
    while len(edges) > 2 and (lengths := np.diff(edges)).min() < LEFTOVER_FRAMES:
        edges = np.delete(edges, max(int(lengths.argmin()), 1))
    return edges


@kernel
def best_family(  # noqa: C901  (A kernel can call no other function.)
    edges: Indices,
    sums: NDArray[np.float32],
    images: Indices,
    taken: Indices,
    draft: Indices,
    family: Indices,
) -> None:
    """The fittest run of phrases not yet taken, with those of its repetitions that fit.

    sums, images: (edges, repeats): the fitness so far, and the edge that the repeat leads to.
    taken: (edges,), phrases taken so far. draft, family: (repeats + 1, 2) of FIRST edge and LAST.
    """
    phrases, best = len(edges) - 1, float(LEAST_FITNESS)
    for first in range(phrases):
        for stop in range(first + 1, phrases + 1):
            length = edges[stop] - edges[first]
            if taken[stop] > taken[first] or length > LONGEST_FRAMES:
                break
            draft[0, FIRST], draft[0, LAST] = first, stop
            members, fitness, inner_fitness = 1, 0.0, 0.0
            for repeat in range(sums.shape[1] if length >= SHORTEST_FRAMES else 0):
                start, end = images[first, repeat], images[stop, repeat]
                middle = first
                while middle < stop and first < start and images[middle + 1, repeat] <= stop:
                    middle += 1
                inner_fitness = max(inner_fitness, sums[middle, repeat] - sums[first, repeat])

                if start >= phrases:
                    start, end = start - phrases, end - phrases
                gain = sums[stop, repeat] - sums[first, repeat] - REPETITION_COST
                if gain <= 0 or not start < end <= phrases:
                    continue
                is_free = taken[end] == taken[start]
                for member in range(members):
                    is_free &= start >= draft[member, LAST] or end <= draft[member, FIRST]
                if is_free:
                    draft[members, FIRST], draft[members, LAST] = start, end
                    members, fitness = members + 1, fitness + gain
            fitness *= 1 - inner_fitness / length  # A refrain played twice is two sections.
            if fitness > best:
                best = fitness
                for member in range(len(family)):
                    family[member, FIRST] = draft[member, FIRST] if member < members else 0
                    family[member, LAST] = draft[member, LAST] if member < members else 0
