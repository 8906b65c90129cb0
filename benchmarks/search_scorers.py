"""What each scorer adds: weights are fitted on the tuning half, and judged on the other."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import melody_sets
from benchmarks.archives import archive_of
from benchmarks.harness import Figure
from query.melody.fusion import Fusion
from training.melody.fusion import Trial, fit_weights, trials_of

STEPS = {
    "LAM alone": ("rhythm", "pitch"),
    "COSFIRE alone": ("motif",),
    "loose warping alone": ("loose",),
    "+ strict warping": ("loose", "strict"),
    "+ LAM": ("loose", "strict", "rhythm", "pitch"),
    "+ COSFIRE": ("loose", "strict", "rhythm", "pitch", "motif"),
    "+ the judge": ("loose", "strict", "rhythm", "pitch", "motif", "judge"),
    "the judge alone": ("judge",),
}


def run(data: Path) -> Iterator[Figure]:
    tuning: list[Trial] = []
    held_out = {}
    for task in (melody_sets.mirqbsh(data), melody_sets.ioacas(data), melody_sets.makam(data)):
        with archive_of(data, task.folders) as archive:
            tuning += trials_of(archive, task.half(tuning=True).queries[::2])
            held_out[task.name] = list(trials_of(archive, task.half(tuning=False).queries))
    for step, scorers in STEPS.items():
        fusion = Fusion(fit_weights(tuning, scorers), (0, 0), {})
        for name, trials in held_out.items():
            firsts = [
                each.right[fusion.fuse(each.scores, each.item_frames).argmax()] for each in trials
            ]
            yield Figure(f"{step}: {name}, top-1", float(np.mean(firsts)))
