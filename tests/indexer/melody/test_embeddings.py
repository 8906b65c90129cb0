import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from archive.demo.tunes import compose, perform
from indexer.melody.contour import contour_of, stretched
from indexer.melody.embeddings import embed_queries, embed_stored

CONTOURS = [contour_of(perform(compose(seed))) for seed in range(3)]


@settings(max_examples=20)
@given(st.lists(st.integers(0, 300), min_size=3, max_size=3))
def test_a_melody_is_embedded_alike_whatever_is_ingested_beside_it(lengths):
    contours = [contour[:length] for contour, length in zip(CONTOURS, lengths, strict=True)]
    alone = np.concatenate([embed_stored([contour]) for contour in contours])
    differences = np.abs(embed_stored(contours).astype(int) - alone)
    assert (differences.max(axis=1)[alone[:, -1] >= 0] <= 1).all()


@settings(max_examples=10)
@given(st.integers(-2400, 2400))
def test_embeddings_are_the_same_in_every_key(cents):
    moved = CONTOURS[0].copy()
    moved["cents"] += cents
    np.testing.assert_allclose(*embed_queries([CONTOURS[0], moved], [1, 1]), atol=1e-3)


def test_stretching_keeps_each_onset_once():
    slower = stretched(CONTOURS[0], 2)
    assert (slower["cents"][::2] == CONTOURS[0]["cents"]).all()
    assert (np.flatnonzero(slower["onset"]) == 2 * np.flatnonzero(CONTOURS[0]["onset"])).all()
