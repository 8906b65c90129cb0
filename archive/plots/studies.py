"""Figures of classifiers, clusters and tune families."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap

from archive.plots.figure import COLOURS, Mask, count_table, figure, label
from archive.studies.clusters import ClusterMap, ClusterTable
from archive.studies.families.reading import Family
from query.classifiers.report import SEVERAL_OUTCOMES, Training
from query.clusters.report import Clustering

MOST_TABLE_ROWS = 20
MOST_FAMILIES = 30


def plot_training(training: Training, path: str | Path, mask: Mask = str) -> None:
    """Every trial against chance, and the best one's confusion matrix."""
    best, rows = training.trials[0], len(training.classes) + len(training.applied)
    classes = list(map(mask, training.classes))
    with figure(path, float(np.clip(1.6 + 0.17 * rows, 2.8, 6))) as drawn:
        trials, confusion = drawn.subplots(1, 2, width_ratios=(1, 1.5 if rows < 8 else 3.5))
        names = [f"{trial.features}, {trial.method}" for trial in training.trials]
        bars = trials.barh(names, [trial.mean_recall for trial in training.trials], 0.6)
        trials.bar_label(bars, fmt="%.2f", padding=2, size=7)
        trials.axvline(training.chance, color="black", linestyle=":", linewidth=1)
        trials.set(xlim=(0, 1), ylim=(max(len(names), 4) - 0.5, -0.5))
        trials.set_xlabel("mean recall\n(dotted: chance)")
        if training.several_to_an_item:
            count_table(confusion, best.confusion, classes, SEVERAL_OUTCOMES)
        else:
            applied = [f"{label(mask(value), 16)} (untaught)" for value in training.applied]
            counts = [*best.confusion, *training.applied.values()]
            count_table(confusion, counts, [*classes, *applied], classes)
            confusion.set_xlabel("answer")
        confusion.set(ylabel=f"catalogued {label(training.field)}", title=names[0])


def plot_clusters(
    clustering: Clustering,
    places: ClusterMap,
    table: ClusterTable | None,
    path: str | Path,
    mask: Mask = str,
) -> None:
    """The curves that chose k, the map, the self-organising map and the table."""
    has_table = table is not None and bool(table.rows)
    with figure(path, 6.2) as drawn:
        panels = drawn.subplot_mosaic("CM;ST" if has_table else "CM;SM")
        _curves(panels["C"], clustering)
        _map(panels["M"], places)
        _som(panels["S"], clustering)
        if table and has_table:
            rows = list(table.rows)[:MOST_TABLE_ROWS]
            numbers = [str(each.number) for each in clustering.clusters]
            count_table(
                panels["T"], [table.rows[row] for row in rows], list(map(mask, rows)), numbers
            )
            panels["T"].set(xlabel="cluster", title=f"Cluster × {label(table.heading, 40)}")


def plot_families(families: Sequence[Family], path: str | Path, mask: Mask = str) -> None:
    """The largest families, with a mark for each member at the strength of its best link."""
    families = families[:MOST_FAMILIES]
    with figure(path, 1.1 + 0.2 * max(len(families), 2)) as drawn:
        axes = drawn.subplots()
        for row, family in enumerate(families):
            strengths = [member.strength for member in family.members]
            colours = ["C1" if member.confirmed else "C0" for member in family.members]
            heights = row + np.linspace(-0.25, 0.25, len(strengths))
            axes.axhspan(row - 0.5, row + 0.5, color="0.95" if row % 2 else "1", zorder=0)
            axes.scatter(strengths, heights, 10, colours, clip_on=False)
        names = [
            f"{label(mask(str(family.title)), 40)} ({len(family.members)})" for family in families
        ]
        axes.set_yticks(range(len(families)), names)
        axes.set(xlim=(0, 1), ylim=(max(len(families), 1) - 0.5, -0.5), title="Tune families")
        axes.set_xlabel("each member's strongest link (orange: placed by a person)")


def _curves(axes: Axes, clustering: Clustering) -> None:
    ks, beside = [step.k for step in clustering.curve], axes.twinx()
    axes.plot(ks, [step.d for step in clustering.curve], "o-C0", markersize=4)
    beside.plot(ks, [step.silhouette for step in clustering.curve], "s--C5", markersize=3)
    axes.axvline(clustering.k, color="black", linestyle=":", linewidth=1)
    axes.set(xlabel="k", xticks=ks, title=f"k = {clustering.k}")
    axes.set_ylabel("D(k)", color="C0")
    beside.set_ylabel("silhouette", color="C5")
    beside.set_ylim(0, 1.1 * max(0.1, *(step.silhouette for step in clustering.curve)))
    beside.spines.right.set_visible(True)


def _map(axes: Axes, places: ClusterMap) -> None:
    clusters, points = np.array(places.clusters), np.array([places.x, places.y])
    size = float(np.clip(3000 / len(clusters), 0.5, 25))
    colours = np.array(COLOURS)[clusters - 1]
    axes.scatter(places.x, places.y, size, colours, linewidths=0, rasterized=len(clusters) > 2000)
    box = {"boxstyle": "circle,pad=0.2", "facecolor": "white", "alpha": 0.75, "linewidth": 0.5}
    for number in np.unique(clusters):
        x, y = np.median(points[:, clusters == number], axis=1)
        axes.annotate(str(number), (x, y), (6, 6), textcoords="offset points", bbox=box)
    axes.margins(0.08)
    axes.set(xticks=[], yticks=[], aspect="equal", adjustable="datalim", title="Map of the items")
    axes.spines[:].set_visible(False)


def _som(axes: Axes, clustering: Clustering) -> None:
    side, counts = clustering.som_side, np.array(clustering.som_counts)
    distances = np.reshape(clustering.som_distances, (side, side))
    axes.imshow(distances, cmap="Greys", vmax=1.3 * distances.max())
    rows, columns = np.divmod(np.arange(side**2), side)
    sizes = (110 / side) ** 2 * counts / counts.max()
    colours = ListedColormap(COLOURS)(np.array(clustering.som_clusters) - 1)
    axes.scatter(columns, rows, sizes, colours, edgecolors="white", linewidths=0.3)
    axes.set(xticks=[], yticks=[], title="Self-organising map")
    axes.set_xlabel("area: items in a cell; dark: far from its neighbours")
    axes.spines[:].set_visible(False)
