from functools import partial

import numpy as np
import pytest

from archive import FonesError
from query.clusters import partitions
from query.clusters.clustering import _without_outliers


@pytest.mark.parametrize("method", ["k-means", "som"])
def test_clusters_are_stored_described_and_seen_to_follow_the_performer(sounding, method):
    clustering = sounding.cluster(features="low", method=method)
    assert clustering == sounding.clustering()
    assert [each.size for each in clustering.clusters] == [5, 5]
    assert all(each.traits for each in clustering.clusters)
    assert sum(clustering.som_counts) == 10
    assert sorted(sounding.cluster_table("instrument").rows.values()) == [[0, 4], [4, 0]]
    assert not sounding.cluster_table("instrument").follows_performer
    assert sounding.cluster_table("tradition").follows_performer
    members = sounding.cluster_members(1)
    assert sorted(each.id for each in members) == sounding.item_ids({"cluster": "1"})
    assert len({each.title[:-1] for each in members}) == 1
    assert sounding.cluster_map("tradition").values.count("A") == 4


def test_notation_is_clustered_on_its_pitch_and_silence_is_left_out(notated):
    clustering = notated.cluster(k=3)
    assert (clustering.features, clustering.dimensions, clustering.left_out) == ("mid", 13, 1)
    assert (clustering.k, [step.k for step in clustering.curve]) == (3, list(range(2, 11)))
    notated.remove("twin")
    assert len(notated.cluster_map().ids) == 20


def test_a_filter_leaves_no_trace_of_other_items(notated):
    notated.cluster()
    notated.cluster(where={"makam": "Rast"})
    assert list(notated.cluster_map().ids) == notated.item_ids({"makam": "Rast"})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"features": "low"}, "0 have sound"),
        ({"k": 11}, "from 2 to 10"),
        ({"where": {"performer": "P0"}}, "3 have a melody, and it takes 4"),
    ],
)
def test_what_cannot_be_clustered_gets_a_plain_message(notated, options, message):
    with pytest.raises(FonesError, match=message):
        notated.cluster(**options)
    assert notated.clustering() is None


def test_one_far_outlier_does_not_hide_two_groups():
    random = np.random.default_rng(0)
    points = random.normal(size=(45, 20)) + np.where(np.arange(45) % 2, 1, -1)[:, None]
    points[0] = 30 * random.choice([-1, 1], 20)
    points = _without_outliers(points - points.mean(axis=0))
    labels = partitions.choose(
        partitions.divide(points, partial(partitions.k_means, points), 10)
    ).labels
    assert sorted(np.bincount(labels)) == [22, 23]
