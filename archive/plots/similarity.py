"""Figures of similar songs, of two songs, and of groups."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from archive.plots.figure import Mask, Say, count_table, figure, label
from archive.plots.variants import INK, PALE, draw_alignment, performance
from archive.queries.answers import Answer
from archive.queries.similar import Comparison
from query.similarity.groups import STEPS, GroupComparison
from query.similarity.kinds import KINDS

MOST_ANSWERS = 12
MOST_MATCHES = 25
MOST_CURVES = 6  # Past this, the distributions are drawn as a table.
MARKERS = dict(zip(KINDS, "os^D", strict=True))


def plot_similar(answers: Sequence[Answer], path: str | Path, mask: Mask = str) -> None:
    """For each answer, the matches' scores as bars, and each part's as a mark."""
    answers = answers[:MOST_ANSWERS]
    heights_in = [0.9 + 0.22 * min(len(answer.matches), MOST_MATCHES) for answer in answers]
    with figure(path, sum(heights_in)) as drawn:
        panels = drawn.subplots(len(answers), squeeze=False, height_ratios=heights_in)[:, 0]
        for axes, answer in zip(panels, answers, strict=True):
            _matches(axes, answer, mask)


def plot_comparison(comparison: Comparison, path: str | Path, say: Say = str.format) -> None:
    """The melodies aligned; beneath them the histograms at their best shift, and the scores."""
    alignment, items = comparison.alignment, (comparison.first, comparison.second)
    names = [
        f"{x}: {' · '.join(performance(item, 45))}" for x, item in zip("AB", items, strict=True)
    ]
    with figure(path, 6.4 if alignment else 2.6) as drawn:
        below: Figure | SubFigure = drawn
        if alignment:
            parts = drawn.add_gridspec(2, height_ratios=(4.4, 2))
            draw_alignment(drawn.add_subfigure(parts[0]), alignment, names, say)
            below = drawn.add_subfigure(parts[1])
        curves, bars = below.subplots(1, 2, width_ratios=(3, 1.2))
        _histograms(curves, comparison, ["A", "B"] if alignment else names, say)
        _scores(bars, comparison, say)


def plot_groups(comparison: GroupComparison, path: str | Path, mask: Mask = str) -> None:
    """The share of pairs in each step of similarity; for many groups, their mean similarities."""
    between = [each for each in comparison.distributions if each.first != each.second]
    if len(between) > MOST_CURVES:
        _means(comparison, path, mask)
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
        names = [f"{label(mask(x.first))} – {label(mask(x.second))} ({x.pairs:,})" for x in shown]
        axes.legend(bars, names, title=f"{label(comparison.heading, 40)} (pairs)", alignment="left")
        axes.set(xlabel=f"{comparison.using} similarity", ylabel="% of pairs", xlim=(0, 1))
        axes.set_xticks(np.linspace(0, 1, STEPS + 1))


def _histograms(axes: Axes, comparison: Comparison, names: list[str], say: Say) -> None:
    if histograms := comparison.histograms:
        moved = say(
            "{title}, moved by {cents} cents",
            title=names[1],
            cents=f"{histograms.shift_cents:+z.0f}".replace("-", "−"),
        )
        axes.fill_between(histograms.cents, histograms.first, color=PALE, lw=0, label=names[0])
        axes.plot(histograms.cents, histograms.second, INK, linewidth=0.8, label=moved)
        axes.legend(
            loc="lower left",
            bbox_to_anchor=(0, 1),
            ncols=1 + bool(comparison.alignment),
            borderpad=0,
        )
    else:
        axes.text(0.5, 0.5, say("not measured"), ha="center", transform=axes.transAxes)
    axes.set(xlabel=say("Cents above the tonic of A"), ylabel=say("Time, relative to the peak"))
    axes.set_ylim(0, 1.03)


def _scores(axes: Axes, comparison: Comparison, say: Say) -> None:
    match = comparison.match
    scores = {
        say("Melody"): match.scores["melody"],
        say("Motifs"): match.scores["motif"],
        say("Scale"): match.scores["tonal"],
        say("Timbre"): match.scores["timbre"],
        say("Overall"): match.score,
    }
    bars = axes.barh(list(scores), [each or 0 for each in scores.values()], 0.6, color="0.55")
    texts = [say("not measured") if each is None else f"{each:.2f}" for each in scores.values()]
    axes.bar_label(bars, texts, padding=2, size=7)
    axes.set(xlim=(0, 1), xlabel=say("Similarity"))
    axes.invert_yaxis()


def _means(comparison: GroupComparison, path: str | Path, mask: Mask) -> None:
    names = list(comparison.groups)
    means = np.full((len(names), len(names)), np.nan)
    for each in comparison.distributions:
        first, second = names.index(each.first), names.index(each.second)
        means[first, second] = means[second, first] = each.mean
    with figure(path, 6.0) as drawn:
        axes = drawn.subplots()
        shown = list(map(mask, names))
        count_table(axes, np.zeros(means.shape, int), shown, shown)
        axes.set_title(label(comparison.heading, 40))
        lowest, highest = np.floor(np.nanmin(means) * STEPS), np.ceil(np.nanmax(means) * STEPS)
        image = axes.imshow(means, aspect="auto", vmin=lowest / STEPS, vmax=highest / STEPS)
        drawn.colorbar(image, label=f"mean {comparison.using} similarity", shrink=0.6)


def _matches(axes: Axes, answer: Answer, mask: Mask) -> None:
    matches = answer.matches[:MOST_MATCHES]
    rows = np.arange(len(matches))
    axes.barh(rows, [match.score for match in matches], color="0.85", label="score")
    for number, (kind, marker) in enumerate(MARKERS.items()):
        scores = np.array([match.scores[kind] for match in matches], float)
        if np.isfinite(scores).any():
            axes.plot(scores, rows, f"{marker}C{number}", label=kind, markersize=4, clip_on=False)
    axes.set_yticks(rows, [label(mask(str(match.title)), 40) for match in matches])
    axes.set(xlim=(0, 1), xlabel="similarity", title=f"Nearest to {label(mask(answer.source), 60)}")
    axes.invert_yaxis()
    axes.legend(loc="upper left", bbox_to_anchor=(1.01, 1))
