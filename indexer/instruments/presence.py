"""From what each tone may be to which instruments play; their probabilities need not sum to 1."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from indexer.arrays import sigmoid
from indexer.instruments.embeddings import LENGTH_FRAMES, LEVEL_DB, Rows
from indexer.instruments.names import ANSWERS, FAMILIES, UNKNOWN
from indexer.instruments.network import EMBEDDING_SIZE, Networks, classify, unit_length
from indexer.instruments.spectra import Floats

PASSAGE_ROWS = 32  # 8 s, the length of the clips that the probabilities are calibrated on
MOST_PASSAGES = 48
PLAYING_QUANTILE = 0.75  # An instrument counts if it plays for about a quarter of an item.
LOUD_QUANTILE = 0.95
FAINTEST_DB = 35  # below the item's loud tones
HALVING_DB = 10  # A tone this much quieter has half the say.
FULL_LENGTH_FRAMES = 20
LEAST_MUSIC = 0.5
_FAMILY = np.array([FAMILIES.get(name, UNKNOWN) for name in ANSWERS])
_RELATIVES = (_FAMILY[:, None] == _FAMILY) & ~np.eye(len(ANSWERS), dtype=bool)


@dataclass(frozen=True, eq=False)
class Votes:
    """The tones that count, with the say that each has."""

    row: NDArray[np.intp]  # shape (tones,)
    weights: Floats  # at most 1
    embeddings: Floats  # shape (tones, EMBEDDING_SIZE)
    probabilities: Floats  # shape (tones, answers)

    def only(self, chosen: NDArray[np.bool_] | NDArray[np.intp]) -> "Votes":
        return Votes(*(values[chosen] for values in vars(self).values()))


def count_votes(networks: Networks, rows: Rows) -> Votes:
    """Leave out hiss, hum and what is too faint."""
    row = np.flatnonzero(rows[:, LENGTH_FRAMES])
    embeddings = unit_length(rows[row, :EMBEDDING_SIZE])
    probabilities, music = classify(networks, embeddings)
    level_db, kept = rows[row, LEVEL_DB].astype(np.float32), music > LEAST_MUSIC
    if kept.any():
        level_db = np.minimum(level_db - np.quantile(level_db[kept], LOUD_QUANTILE), 0)
    length = np.minimum(rows[row, LENGTH_FRAMES] / FULL_LENGTH_FRAMES, 1)
    weights = (music * length * np.exp2(level_db / HALVING_DB)).astype(np.float32)
    return Votes(row, weights, embeddings, probabilities).only(kept & (level_db > -FAINTEST_DB))


def evidence(votes: Votes) -> Floats:
    """What a passage's tones say for each answer; shape (answers, kinds of evidence)."""
    weights, probabilities = votes.weights / votes.weights.max(), votes.probabilities
    shares = weights / weights.sum()
    mean, loud = shares @ probabilities, shares**2 @ probabilities / (shares @ shares)
    sure = shares @ probabilities**3
    kinds = [
        *(np.log(share + 0.002) / 3 + 1 for share in (mean, loud, sure)),
        2 * mean,
        shares @ np.log(probabilities + 1e-4) / 4 + 1,
        2 * (weights[:, None] * probabilities).max(axis=0),
        2 * mean / mean.max(),
        2 * _RELATIVES @ mean,
        2 * sure[:-1].sum(),
        np.log(weights.sum()) / 2,
        2 * np.linalg.norm(shares @ votes.embeddings) - 1,  # high for one instrument alone
        _FAMILY == UNKNOWN,
    ]
    return np.stack(np.broadcast_arrays(*kinds), axis=1, dtype=np.float32)


def presence(
    networks: Networks, votes: Votes, quantile: float | Sequence[float] = PLAYING_QUANTILE
) -> NDArray[np.floating]:
    """The probability that each of `ANSWERS` plays, from a bounded sample of passages.

    Several quantiles give a row each.
    """
    if not len(votes.row):
        return np.zeros((*np.shape(quantile), len(ANSWERS)))
    passages = np.array_split(np.arange(len(votes.row)), _passage_starts(votes.row))
    chosen = np.unique(np.linspace(0, len(passages) - 1, MOST_PASSAGES).round().astype(int))
    said = np.concatenate([evidence(votes.only(passages[number])) for number in chosen])
    log_odds = networks["presence"](said).reshape(len(chosen), len(ANSWERS))
    say = [votes.weights[passages[number]].sum() for number in chosen]
    return sigmoid(np.quantile(log_odds, quantile, 0, method="inverted_cdf", weights=say))


def _passage_starts(row: NDArray[np.intp]) -> NDArray[np.intp]:
    span = row[-1] - row[0] + 1
    passage = (row - row[0]) * max(1, round(span / PASSAGE_ROWS)) // span
    return np.flatnonzero(np.diff(passage)) + 1
