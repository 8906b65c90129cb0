"""How surely passages hold the tune of a motif: a logistic model of how its filters fire there."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from indexer.melody.contour import Contour
from indexer.motifs.cosfire import filter_centres, follow_passages
from indexer.motifs.kernels import FULL_FIRE
from indexer.tonal.histograms import around_zero
from query.motifs.excerpts import information, pitch_entropy, voicing

Floats = NDArray[np.float64]

WEIGHTS_FILE = Path(__file__).with_name("confidence.json")  # from `training.motif_confidence`
FEATURES = ("matched", "information", "error", "entropy", "tempo", "bias")
LARGEST_ERROR_CENTS = 200
PRIOR_INFORMATION = 2  # as if a motif had two more filters, which never fired


@dataclass(frozen=True, eq=False)
class Alignment:
    """Where a query's filters fire in each passage."""

    query: Contour
    fires: Floats  # (passages, filters), from 0 to 1
    paths: NDArray[np.int64]  # (passages, frames): the passage's frame for each of the query's
    intervals_cents: NDArray[np.int16]  # (passages, frames), by which the query lies higher

    @property
    def scores(self) -> Floats:
        """The share of the query's information that each passage repeats."""
        weights = information(self.query) + 1e-6  # A held note is still the same as itself.
        return self.fires @ weights / weights.sum()

    def features(self, tempo_ratios: Floats) -> Floats:
        """Shape (passages, FEATURES). What speaks for a passage grows with the information."""
        weights, voiced = information(self.query), voicing(self.query) + 1e-6
        turns = np.exp(2j * np.pi / 1200 * self.intervals_cents, dtype=np.complex64)
        keys_cents = np.angle(turns @ voiced) * 600 / np.pi
        errors_cents = np.abs(around_zero(self.intervals_cents - keys_cents[:, None]))
        error = errors_cents.clip(max=LARGEST_ERROR_CENTS) @ voiced / voiced.sum() / 100
        total = weights.sum()
        columns = np.broadcast_arrays(
            self.fires @ weights / np.sqrt(total + PRIOR_INFORMATION),
            np.sqrt(total),
            np.sqrt(total) * error,
            pitch_entropy(self.query),
            np.log(tempo_ratios) ** 2,
            1.0,
        )
        return np.column_stack(columns)


def align(query: Contour, passages_cents: NDArray[np.int16]) -> Alignment:
    """passages_cents: (passages, frames), at about the query's tempo and at least as long."""
    places, fires = follow_passages(query["cents"], voicing(query), passages_cents)
    frames, centres = np.arange(len(query)), filter_centres(len(query))
    lags = np.array([np.interp(frames, centres, each - centres) for each in places])
    paths = frames + np.rint(lags).astype(np.int64).reshape(len(places), len(query))
    intervals_cents = query["cents"] - np.take_along_axis(passages_cents, paths, axis=1)
    return Alignment(query, fires / FULL_FIRE, paths, intervals_cents)


@cache
def weights_for(view: str) -> Floats:
    """`features @ weights` is log odds. Each of an excerpt's `views` has its own weights."""
    fitted = json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))[view]
    return np.array([fitted[name] for name in FEATURES])
