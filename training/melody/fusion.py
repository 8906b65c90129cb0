"""Fit the fusion and its confidence on the tuning singers and works.

`python -m training.melody.fusion DATA`. Only the dozen numbers of `fusion.json` are fitted, and no
input says which tune was asked for, or where in it.
"""

import json
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import logsumexp, softmax
from sklearn.linear_model import LogisticRegression

from archive import Archive
from benchmarks import melody_sets
from benchmarks.archives import FILLER, archive_of, names_of
from benchmarks.melody_sets import Query
from indexer.melody.contour import contour_of
from query.melody.fusion import FUSION_FILE, Fusion, near_duplicates
from query.melody.scorers import Scores, retrieve_and_score
from query.melody.search import FINALISTS, LONGEST_WHOLE_FRAMES

SMALL_ARCHIVES = (10, 50)
SHORTEST_CROP_FRAMES = 30
MOST_QUERIES = 400  # of one set
CALIBRATED_RANKS = 2
CHANCE_QUANTILES = 0.001, 0.88  # Stronger wrong matches are mostly variants of the right tune.
RIDGE = 0.001


@dataclass(frozen=True)
class Trial:
    scores: Scores
    right: NDArray[np.bool_]
    item_frames: NDArray[np.int64]
    archive_frames: int


def trials_of(
    archive: Archive, queries: Sequence[Query], *, cropped: bool = False, size: int | None = None
) -> Iterator[Trial]:
    """A crop starts anywhere and may be short. `size` draws a smaller archive for each query."""
    index, names, rng = archive.indexes.melody(), names_of(archive), np.random.default_rng(0)
    numbers = {names[item_id]: number for number, item_id in enumerate(index.item_ids.tolist())}
    for query in queries:
        source = query.source
        source = archive.pipeline.pitch(source) if isinstance(source, Path) else source
        contour = contour_of(source)[:LONGEST_WHOLE_FRAMES]
        if len(contour) <= SHORTEST_CROP_FRAMES:
            continue
        if cropped:
            frames = rng.integers(SHORTEST_CROP_FRAMES, len(contour))
            contour = contour[rng.integers(len(contour) - frames) :][:frames]
        right, wanted = [numbers[name] for name in query.right if name in numbers], index.select()
        if size:
            wanted &= rng.permutation(len(wanted)) < size
            wanted[right] = index.select()[right]
        if query.itself:
            wanted[numbers[query.itself]] = False
        scores = retrieve_and_score(index, contour, wanted, FINALISTS)
        items, archive_frames = scores.finalists.candidates.item, index.frame_counts[wanted].sum()
        yield Trial(scores, np.isin(items, right), index.frame_counts[items], archive_frames)


def fit_weights(trials: Iterable[Trial], scorers: Collection[str]) -> dict[str, float]:
    """The weights, none negative, under which right finalists are likeliest."""
    usable = [each for each in trials if each.right.any() and len(each.right) == FINALISTS]
    evidence = np.array([[each.scores.evidence[name] for name in scorers] for each in usable])
    right = np.array([each.right for each in usable])

    def loss(weights: NDArray[np.float64]) -> tuple[float, NDArray[np.float64]]:
        everyone = weights @ evidence
        rightful = np.where(right, everyone, -np.inf)
        surprise = logsumexp(everyone, axis=1) - logsumexp(rightful, axis=1)
        excess = softmax(everyone, axis=1) - softmax(rightful, axis=1)
        slope = np.einsum("qsf,qf->s", evidence, excess) / len(usable)
        return surprise.mean() + RIDGE * weights @ weights, slope + 2 * RIDGE * weights

    best = minimize(loss, np.ones(len(scorers)), jac=True, bounds=[(0, None)] * len(scorers))
    return dict(zip(scorers, best.x.round(3).tolist(), strict=True))


def calibrate(trials: Sequence[Trial], weights: Mapping[str, float]) -> Fusion:
    """Fit each trial as it was and without its tune, so that absence is as likely as presence."""
    fusion = Fusion(weights, (0, 0), {})
    cases = []
    for trial in trials:
        fused = fusion.fuse(trial.scores, trial.item_frames)
        duplicates = near_duplicates(trial.scores)
        cases += [
            (trial, fused[rows], duplicates[np.ix_(rows, rows)], trial.right[rows])
            for rows in (np.arange(len(fused)), np.flatnonzero(~trial.right))
        ]
    best_wrong = [fused.max() for _, fused, _, _ in cases[1::2]]
    lowest, highest = np.quantile(best_wrong, CHANCE_QUANTILES).round(2).tolist()
    fusion = replace(fusion, chance_range=(lowest, highest))

    inputs, truths = [], []
    for trial, fused, duplicates, right in cases:
        known = fusion.predictors(trial.scores, fused, duplicates, trial.archive_frames)
        shown = np.argsort(-fused)[:CALIBRATED_RANKS]
        inputs.append(np.stack(list(known.values()), axis=1)[shown])
        truths.append(right[shown])
    model = LogisticRegression(C=100, fit_intercept=False, solver="newton-cholesky")
    (fitted,) = model.fit(np.concatenate(inputs), np.concatenate(truths)).coef_.round(3).tolist()
    return replace(fusion, calibration=dict(zip(known, fitted, strict=True)))


def tuning_trials(data: Path) -> tuple[list[Trial], list[Trial]]:
    """Those in the sets' own archives, and those in far smaller and larger ones."""
    usual, other_sizes = [], []
    hums = melody_sets.mirqbsh(data, sound=True)
    filled = replace(hums, folders=(*hums.folders, FILLER))
    tasks = [hums, *(each(data) for each in (melody_sets.mirqbsh, melody_sets.ioacas))]
    for task in (*tasks, melody_sets.makam(data), filled):
        queries = task.half(tuning=True).queries
        queries = queries[:: -(-len(queries) // MOST_QUERIES)]
        with archive_of(data, task.folders) as archive:
            found = [*trials_of(archive, queries)]
            found += trials_of(archive, queries, cropped=True)
            if task is filled:
                other_sizes += found
            else:
                usual += found
                for first, size in enumerate(SMALL_ARCHIVES):
                    other_sizes += trials_of(archive, queries[first::3], size=size)
    return usual, other_sizes


def main(data: Path) -> None:
    usual, other_sizes = tuning_trials(data)
    weights = fit_weights(usual, list(usual[0].scores.evidence))
    FUSION_FILE.write_text(
        json.dumps(asdict(calibrate(usual + other_sizes, weights)), indent=2) + "\n"
    )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
