import numpy as np

from indexer.outline.warping import DIMENSIONS, Costs, follow, levelled


def test_a_gain_does_not_depend_on_what_memory_held_before(monkeypatch):
    random = np.random.default_rng(0)
    rows = [levelled(random.normal(size=(count, DIMENSIONS))) for count in (40, 37)]
    monkeypatch.setattr(np, "empty", lambda shape, dtype=float: np.full(shape, 2e9, dtype))
    gains, _ = follow(rows, np.array([[0, 1, 0]]), Costs())
    assert gains[0] < 0  # Noise follows noise no better than chance.
