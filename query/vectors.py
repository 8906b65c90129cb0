"""The vectors that similarity, classifiers and clusters read."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from indexer.features.values import Summary
from indexer.instruments.network import EMBEDDING_SIZE
from indexer.store.database import Database
from indexer.store.vectors import Row, VectorKind, open_vectors
from indexer.timbre.distance import comparable
from query.similarity.tonal import magnitudes_of, spectrum_of
from query.variants.sketch import SKETCHES

FARTHEST_DEVIATIONS = 4.0  # One freak recording must not become an axis of its own.


def _tonal_row(tonal: Summary) -> Row:
    spectrum = spectrum_of(tonal.arrays["histogram"])
    return {
        "spectrum": spectrum,
        "magnitudes": magnitudes_of(spectrum),
        "mid_level": tonal.arrays["mid_level"],
        "profile": tonal.arrays["profile"],
    }


def _instruments_row(instruments: Summary) -> Row:
    """Zero where no tone sounds."""
    embedding = instruments.arrays.get("embedding", np.zeros(EMBEDDING_SIZE))
    return {"embedding": embedding.astype(np.float32)}


TONAL = VectorKind("tonal", 1, ("spectrum", "magnitudes", "mid_level", "profile"), _tonal_row)
TIMBRE = VectorKind(
    "timbre", 1, ("low_level",), lambda timbre: {"low_level": comparable(timbre.arrays["vector"])}
)
SHAPE = VectorKind("shape", 1, ("shape",), lambda shape: {"shape": shape.arrays["vector"]})
INSTRUMENTS = VectorKind("instruments", 1, ("embedding",), _instruments_row)
KINDS = (TONAL, TIMBRE, SHAPE, INSTRUMENTS, SKETCHES)
KIND_OF_COLUMN = {column: kind for kind in KINDS for column in kind.columns}


@dataclass(frozen=True, eq=False)
class Gathered:
    ids: NDArray[np.str_]
    blocks: tuple[NDArray[np.float32], ...]  # one for each column asked for: (ids, dimensions)

    @property
    def joined(self) -> NDArray[np.float32]:
        return np.hstack(self.blocks)


def update_vectors(database: Database) -> None:
    """Bring the vectors up to date now, so that the next search need not."""
    for kind in KINDS:
        open_vectors(database, kind)


def gather(database: Database, columns: Sequence[str], only: Collection[str] | None) -> Gathered:
    """These columns, for the items that have them all, in the order of the ids."""
    tables = [open_vectors(database, KIND_OF_COLUMN[column]) for column in columns]
    ids = reduce(np.intersect1d, (table.ids[table.select(only)] for table in tables))
    blocks = (
        table.columns[column][table.rows_of(ids)].astype(np.float32)
        for table, column in zip(tables, columns, strict=True)
    )
    return Gathered(ids, tuple(blocks))


def deviations(points: NDArray[np.float32]) -> NDArray[np.float32]:
    """Each column's standard deviation; infinite where it is constant, to divide it away."""
    spread = points.std(axis=0, dtype=np.float64)
    return np.where(spread > 1e-6 * np.abs(points).max(axis=0), spread, np.inf).astype(np.float32)


def standardise(
    points: NDArray[np.float32], mean: NDArray[np.float32], deviation: NDArray[np.float32]
) -> NDArray[np.float32]:
    return ((points - mean) / deviation).clip(-FARTHEST_DEVIATIONS, FARTHEST_DEVIATIONS)


def squared_distances(
    rows: NDArray[np.float32], columns: NDArray[np.float32]
) -> NDArray[np.float32]:
    """Shape (rows, columns)."""
    squares = -2 * rows @ columns.T
    squares += np.square(rows).sum(axis=1)[:, None]
    squares += np.square(columns).sum(axis=1)
    return np.maximum(squares, 0, out=squares)
