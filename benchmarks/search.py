"""Accuracy and honesty of melody search, on the singers and works that nothing was fitted on."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np

from archive import Archive
from archive.queries.answers import Match
from benchmarks import melody_sets
from benchmarks.archives import archive_of, names_of
from benchmarks.harness import Figure
from benchmarks.melody_sets import Query, Task
from indexer.errors import FonesError
from query.melody.search import SHORTEST_QUERY_S, search_melody

SMALL_ARCHIVE = 50
CONFIDENCE_BINS = 10


def run(data: Path) -> Iterator[Figure]:
    for task, floors, is_hummed in (
        (melody_sets.mirqbsh(data), (0.90, 0.96), True),
        (melody_sets.mirqbsh(data, sound=True), (0.90, 0.96), True),
        (melody_sets.ioacas(data), (0.82, 0.91), True),
        (melody_sets.makam(data), (0.87, 0.92), False),
        (melody_sets.acapella(data), (0.88, 0.95), False),
    ):
        with archive_of(data, task.folders) as archive:
            held_out, names = task.half(tuning=False), names_of(archive)
            yield from accuracy(archive, names, held_out, floors)
            yield from honesty(archive, names, held_out, floors=is_hummed)
            if is_hummed:
                yield from honesty(archive, names, held_out, size=SMALL_ARCHIVE)
    yield from _labelled_twins(data)


def _labelled_twins(data: Path) -> Iterator[Figure]:
    """The hums that have a WAV, by their published pitch: is it our tracker that loses them?"""
    heard = {each.name for each in melody_sets.mirqbsh(data, sound=True).queries}
    task = melody_sets.mirqbsh(data).half(tuning=False)
    queries = tuple(each for each in task.queries if each.name in heard)
    with archive_of(data, task.folders) as archive:
        twins = Task("the WAVs' labelled pitch tracks", task.folders, queries)
        yield from accuracy(archive, names_of(archive), twins, (None, None))


def accuracy(
    archive: Archive, names: Mapping[str, str], task: Task, floors: Sequence[float | None]
) -> Iterator[Figure]:
    ranks = []
    for query in task.queries:
        matches: Sequence[Match] = ()
        with suppress(FonesError):  # A query in which too little melody is heard is a miss.
            matches = archive.query(query.source, top=11).matches
        listed = [names[match.id] for match in matches if names[match.id] != query.itself]
        ranks.append(next((n for n, name in enumerate(listed) if name in query.right), np.inf))
    for top, floor in zip((1, 10), floors, strict=True):
        share = float(np.mean(np.array(ranks) < top))
        yield Figure(f"{task.name}: top-{top}", share, floor, note=f"{len(ranks)} queries")


def honesty(
    archive: Archive,
    names: Mapping[str, str],
    task: Task,
    *,
    size: int | None = None,
    floors: bool = True,
) -> Iterator[Figure]:
    """Ask each query with its tune in the archive and out of it, or in a drawn part of it."""
    ids = {name: item_id for item_id, name in names.items()}
    index, rng = archive.indexes.melody(), np.random.default_rng(0)

    def ask(query: Query) -> Iterator[tuple[bool, float, bool]]:
        source, right = query.source, {ids[name] for name in query.right if name in ids}
        track = archive.pipeline.pitch(source) if isinstance(source, Path) else source
        only = {*rng.choice(list(names), size - 1).tolist(), *right} if size else None
        itself = {ids[query.itself]} if query.itself else set()
        for exclude in (itself, itself | right):
            if track.voiced_s < SHORTEST_QUERY_S:
                yield False, 0, False
                continue
            answer = search_melody(index, track, only=only, exclude=exclude)
            yield answer.found, answer.matches[0].confidence, answer.matches[0].item_id in right

    found, confidence, right = np.array([list(ask(query)) for query in task.queries]).T
    name = f"{task.name}{f', {size} items' if size else ''}"
    yield Figure(f"{name}: found, tune in", found[0].mean(), 0.85 if floors else None)
    yield Figure(f"{name}: not found, tune out", 1 - found[1].mean(), 0.90 if floors else None)
    bins = (confidence.ravel() * CONFIDENCE_BINS).astype(int).clip(max=CONFIDENCE_BINS - 1)
    error = np.abs(np.bincount(bins, (confidence - right).ravel())).sum() / len(bins)
    yield Figure(f"{name}: calibration error", error, direction="lower")
