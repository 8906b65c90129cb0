"""One immutable part of the melody index: some items' contours, embeddings and windows."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import faiss
import numpy as np
from numpy.typing import NDArray

from indexer.kernel import kernel
from indexer.melody.contour import Contour, semitones_of
from indexer.melody.embeddings import embed_stored
from indexer.melody.encoder import DIMENSIONS, centroids, encode
from indexer.melody.windows import cut_windows, locate_windows, window_counts

CODE_SCALE = 160  # Unit vectors are stored as bytes; no coordinate comes near 127 / 160.
BATCH_WINDOWS = 65_536
ARRAYS = ("item_ids", "stamps", "frame_edges", "window_edges", "frames", "blocks", "faiss_bytes")


@dataclass(frozen=True)
class Neighbours:
    """Stored windows that resemble a query's windows, as parallel arrays."""

    query_window: NDArray[np.int64]
    similarity: NDArray[np.float32]
    item: NDArray[np.int64]
    start: NDArray[np.int64]  # in frames of the item's contour
    length: NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Segment:
    """Item `i` owns the frames and the windows from edge `i` up to edge `i + 1`."""

    item_ids: NDArray[np.str_]
    stamps: NDArray[np.str_]
    frame_edges: NDArray[np.int64]
    window_edges: NDArray[np.int64]
    frames: Contour
    blocks: NDArray[np.int8]  # of embeddings; `block_counts` says how many each item has
    faiss_bytes: NDArray[np.uint8]

    @classmethod
    def build(cls, ids: Sequence[str], stamps: Sequence[str], contours: list[Contour]) -> "Segment":
        frames = np.concatenate(contours)
        frame_counts = np.array([len(contour) for contour in contours])
        frame_edges = _edges(frame_counts)
        window_edges = _edges(window_counts(frame_counts).sum(axis=1))
        semitones = semitones_of(frames)
        index = _empty_faiss_index()
        for first in range(0, window_edges[-1], BATCH_WINDOWS):
            numbers = np.arange(first, min(first + BATCH_WINDOWS, window_edges[-1]))
            items, starts, lengths = _locate(frame_edges, window_edges, numbers)
            index.add(_codes(encode(cut_windows(semitones, frame_edges[items] + starts, lengths))))
        arrays = frame_edges, window_edges, frames, embed_stored(contours)
        return cls(np.array(ids), np.array(stamps), *arrays, faiss.serialize_index(index))

    @classmethod
    def load(cls, folder: Path) -> "Segment":
        """Map the files into memory; nothing is read until a search needs it."""
        return cls(*(np.asarray(np.load(folder / f"{name}.npy", mmap_mode="r")) for name in ARRAYS))

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True)
        for name in ARRAYS:
            with (folder / f"{name}.npy").open("wb") as file:
                np.save(file, getattr(self, name))
                file.flush()
                os.fsync(file.fileno())

    def followed_by(self, other: "Segment") -> "Segment":
        """Both segments as one, with no window encoded again."""
        index = faiss.deserialize_index(self.faiss_bytes)
        index.merge_from(faiss.deserialize_index(other.faiss_bytes), index.ntotal)
        return Segment(
            np.concatenate([self.item_ids, other.item_ids]),
            np.concatenate([self.stamps, other.stamps]),
            np.concatenate([self.frame_edges, other.frame_edges[1:] + self.frame_edges[-1]]),
            np.concatenate([self.window_edges, other.window_edges[1:] + self.window_edges[-1]]),
            np.concatenate([self.frames, other.frames]),
            np.concatenate([self.blocks, other.blocks]),
            faiss.serialize_index(index),
        )

    @cached_property
    def faiss_index(self) -> faiss.Index:
        # FAISS reads from our mapping, since it cannot open every path on Windows itself.
        reader = faiss.ZeroCopyIOReader(faiss.swig_ptr(self.faiss_bytes), len(self.faiss_bytes))
        return faiss.read_index(reader, faiss.IO_FLAG_MMAP_IFC)

    def nearest(
        self, vectors: NDArray[np.float32], wanted: NDArray[np.bool_], *, count: int, cells: int
    ) -> Neighbours:
        """For each vector, the `count` nearest windows of the wanted items in so many cells."""
        parameters = faiss.SearchParametersIVF(nprobe=cells)
        if not wanted.all():
            bits = np.packbits(np.repeat(wanted, np.diff(self.window_edges)), bitorder="little")
            parameters.sel = selector = faiss.IDSelectorBitmap(bits)  # noqa: F841 (kept alive)
        distances, numbers = self.faiss_index.search(_codes(vectors), count, params=parameters)
        real = (numbers >= 0) & (numbers < self.window_edges[-1])
        similarity = 1 - distances[real] / np.float32(2 * CODE_SCALE**2)
        places = _locate(self.frame_edges, self.window_edges, numbers[real])
        return Neighbours(np.nonzero(real)[0], similarity, *places)

    def copy_frames(
        self, items: NDArray[np.int64], places: NDArray[np.int64], frames: Contour
    ) -> None:
        """Fill the rows of `frames` whose item is one of this segment's."""
        _gather(self.frames.view(np.int64), self.frame_edges, items, places, frames.view(np.int64))


@kernel
def _gather(
    stored: NDArray[np.int64],
    edges: NDArray[np.int64],
    items: NDArray[np.int64],
    places: NDArray[np.int64],
    frames: NDArray[np.int64],
) -> None:
    for row in range(len(items)):
        if 0 <= items[row] < len(edges) - 1:
            first, last = edges[items[row]], edges[items[row] + 1] - 1
            for at in range(places.shape[1]):
                frames[row, at] = stored[min(max(first + places[row, at], first), last)]


def _edges(counts: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.r_[0, np.cumsum(counts)]


def _locate(
    frame_edges: NDArray[np.int64], window_edges: NDArray[np.int64], numbers: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]:
    items = np.searchsorted(window_edges, numbers, side="right") - 1
    frame_counts = frame_edges[items + 1] - frame_edges[items]
    return items, *locate_windows(frame_counts, numbers - window_edges[items])


def _codes(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.rint(vectors * CODE_SCALE).clip(-127, 127)


def _empty_faiss_index() -> faiss.Index:
    cells = faiss.IndexFlatL2(DIMENSIONS)
    cells.add(centroids() * CODE_SCALE)
    kind = faiss.ScalarQuantizer.QT_8bit_direct_signed
    index = faiss.IndexIVFScalarQuantizer(
        cells, DIMENSIONS, cells.ntotal, kind, faiss.METRIC_L2, False
    )
    index.is_trained = True  # The cells are given, and direct codes need no training.
    return index
