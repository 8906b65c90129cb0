"""The places and people of a published archive, made anew from its own items alone."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from archive.catalogue.authorities.indexing import items_of
from archive.catalogue.authorities.linking import Mention, mentions
from archive.catalogue.authorities.public_names import PublicNames, public_names
from archive.catalogue.authorities.records import (
    OTHER,
    PERSON,
    PLACE,
    WITHDRAWN,
    Kind,
    Record,
    register,
    shipped_places,
)
from archive.publishing.selection import Chosen
from archive.store import authorities, rows
from archive.store.authorities import ID, LINKS, NAMES, POSITIONS
from archive.text.names import read_person
from indexer.store.database import Database

_POSITION_DIGITS = 2  # About a kilometre, since a place of one's own may be a singer's house.

Shown = list[tuple[str, Mention]]  # Item, and a mention under the name that is published.


def write_authorities(source: Database, target: Database, chosen: Sequence[Chosen]) -> None:
    """Call it once the values are written. Each is then linked as in the working archive."""
    hidden = public_names(register(source, PERSON))
    shown = list(_shown(source, chosen, hidden))
    published = {each.item.id for each in chosen}
    ids = _write_people(target, [each for each in shown if each[1].kind is PERSON])
    for place in dict.fromkeys(x.record for _, x in shown if x.kind is PLACE and x.record):
        ids[place.id] = _write_place(target, _as_published(source, place, published, hidden))
    wanted = {(item_id, x.field, x.name): ids.get(x.id) for item_id, x in shown}
    for item_id, own in mentions(target, published).items():
        for each in own:
            record_id = wanted.get((item_id, each.field, each.name))
            if record_id != (each.record and each.record.id) and (record_id or each.kind is PLACE):
                link = {"item_id": item_id, "kind": each.kind.name, "name": each.name}
                rows.insert(target, LINKS, [link | {ID: record_id}])


def _shown(
    source: Database, chosen: Sequence[Chosen], hidden: PublicNames
) -> Iterator[tuple[str, Mention]]:
    published = {each.item.id: each.values for each in chosen}
    for item_id, own in sorted(mentions(source, published).items()):
        people = [each for each in own if each.kind is PERSON]
        for each in own:
            typed = (
                hidden.value(each)
                if each.kind is PERSON
                else hidden.text(each.typed, people, each.field)
            )
            if typed not in published[item_id].get(each.field, ()):
                continue
            if each.kind is PLACE:
                yield item_id, replace(each, name=typed)
            elif typed == each.typed:
                yield item_id, each
            else:  # All who share a public name are one, lest their items be told apart.
                yield item_id, replace(each, name=read_person(typed).name, candidates=())


def _write_people(target: Database, shown: Shown) -> dict[str, str]:
    """A record only where spellings are joined or namesakes parted. Gives the published ids."""
    names: dict[str, dict[str, str]] = defaultdict(dict)
    first_items: dict[str, str] = {}
    for item_id, each in shown:
        names[each.id].setdefault(PERSON.key(each.name), each.name)
        first_items.setdefault(each.id, item_id)
    uses, ids = Counter(key for own in names.values() for key in own), {}
    for person_id, own in names.items():
        has_namesake = any(uses[key] > 1 for key in own)
        if has_namesake or len(own) > 1:
            ids[person_id] = PERSON.id_for(min(own), first_items[person_id] * has_namesake)
            _add(target, PERSON, ids[person_id], [(name, OTHER) for name in own.values()])
    return ids


def _as_published(
    source: Database, place: Record, published: Collection[str], hidden: PublicNames
) -> Record:
    """Less the spellings that only other items have."""

    def may_show(name: str) -> bool:
        having = items_of(source, PLACE.fields, (), [name])
        return not having or not having.isdisjoint(published)

    shipped = [x for each in place.ids for x in _shipped_names(each) if x in place.names]
    main = {x: y if y in shipped else hidden.text(y, ()) for x, y in place.main_names.items()}
    own = [hidden.text(x, ()) for x in place.names if x not in shipped and may_show(x)]
    return replace(place, names=(*main.values(), *shipped, *own) or ("?",), main_names=main)


def _write_place(target: Database, place: Record) -> str:
    """Only how it differs from the shipped one, if there is one."""
    old = shipped_places().get(place.id) or Record((), ())
    position = place.position and tuple(round(each, _POSITION_DIGITS) for each in place.position)
    place_id = place.id if old.ids else PLACE.id_for(place.name, str(position))
    names = [(name, x) for x, name in place.main_names.items() if name != old.main_names.get(x)]
    names += [(name, OTHER) for name in place.names if name not in old.names]
    names += [(name, WITHDRAWN) for name in old.names if name not in place.names]
    _add(target, PLACE, place_id, names)
    if position and place.position != old.position:
        row = {ID: place_id, "latitude": position[0], "longitude": position[1]}
        rows.insert(target, POSITIONS, [row])
    return place_id


def _shipped_names(place_id: str) -> tuple[str, ...]:
    return place.names if (place := shipped_places().get(place_id)) else ()


def _add(target: Database, kind: Kind, record_id: str, names: Sequence[tuple[str, str]]) -> None:
    authorities.add(target, kind.name, record_id)
    rows.insert(target, NAMES, [{ID: record_id, "name": x, "standing": y} for x, y in names])
