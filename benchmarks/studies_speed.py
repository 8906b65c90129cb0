"""The speed of the studies among 20,000 items. Times are by the wall clock, with CPU time noted."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import numpy as np

from archive import Archive
from archive.studies.classifiers import suggest_for_new_items
from benchmarks.harness import Figure
from benchmarks.studies_archives import large_archive
from benchmarks.timing import timed

PAGE_MS = 200
REPEATS = 9


def run(data: Path) -> Iterator[Figure]:
    with large_archive(data) as archive:
        whole = archive.item_ids({"genre": "whole"})[:REPEATS]
        archive.find_families()
        archive.similar(whole[0])
        for by in ("all", "melody", "motif", "tonal", "timbre"):
            calls = [partial(archive.similar, each, by=by) for each in whole]
            yield _timed(f"similar --by {by}, archive open", calls, PAGE_MS)
        yield _timed("cluster", [archive.cluster], 30_000)
        yield from _pages(archive, whole)

        yield _timed("train a field of 8 values", [partial(archive.train, "tradition")])
        yield _timed("suggestions, nothing new", [partial(suggest_for_new_items, archive.database)])
        archive.forget_classifier("tradition")


def _pages(archive: Archive, items: Sequence[str]) -> Iterator[Figure]:
    pages: dict[str, Callable[[], object]] = {
        "compare two songs": partial(archive.compare, *items[:2]),
        "compare two groups": partial(archive.compare_groups, "tradition", "T0", "T1"),
        "read the cluster map": partial(archive.cluster_map, "tradition"),
        "read the cluster table": archive.cluster_table,
    }
    for name, call in pages.items():
        yield _timed(name, [call] * 3, PAGE_MS)


def _timed(name: str, calls: Sequence[Callable[[], object]], floor_ms: int | None = None) -> Figure:
    spent = [timed(call) for call in calls]
    wall_ms, cpu_ms = 1000 * np.median([(each.wall_s, each.cpu_s) for each in spent], axis=0)
    return Figure(name, wall_ms, floor_ms, "lower", "ms", f"CPU {cpu_ms:,.0f} ms")
