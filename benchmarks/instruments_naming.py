"""How often a named instrument is right, when a fifth of the music is of untaught ones."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np

from benchmarks.harness import Figure
from training.bars import PROMISED
from training.instruments.naming import Trial, fit_bars, weights_of
from training.instruments.players import ONE_SOURCE_ONLY, OTHER_SOURCE_FITS
from training.instruments.recipe import Recipe

Said = Mapping[Trial, list[str]]


def run(data: Path) -> Iterator[Figure]:
    return naming_figures(Recipe(data).naming_trials)


def naming_figures(tried: Sequence[Trial]) -> Iterator[Figure]:
    """Each fit's trials are judged by bars from the other fits' sources and strangers."""
    bars = {fit: fit_bars([x for x in tried if x.fit != fit]) for fit in OTHER_SOURCE_FITS}
    named = {each: each.guess.instruments(bars[each.fit]) for each in tried}
    families = {each: each.guess.families(bars[each.fit]) for each in tried}
    for kind in sorted({each.kind for each in tried}):
        yield from _figures(kind, [each for each in tried if each.kind == kind], named, families)
    untaught = [each for each in tried if not each.taught]
    yield Figure("untaught: given a name", float(np.mean([bool(named[x]) for x in untaught])))
    lutes = [each for each in untaught if each.names <= set(ONE_SOURCE_ONLY)]
    for title, told in ("given a name", named), ("given a family", families):
        yield Figure(
            f"untaught oud and kanun: {title}", float(np.mean([bool(told[x]) for x in lutes]))
        )


def _figures(kind: str, tried: Sequence[Trial], named: Said, families: Said) -> Iterator[Figure]:
    weights = weights_of(tried)

    def mean(count: Callable[[Trial], int]) -> float:
        return float(np.average(list(map(count, tried)), weights=weights))

    right = mean(lambda x: len(x.taught.intersection(named[x])))
    if given := mean(lambda x: len(named[x])):
        yield Figure(
            f"{kind}: a name is right", right / given, PROMISED, note=f"{len(tried)} trials"
        )
    yield Figure(f"{kind}: taught ones that are named", right / mean(lambda x: len(x.taught)))
    right = mean(lambda x: len(x.families.intersection(families[x])))
    yield Figure(f"{kind}: a bare family is right", right / mean(lambda x: len(families[x])))
    yield Figure(f"{kind}: a name or a family is said", mean(lambda x: any(named[x] + families[x])))
