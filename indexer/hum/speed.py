"""The speed at which the hum would be that of the mains.

Hum alone cannot show a half or a double speed: a motor rumbles at half the mains' frequency, and a
rectifier buzzes at twice it. So the melody must then lie too low or too high as well.
"""

import math

import numpy as np

from indexer.features.values import Frames, Summary
from indexer.hum.lines import Line, steady_lines
from indexer.pitch.track import PitchTrack

MAINS_HZ = (50, 60)
_DRIFT = 0.03  # Generators and battery recorders are off by so much, and it may be either.
_LOWEST_HZ, _NEARER_60_HZ, _HIGHEST_HZ = 42, 56, 68  # Cyprus has 50 Hz, which gets the doubt.
_HARMONIC_SHARE = 0.006
_WITH_HARMONICS_DB, _ALONE_DB = 12, 20
# About one real recording in five has a lower median pitch, and one in seven a higher.
_LOW_MELODY_HZ, _HIGH_MELODY_HZ = 200, 420
_SHORTEST_MELODY_S = 2
_BEHIND_DB = 3  # A motor's rumble lies further below the hum of the mains that drive it.


def hum(low_peaks: Frames, pitch: PitchTrack) -> Summary | None:
    lines = steady_lines(low_peaks.values)
    has_melody = pitch.voiced_s >= _SHORTEST_MELODY_S
    melody_hz = float(np.median(pitch.hz[pitch.hz > 0])) if has_melody else math.nan
    for line in sorted(lines):
        if _is_hum(line, lines) and (speed := _speed(line, lines, melody_hz)):
            return Summary({"speed": speed, "hum_hz": round(line.hz, 1)})
    return None


def _is_hum(line: Line, lines: list[Line]) -> bool:
    has_harmonics = any(_near(lines, n * line.hz, _HARMONIC_SHARE) for n in (2, 3))
    return line.prominence_db >= (_WITH_HARMONICS_DB if has_harmonics else _ALONE_DB)


def _speed(line: Line, lines: list[Line], melody_hz: float) -> float | None:
    second, third = (_near(lines, n * line.hz, _HARMONIC_SHARE) for n in (2, 3))
    mains = [x for hz in MAINS_HZ for n in (1, 2, 3) for x in _near(lines, n * hz, _DRIFT)]
    if any(_near([line], hz / 2, _DRIFT) for hz in MAINS_HZ):
        odd_db = max(each.prominence_db for each in (line, *third))
        leads = all(each.prominence_db <= odd_db + _BEHIND_DB for each in mains)
        return 2 if leads and melody_hz < _LOW_MELODY_HZ else None
    if any(_near([line], hz * 2, _DRIFT) for hz in MAINS_HZ):
        is_buzz = mains != [line] or (second and not third)
        return 0.5 if not is_buzz and melody_hz > _HIGH_MELODY_HZ else None
    is_own = (math.isclose(x.hz / line.hz, round(x.hz / line.hz), abs_tol=0.02) for x in mains)
    if _LOWEST_HZ < line.hz < _HIGHEST_HZ and line not in mains and all(is_own):
        return round(MAINS_HZ[line.hz > _NEARER_60_HZ] / line.hz, 3)
    return None


def _near(lines: list[Line], hz: float, share: float) -> list[Line]:
    return [each for each in lines if abs(each.hz - hz) <= share * hz]
