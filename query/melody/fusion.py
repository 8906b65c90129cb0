"""Joins the scorers' evidence into one ranking, and turns that into probabilities."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from indexer.melody.contour import Contour, semitones_of
from query.melody.alignment import fit_rigidly, frame_weights
from query.melody.scorers import USUAL_FRAMES, Scores

Floats = NDArray[np.floating]
FUSION_FILE = Path(__file__).with_name("fusion.json")
USUAL_ARCHIVE_FRAMES = 1_000_000  # about 2,000 tunes
LONG_ITEM_FRAMES = 7500  # Past ten minutes, an item pays for its many chances to match.
LEAST_TUNEFUL_COST = 0.5  # mean semitones from the commonest pitch
MONOTONY_PENALTY = 12.0  # in log odds
RIVALS = 5
DUPLICATE_COHERENCE = 0.985  # Two passages within a third of a semitone are one tune, not rivals.


@dataclass(frozen=True)
class Fusion:
    """Fitted by `training.melody.fusion`."""

    weights: Mapping[str, float]  # of each scorer's evidence
    chance_range: tuple[float, float]  # of fused scores that a wrong tune may reach
    calibration: Mapping[str, float]  # the weight of each of `predictors`

    def fuse(self, scores: Scores, item_frames: NDArray[np.int64]) -> Floats:
        """Fused scores. Finalists of one query compare by these as by log likelihoods."""
        handicap = np.log(item_frames / LONG_ITEM_FRAMES).clip(min=0)
        weighted = [weight * scores.evidence[name] for name, weight in self.weights.items()]
        return np.sum(weighted, axis=0) - handicap

    def log_odds(self, scores: Scores, fused: Floats, archive_frames: int) -> Floats:
        """For each finalist, of its being the query's tune; in the fused scores' order."""
        known = self.predictors(scores, fused, near_duplicates(scores), archive_frames)
        odds = np.sum([weight * known[name] for name, weight in self.calibration.items()], axis=0)
        odds -= MONOTONY_PENALTY * _monotony(scores.query)
        order = np.argsort(-fused, kind="stable")
        odds[order] = np.minimum.accumulate(odds[order])
        return odds

    def predictors(
        self, scores: Scores, fused: Floats, duplicates: NDArray[np.bool_], archive_frames: int
    ) -> dict[str, Floats]:
        """What a finalist's chances depend on.

        A rival too strong to be chance counts only as the best of chance, so that a tune which the
        archive holds many times is found as surely as one that it holds once.
        """
        lowest, highest = self.chance_range
        others = np.where(duplicates, lowest, fused.clip(lowest, highest))
        others = np.pad(others, ((0, 0), (RIVALS, 0)), constant_values=lowest)
        rivals = np.sort(others, axis=1)[:, -RIVALS:]
        each = np.ones(len(fused))
        return {
            "bias": each,
            "score": fused,
            "score within chance": fused.clip(max=highest),
            "rivals": rivals.mean(axis=1),
            "archive size": each * np.log(archive_frames / USUAL_ARCHIVE_FRAMES),
            "query length": each * np.log(len(scores.query) / USUAL_FRAMES),
        }


def _monotony(query: Contour) -> float:
    """From 0 for any tune up to 1 for a held note, which fits a held note anywhere."""
    _, (cost,) = fit_rigidly(query, np.zeros((1, len(query)), query.dtype))
    return max(1 - float(cost) / LEAST_TUNEFUL_COST, 0)


def near_duplicates(scores: Scores) -> NDArray[np.bool_]:
    """Which pairs of finalists are the same passage in some key; the diagonal is true."""
    angles = semitones_of(scores.finalists.frames) * np.float32(np.pi / 6)
    points = np.cos(angles) + 1j * np.sin(angles)
    weights = frame_weights(scores.query) / len(scores.query)
    return np.abs((points * weights) @ points.conj().T) > DUPLICATE_COHERENCE


@cache
def fitted_fusion() -> Fusion:
    return Fusion(**json.loads(FUSION_FILE.read_bytes()))
