"""Figures of similar songs, and of groups."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from archive.plots.figure import count_table, figure, label
from archive.queries.answers import Answer
from query.similarity.groups import STEPS, GroupComparison
from query.similarity.kinds import KINDS

MOST_ANSWERS = 12
MOST_MATCHES = 25
MOST_CURVES = 6  # Past this, the distributions are drawn as a table.
MARKERS = dict(zip(KINDS, "os^D", strict=True))


def plot_similar(answers: Sequence[Answer], path: str | Path) -> None:
    """For each answer, the matches' scores as bars, and each part's as a mark."""
    answers = answers[:MOST_ANSWERS]
    heights_in = [0.9 + 0.22 * min(len(answer.matches), MOST_MATCHES) for answer in answers]
    with figure(path, sum(heights_in)) as drawn:
        panels = drawn.subplots(len(answers), squeeze=False, height_ratios=heights_in)[:, 0]
        for axes, answer in zip(panels, answers, strict=True):
            _matches(axes, answer)


def plot_groups(comparison: GroupComparison, path: str | Path) -> None:
    """The share of pairs in each step of similarity; for many groups, their mean similarities."""
    between = [each for each in comparison.distributions if each.first != each.second]
    if len(between) > MOST_CURVES:
        _means(comparison, path)
        return
    shown = comparison.distributions if len(between) == 1 else between
    with figure(path, 3.0) as drawn:
        axes, width = drawn.subplots(), 0.85 / STEPS / len(shown)
        bars = [
            axes.bar(
                (np.arange(STEPS) + 0.5) / STEPS + (number - (len(shown) - 1) / 2) * width,
                100 * np.array(each.counts) / sum(each.counts),
                width,
            )
            for number, each in enumerate(shown)
        ]
        names = [f"{label(each.first)} – {label(each.second)} ({each.pairs:,})" for each in shown]
        axes.legend(bars, names, title=f"{label(comparison.field)} (pairs)", alignment="left")
        axes.set(xlabel=f"{comparison.using} similarity", ylabel="% of pairs", xlim=(0, 1))
        axes.set_xticks(np.linspace(0, 1, STEPS + 1))


def _means(comparison: GroupComparison, path: str | Path) -> None:
    names = list(comparison.groups)
    means = np.full((len(names), len(names)), np.nan)
    for each in comparison.distributions:
        first, second = names.index(each.first), names.index(each.second)
        means[first, second] = means[second, first] = each.mean
    with figure(path, 6.0) as drawn:
        axes = drawn.subplots()
        count_table(axes, np.zeros(means.shape, int), names, names)
        lowest, highest = np.floor(np.nanmin(means) * STEPS), np.ceil(np.nanmax(means) * STEPS)
        image = axes.imshow(means, aspect="auto", vmin=lowest / STEPS, vmax=highest / STEPS)
        drawn.colorbar(image, label=f"mean {comparison.using} similarity", shrink=0.6)


def _matches(axes: Axes, answer: Answer) -> None:
    matches = answer.matches[:MOST_MATCHES]
    rows = np.arange(len(matches))
    axes.barh(rows, [match.score for match in matches], color="0.85", label="score")
    for number, (kind, marker) in enumerate(MARKERS.items()):
        scores = np.array([match.scores[kind] for match in matches], float)
        if np.isfinite(scores).any():
            axes.plot(scores, rows, f"{marker}C{number}", label=kind, markersize=4, clip_on=False)
    axes.set_yticks(rows, [label(match.title, 40) for match in matches])
    axes.set(xlim=(0, 1), xlabel="similarity", title=f"Nearest to {label(answer.source, 60)}")
    axes.invert_yaxis()
    axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1))
