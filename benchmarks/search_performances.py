"""Melody search in archives that hold a tune many times, and whose families are not computed."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import melody_sets
from benchmarks.archives import archive_of, names_of
from benchmarks.harness import Figure
from benchmarks.search import accuracy, ask, honesty, search


def run(data: Path) -> Iterator[Figure]:
    yield from _hums(data)
    yield from _recordings(data)


def _hums(data: Path) -> Iterator[Figure]:
    for among_tunes in (False, True):
        task = melody_sets.siblings(data, among_tunes=among_tunes).half(tuning=False)
        with archive_of(data, task.folders) as archive:
            names = names_of(archive)
            present, absent = ask(archive, names, task), search(archive, names, task, absent=True)
        believed = np.concatenate([each.right[each.confidence >= 0.5] for each in present])
        found = np.mean([each.right[:1].any() and each.confidence[0] >= 0.5 for each in present])
        stored = sum(len(query.right) for query in task.queries)
        yield from accuracy(task.name, present)
        yield Figure(f"{task.name}: rightly found", float(found), 0.94)
        yield Figure(f"{task.name}: siblings believed", believed.sum() / stored, 0.75)
        yield Figure(f"{task.name}: beliefs that are right", believed.mean())
        yield from honesty(task.name, present, absent)


def _recordings(data: Path) -> Iterator[Figure]:
    task = melody_sets.makam(data).half(tuning=False)
    with archive_of(data, task.folders) as archive:
        names = names_of(archive)
        yield from accuracy(task.name, ask(archive, names, task), (0.95, 0.97))
        name, present = f"{task.name}, as a passage", ask(archive, names, task, as_passage=True)
        yield from accuracy(name, present, (0.95, 0.97))
        yield from honesty(name, present, search(archive, names, task, absent=True), floors=False)
    for stored_fast in (False, True):
        task = melody_sets.dances(data, stored_fast=stored_fast).half(tuning=False)
        with archive_of(data, task.folders) as archive:
            outcomes = search(archive, names_of(archive), task, absent=False)
            yield from accuracy(task.name, outcomes, (0.95, 0.97))
