"""How likely it is that two neighbouring pieces of music are different songs."""

from dataclasses import dataclass

import numpy as np

from indexer.features.values import Frames
from query.songs.change import Novelty
from query.songs.repeats import Repeats
from query.songs.source import Sources

REACH_S = 20.0  # So much of each piece is compared.
BREATH_S, OPEN_PAUSE_S, LONGEST_STANZA_PAUSE_S = 2.0, 5.0, 9.0
SHORTEST_SONG_S = 4.0
MOST_LINES = 2
NEAR_S = 1.5  # Repeats place a boundary about so well.
# The log odds that each sign adds. Those of talk and of a long pause are set; the others were
# chosen on the benchmark's tuning tapes, starting from a logistic regression.
WEIGHTS = {
    "bias": -9.8,
    "sudden change": 7.4,
    "pause": 4.0,
    "open pause": 0.2,
    "long pause": 1.0,
    "talk": 4.0,
    "source": 4.4,
    "scale": 1.3,
    "going on": -4.8,
    "repeats within": 5.2,
    "band pauses": 2.9,
    "band plays on": -7.5,
    "length": -1.0,
}


@dataclass(frozen=True, order=True)
class Piece:
    start_s: float
    end_s: float
    talk_s: float  # just before it


@dataclass(frozen=True, eq=False)
class Evidence:
    novelty: Novelty
    sources: Sources
    repeats: Repeats
    band: Frames  # the chance that instruments play in several parts

    def signs(self, earlier: Piece, later: Piece) -> dict[str, float]:
        before_s = max(earlier.start_s, earlier.end_s - REACH_S), earlier.end_s
        after_s = later.start_s, min(later.end_s, later.start_s + REACH_S)
        pause_s, sides_s = later.start_s - earlier.end_s, (before_s, after_s)
        breath_s = min(pause_s, BREATH_S)
        _, scale = self.novelty.change(*np.array(sides_s))
        near_s = earlier.end_s - NEAR_S, later.start_s + NEAR_S
        at_seam = bool(self.repeats.seams_s(*near_s))  # as good as a pause
        across = self.repeats.lines_across(*near_s).min()
        within = min(self.repeats.lines_across(*each).max() for each in sides_s) - across
        going_on = self.repeats.going_on(before_s, after_s)
        band = [self.band.between(*each).values.mean() for each in sides_s]
        return {
            "bias": 1,
            "sudden change": not (pause_s or at_seam),
            "pause": BREATH_S if at_seam else breath_s,
            # Unless a repeat bridges it, a pause tells more the longer it is.
            "open pause": (min(pause_s, OPEN_PAUSE_S) - breath_s) * max(1 - 2 * going_on, 0),
            "long pause": max(pause_s - LONGEST_STANZA_PAUSE_S, 0),
            "talk": later.talk_s,
            "source": self.sources.strangeness(*sides_s) * (1 + breath_s) / (1 + BREATH_S),
            "scale": float(scale),
            "going on": going_on,
            # A band's piece has sections that are each played twice, and is still one piece.
            "repeats within": min(max(within, 0), MOST_LINES) / (1 + across) * (1 - min(band)),
            "band pauses": max(band) * breath_s,
            "band plays on": max(band) * (not pause_s),
            # Short pieces show less change than they hold.
            "length": np.log(min(end_s - start_s for start_s, end_s in sides_s) / REACH_S),
        }

    def log_odds(self, earlier: Piece, later: Piece) -> float:
        total = sum(WEIGHTS[name] * sign for name, sign in self.signs(earlier, later).items())
        is_stub = min(each.end_s - each.start_s for each in (earlier, later)) < SHORTEST_SONG_S
        is_near = later.start_s - earlier.end_s < BREATH_S and not later.talk_s
        # Too short to be a song, it joins a neighbour after all else has been tried.
        return min(total, -1e-6) if is_stub and is_near else total
