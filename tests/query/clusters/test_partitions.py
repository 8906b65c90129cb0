from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_mutual_info_score
from threadpoolctl import threadpool_limits

from query.clusters import maps
from query.clusters.agreement import agreement
from query.clusters.partitions import choose, divide, k_means, som_clusters
from query.clusters.traits import traits_of
from query.vectors import squared_distances


@pytest.fixture(autouse=True)
def _one_thread():
    with threadpool_limits(1):
        yield


def planted(count, dimensions, each=20):
    random, labels = np.random.default_rng(count), np.arange(count * each) % count
    points = random.normal(0, 3, (count, dimensions))[labels]
    points += random.normal(size=points.shape)
    return ((points - points.mean(axis=0)) / points.std(axis=0)).astype(np.float32), labels


@pytest.mark.parametrize("dimensions", [13, 62])
@pytest.mark.parametrize("count", [2, 3, 7, 10])
def test_planted_clusters_are_recovered(count, dimensions):
    points, labels = planted(count, dimensions)
    chosen = choose(divide(points, partial(k_means, points), 10))
    assert chosen.step.k == count
    assert agreement(chosen.labels, labels) == 1


def test_the_self_organising_map_recovers_them_too():
    points, labels = planted(4, 13)
    som = maps.self_organise(points)
    chosen = choose(divide(points, partial(som_clusters, som), 10))
    assert agreement(chosen.labels, labels) == 1
    assert som.distances[som.counts == 0].mean() > som.distances[som.counts > 0].mean()


def test_a_curve_worked_by_hand():
    """Four points on a line. Two clusters leave each 1 from its centre, and three leave two so:
    D(2) = 2⁻² / 1 and D(3) = 3⁻² / 0.5."""
    points = np.array([[0], [2], [10], [12]], np.float32)
    steps = [each.step for each in divide(points, partial(k_means, points), 3)]
    assert [step.error for step in steps] == [1, 0.5]
    assert [step.d for step in steps] == pytest.approx([1 / 4, 2 / 9], rel=1e-4)


@settings(max_examples=10)
@given(st.integers(2, 5), st.integers(2, 62))
def test_the_curve_is_the_papers(count, dimensions):
    points, _ = planted(count, dimensions)
    for division in divide(points, partial(k_means, points), 4):
        step, labels = division.step, division.labels
        error = sum(
            points[labels == n].var(axis=0).sum() * (labels == n).mean() for n in range(step.k)
        )
        assert step.d == pytest.approx(step.k ** (-2 / dimensions) / error, rel=1e-3)


def test_copies_of_three_points_make_three_clusters_and_finite_figures():
    points = np.tile(np.eye(3, dtype=np.float32), (6, 1))
    divisions = divide(points, partial(k_means, points), 9)
    assert choose(divisions).step.k == 3
    assert np.isfinite([list(vars(each.step).values()) for each in divisions]).all()


@pytest.mark.parametrize("each", [4, 40])
def test_neighbours_on_the_map_share_a_cluster(each, monkeypatch):
    monkeypatch.setattr(maps, "LANDMARKS", 60)
    points, labels = planted(3, 13, each)
    places = maps.lay_out(points)
    apart = squared_distances(places, places) + 9 * np.eye(len(places))
    assert (labels[apart.argmin(axis=1)] == labels).all()
    assert 0 <= places.min() < places.max() <= 1


def test_agreement_is_adjusted_mutual_information():
    random = np.random.default_rng(0)
    first = random.integers(4, size=500)
    second = np.where(random.random(500) < 0.6, 10 * first, 0) + random.integers(10, size=500)
    expected = adjusted_mutual_info_score(first, second)
    assert agreement(first, second) == pytest.approx(expected, abs=0.01)
    assert agreement(first, np.arange(500)) == 0


def test_a_cluster_is_described_by_what_stands_out():
    low_level, mid_level = np.zeros(49), np.zeros(13)
    low_level[[1, 2, 6]], mid_level[6] = 1.5, -1
    traits = traits_of({"low_level": low_level, "mid_level": mid_level})
    assert traits == ["bright sound", "no note that dominates"]
