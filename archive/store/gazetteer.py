"""The shipped places of Cyprus and its coast. `training/gazetteer.py` writes the file."""

import json
import math
from functools import cache
from pathlib import Path
from typing import Any

PATH = Path(__file__).with_name("gazetteer.json")
KM_A_DEGREE = 111.2
NARROWING = math.cos(math.radians(35.1))  # Of a degree of longitude, in the island's middle.

Position = tuple[float, float]  # Latitude and longitude.


def places() -> list[dict[str, Any]]:
    """Each has `wof`, its id in Who's On First, `at`, `others`, and some of `el`, `tr` and `en`.

    `sounds` has the `sound_key` of its names, which every command would else have to work out.
    """
    return _read()["places"]


def coast() -> list[Position]:
    return [(latitude, longitude) for longitude, latitude in _read()["coast"]]


def distance_km(one: Position, other: Position) -> float:
    """Good for Cyprus alone."""
    return KM_A_DEGREE * math.hypot(one[0] - other[0], NARROWING * (one[1] - other[1]))


@cache
def _read() -> dict[str, Any]:
    return json.loads(PATH.read_bytes())
