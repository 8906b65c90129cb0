"""The matches of a query by tune: as the search grouped them, and as the families know them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence

from archive.catalogue.families import title_of_family
from archive.queries.answers import Match, Tune
from archive.store import families
from indexer.store.database import Database


def family_of(database: Database, item_id: str) -> list[str]:
    """The members of an item's family; none if it has none."""
    family_ids = families.family_ids(database, [item_id]).values()
    return [each for ids in families.members(database, family_ids).values() for each in ids]


def name_tunes(
    database: Database,
    matches: Sequence[Match],
    groups: Sequence[Sequence[str]],
    only: Collection[str] | None,
    exclude: Collection[str],
) -> tuple[Tune, ...]:
    """A group takes the family of its best member that has one. Groups of one family are joined."""
    family_ids = families.family_ids(database, [each for group in groups for each in group])
    performances: dict[tuple[str | None, str], set[str]] = defaultdict(set)
    for group in _as_corrected(database, groups):
        family_id = next((family_ids[each] for each in group if each in family_ids), None)
        performances[family_id, family_id or group[0]].update(group)

    known = [family_id for family_id, _ in performances if family_id]
    names, members = families.names(database, known), families.members(database, known)
    grouped = set().union(*performances.values(), exclude)
    tunes = []
    for (family_id, _), ids in performances.items():
        others = set(members.get(family_id or "", ())) - grouped
        ids.update(others if only is None else others.intersection(only))
        if listed := [match for match in matches if match.id in ids]:
            name: str | None = listed[0].title
            if family_id:
                name = names.get(family_id) or title_of_family(database, members[family_id])
            match_ids = tuple(match.id for match in listed)
            tunes.append(Tune(name, family_id, listed[0].confidence or 0.0, len(ids), match_ids))
    places = {match.id: place for place, match in enumerate(matches)}
    return tuple(sorted(tunes, key=lambda tune: places[tune.match_ids[0]]))


def _as_corrected(database: Database, groups: Sequence[Sequence[str]]) -> Iterator[list[str]]:
    """Items that a person has parted are not one tune, however alike they sound."""
    apart = defaultdict(set)
    ids = [each for group in groups if len(group) > 1 for each in group]
    for first, second, is_same in families.corrections(database, ids):
        if not is_same:
            apart[first].add(second)
            apart[second].add(first)
    for group in groups:
        parts: list[list[str]] = [[]]
        for item_id in group:
            next(part for part in parts if apart[item_id].isdisjoint(part)).append(item_id)
            parts += [[]] * bool(parts[-1])
        yield from parts[:-1]
