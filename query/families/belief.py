"""The melody score of a pair, from its own likeness and its kinship, and the confidence in it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass

FULL_LIKENESS = 0.5
LIKENESS_WEIGHT = 0.35
# Outside a family kinship's root counts, for so much: in a small archive walks follow any link.
STRANGERS_SHARE = 0.55
# It is at least this within a family, and for a likeness that rises between these bounds.
ASSURED_KINSHIP, DOUBTFUL_LIKENESS, SURE_LIKENESS = 0.7, 0.17, 0.255
EVEN_SCORE, SCORE_SCALE = 0.5, 0.04

Reach = Mapping[str, float]  # The root of the share of walks that end at each item: a unit vector.


@dataclass(frozen=True)
class Standing:
    """An item's place among the others."""

    reach: Reach
    family_id: str | None = None


def kinship(first: Reach, second: Reach) -> float:
    """From 0 to 1, and the same both ways round."""
    return min(
        sum(first[each] * second[each] for each in sorted(first.keys() & second.keys())), 1.0
    )


def melody_score(likeness: float, first: Standing, second: Standing) -> float:
    """From 0 to 1, and the same both ways round."""
    kin = kinship(first.reach, second.reach)
    if first.family_id and first.family_id == second.family_id:
        kin = max(kin, ASSURED_KINSHIP)
    else:
        assured = (likeness - DOUBTFUL_LIKENESS) / (SURE_LIKENESS - DOUBTFUL_LIKENESS)
        kin = max(STRANGERS_SHARE * math.sqrt(kin), ASSURED_KINSHIP * min(assured, 1))
    return LIKENESS_WEIGHT * min(likeness / FULL_LIKENESS, 1) + (1 - LIKENESS_WEIGHT) * kin


def confidence(score: float) -> float:
    """That two items of this melody score are one tune."""
    return 1 / (1 + math.exp((EVEN_SCORE - score) / SCORE_SCALE))
