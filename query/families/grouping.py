"""Joins items into families, by average linkage, within what people have said."""

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count
from statistics import fmean, median_low

from query.families.reach import Pair

# The mean kinship that joins two lone items, and two large groups: a mean of many is surer.
LONE_KINSHIP, CROWD_KINSHIP = 0.8, 0.3
SMALLER_POWER, LARGER_POWER = 0.3, 0.15  # how fast the size of each leads from one to the other
# The mean likeness of samples of two groups: less keeps them apart, and more joins them.
LEAST_LIKENESS, JOINING_LIKENESS = 0.1, 0.19
# Nor may it be weak, and lie so far below the likeness within one group, or within two large ones.
WIDEST_GAP, WIDEST_LARGE_GAP = 0.3, 0.07
STRONG_LIKENESS = 0.205  # A link of this strength gets two groups measured...
LEAST_MEASURED_MEMBERS, SAMPLE = 12, 6  # ...if they have so many members in all
# Two large groups are also one if they are nearly as alike as each is within, however loose.
LARGE_MEMBERS, SHARE_OF_WITHIN, LEAST_LARGE_LIKENESS = 16, 0.55, 0.08
FEW_PAIRS = 4  # One medley would sway their mean, so their lower median is taken.

Likenesses = Callable[[Sequence[str], Sequence[str]], Sequence[float]]


class Grouping:
    """Groups, each known by one member. Those that a person calls one tune are joined last."""

    def __init__(
        self, likenesses: Likenesses, same: Iterable[Pair] = (), different: Iterable[Pair] = ()
    ) -> None:
        self._likenesses = likenesses
        self._measured: dict[tuple[str, str, int, int], float] = {}
        self._groups, self._families = _Partition(), _Partition()
        self._barred: dict[str, set[str]] = defaultdict(set)  # By a family's leader: other items.
        for pair in same:
            self._families.join(*pair)
        for pair in different:
            for own, other in (pair, pair[::-1]):
                self._barred[self._families.leader(own)].add(other)

    @property
    def families(self) -> list[list[str]]:
        """Of two or more items."""
        return sorted(sorted(each) for each in self._families.members.values() if len(each) > 1)

    def join_kin(self, kinships: Iterable[tuple[Pair, float]]) -> None:
        totals: dict[str, dict[str, float]] = defaultdict(dict)
        queue: list[tuple[float, str, str]] = []

        def shortfall(first: str, second: str) -> float:
            fewer, more = sorted(len(self._groups.of(each)) for each in (first, second))
            doubt = fewer**-SMALLER_POWER * more**-LARGER_POWER
            needed = CROWD_KINSHIP + (LONE_KINSHIP - CROWD_KINSHIP) * doubt
            return needed - totals[first].get(second, 0.0) / (fewer * more)

        def propose(first: str, second: str) -> None:
            if (own := shortfall(first, second)) <= 0:
                heapq.heappush(queue, (own, first, second))

        for (first, second), own in kinships:
            totals[first][second] = totals[second][first] = own
            if own >= LONE_KINSHIP:
                propose(first, second)
        while queue:
            own, first, second = heapq.heappop(queue)
            is_current = shortfall(first, second) == own  # Else one of them has grown since.
            if is_current and self._is_borne_out(first, second) and self._join(first, second):
                kept = self._groups.leader(first)
                _pool(totals, second if kept == first else first, kept)
                for other in totals[kept]:
                    propose(kept, other)

    def join_alike(self, links: Mapping[Pair, float]) -> None:
        """Walks do not cross a large family, so its parts are measured against each other."""
        strong = sorted((-own, pair) for pair, own in links.items() if own >= STRONG_LIKENESS)
        for _, pair in strong:
            first, second = map(self._groups.leader, pair)
            if first != second and self._are_alike(first, second):
                self._join(first, second)

    def _are_alike(self, first: str, second: str) -> bool:
        sizes = [len(self._groups.of(each)) for each in (first, second)]
        if sum(sizes) < LEAST_MEASURED_MEMBERS:
            return False
        between = self._measure(first, second)
        if min(sizes) >= LARGE_MEMBERS:
            within = fmean(self._measure(each, each) for each in (first, second))
            if between >= max(SHARE_OF_WITHIN * within, LEAST_LARGE_LIKENESS):
                return True
        return between >= JOINING_LIKENESS and self._is_borne_out(first, second)

    def _is_borne_out(self, first: str, second: str) -> bool:
        """Walks cross a medley, and count the takes of one singer as so many witnesses."""
        sizes = {each: len(self._groups.of(each)) for each in (first, second)}
        within = [self._measure(each, each) for each in sizes if sizes[each] > 1] or [1.0]
        needed = min(max(max(within) - WIDEST_GAP, LEAST_LIKENESS), STRONG_LIKENESS)
        if min(sizes.values()) >= SAMPLE:  # Two well attested tunes may just be alike.
            needed = max(needed, min(min(within) - WIDEST_LARGE_GAP, JOINING_LIKENESS))
        return self._measure(first, second) >= needed

    def _measure(self, *leaders: str) -> float:
        """Again only when either has doubled. Ids are hashes, so the least are a fair sample."""
        first, second = sorted(leaders)
        own, other = self._groups.of(first), self._groups.of(second)
        key = first, second, len(own).bit_length(), len(other).bit_length()
        if key not in self._measured:
            size = SAMPLE if min(len(own), len(other)) < LARGE_MEMBERS else LARGE_MEMBERS
            samples = heapq.nsmallest(size, own), heapq.nsmallest(size, other)
            halves = samples[0][::2], samples[0][1::2]
            found = self._likenesses(*(halves if first == second else samples)) or [0.0]
            self._measured[key] = fmean(found) if len(found) > FEW_PAIRS else median_low(found)
        return self._measured[key]

    def _join(self, first: str, second: str) -> bool:
        own, other = map(self._families.leader, (first, second))
        if own != other:
            if any(self._families.leader(each) == other for each in self._barred.get(own, ())):
                return False
            barred = self._barred.pop(own, set()) | self._barred.pop(other, set())
            self._barred[self._families.join(own, other)] = barred
        self._groups.join(first, second)
        return True


def _pool(totals: dict[str, dict[str, float]], gone: str, kept: str) -> None:
    """Add one group's sums of kinship to those of the group that it has joined."""
    for other, total in totals.pop(gone).items():
        del totals[other][gone]
        if other != kept:
            totals[kept][other] = totals[other][kept] = total + totals[kept].get(other, 0.0)


class _Partition:
    def __init__(self) -> None:
        self.members: dict[str, list[str]] = {}
        self._leaders: dict[str, str] = {}

    def leader(self, item_id: str) -> str:
        return self._leaders.get(item_id, item_id)

    def of(self, leader: str) -> list[str]:
        return self.members.get(leader) or [leader]

    def join(self, first: str, second: str) -> str:
        gone, kept = sorted(map(self.leader, (first, second)), key=lambda each: len(self.of(each)))
        if gone != kept:
            moved = self.members.pop(gone, [gone])
            self.members.setdefault(kept, [kept]).extend(moved)
            self._leaders.update(dict.fromkeys(moved, kept))
        return kept


def keep_ids(
    families: Sequence[Sequence[str]],
    named: Mapping[str, str],
    before: Mapping[str, str],
    taken: Callable[[str], bool],
) -> list[str]:
    """An id for each family: the one that it was `named` under, or that most of it had `before`."""
    shares: dict[tuple[int, str], int] = defaultdict(int)
    for number, members in enumerate(families):
        for each in before.keys() & members:
            shares[number, before[each]] += 1
    ids = {n: named[x] for n, members in enumerate(families) for x in members if x in named}
    used = set(named.values())
    for number, old in sorted(shares, key=lambda key: (-shares[key], key)):
        if number not in ids and old not in used:
            ids[number] = old
            used.add(old)
    for number, members in enumerate(families):
        fresh = (f"f{each[1:]}{suffix or ''}" for suffix in count() for each in members)
        if number not in ids:
            ids[number] = next(each for each in fresh if each not in used and not taken(each))
            used.add(ids[number])
    return [ids[number] for number in range(len(families))]
