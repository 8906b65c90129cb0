"""A long melody goes through the networks in pieces, whose edges must leave no trace."""

import numpy as np
import pytest

from indexer import network
from indexer.melody.contour import contour_of
from indexer.melody.embeddings import embed_stored
from indexer.outline.outline import unfolded_outline
from indexer.pitch.track import PitchTrack


@pytest.mark.parametrize(
    "codes", [lambda x: embed_stored([contour_of(x)]), lambda x: unfolded_outline(x).steps]
)
def test_the_size_of_the_pieces_changes_nothing(codes, monkeypatch):
    semitones = np.random.default_rng(0).integers(12, size=400).repeat(30)
    track = PitchTrack((220 * 2 ** (semitones / 12)).astype(np.float32))
    whole = codes(track).astype(int)
    monkeypatch.setattr(network, "PIECE_STEPS", 50)
    differences = np.abs(codes(track) - whole)
    assert differences.max() <= 1  # Rounding may differ.
    assert differences.mean() < 1e-3
