"""Query expansion: what a singer may have meant, for a query that matches nothing as it stands."""

from collections.abc import Iterator

import numpy as np

from indexer.melody.contour import Contour

PART_SHARE, SHORTEST_PART_FRAMES = 0.6, 44
INTERVAL_SCALES = (0.78, 1.3)
CENTRE_REACH_FRAMES = 60


def expansions(query: Contour) -> Iterator[tuple[Contour, slice]]:
    """Each is a version of the query, and the passage of it to search with."""
    frames = int(PART_SHARE * len(query))
    if frames >= SHORTEST_PART_FRAMES:  # A bar was skipped, or an interlude differs.
        yield query, slice(0, frames)
        yield query, slice(len(query) - frames, len(query))

    # Every leap was too wide, or too narrow.
    numbers = np.arange(len(query))
    nearness = (CENTRE_REACH_FRAMES - np.abs(numbers[:, None] - numbers)).clip(min=0)
    centre = nearness @ query["cents"] / nearness.sum(axis=1)
    for scale in INTERVAL_SCALES:
        rescaled = query.copy()
        rescaled["cents"] = centre + scale * (query["cents"] - centre)
        yield rescaled, slice(0, len(query))
