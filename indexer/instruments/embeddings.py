"""What is kept of a recording: a row of bytes for each tone, from which any span can be judged."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from indexer.instruments.descriptors import describe
from indexer.instruments.extractors import LINES, TONES
from indexer.instruments.network import EMBEDDING_SIZE, Networks, shipped_networks, unit_length
from indexer.instruments.partials import read_partials
from indexer.instruments.spectra import Floats, decibels
from indexer.instruments.tones import Lines, Tones, find_lines, pick_tones

STEPS = 63  # An embedding's values are kept as whole steps of 1 / 63.
LEVEL_DB, LENGTH_FRAMES = EMBEDDING_SIZE, EMBEDDING_SIZE + 1  # Columns; length 0 is no tone.
Rows = NDArray[np.int8]


@dataclass(frozen=True, eq=False)
class DescribedTones:
    """Described tones, before the network has seen them."""

    descriptors: Floats  # shape (tones, descriptors)
    row: NDArray[np.intp]  # where each is stored
    level_db: Floats
    length_frames: NDArray[np.intp]


def finite(samples: Floats) -> Floats:
    """A float file may hold NaN, or values whose squares overflow."""
    return np.nan_to_num(samples).clip(-1e6, 1e6)


def describe_tones(lines: Lines, tones: Tones) -> DescribedTones | None:
    if not len(tones.slot):
        return None
    partials = read_partials(lines, tones)
    return DescribedTones(
        describe(lines, tones, partials),
        tones.slot * LINES + tones.line,
        decibels(partials.power),
        tones.sounding.sum(axis=1),
    )


def to_rows(described: DescribedTones | None, networks: Networks, count: int) -> Rows:
    rows = np.zeros((count + LINES, EMBEDDING_SIZE + 2), dtype=np.int8)
    if described:
        embeddings = unit_length(networks["embedding"](described.descriptors))
        columns = (STEPS * embeddings, described.level_db, described.length_frames)
        rows[described.row] = np.rint(np.column_stack(columns)).clip(-127, 127)
    return rows[:count]


def tone_rows(samples: Floats, pitch: Floats) -> Rows:
    """Shape (rows of 256 ms, EMBEDDING_SIZE + 2), from mono 16 kHz and the melody's Hz."""
    count = len(samples) // TONES.hop_samples
    described = None
    if count:
        lines = find_lines(finite(samples), pitch)
        described = describe_tones(lines, pick_tones(lines))
    return to_rows(described, shipped_networks(), count)
