"""What a family suggests for its members: its name, and the `foni` that people gave the others."""

from collections import Counter
from collections.abc import Iterable

from archive.catalogue.values import entered
from archive.store import computed, families
from archive.store.computed import Computed
from archive.store.families import FIELD
from archive.store.fields import Field, header_key, stored_field
from archive.text.folding import fold
from indexer.store.database import Database

NAME_FIELD, FONI_FIELD = "tune_name", "foni"
LEAST_SHARE = 0.5  # of the members that have any foni


def sway_offers(fields: Iterable[str]) -> bool:
    return not {header_key(NAME_FIELD), FONI_FIELD}.isdisjoint(map(header_key, fields))


def make_offers(database: Database) -> None:
    fonis = entered(database, FONI_FIELD)
    known = set(families.family_ids(database, {*fonis, *families.namings(database)}).values())
    members = {each: computed.select(database, field=FIELD, value=each) for each in known}
    names = families.names(database, members)
    # The user's own column of such names takes the offer, however its header is spelt.
    name_field = (stored_field(database, NAME_FIELD) or Field(NAME_FIELD)).name
    named, offered = [], []
    for family_id, own in members.items():
        given = [fonis[each.item_id] for each in own if each.item_id in fonis]
        spellings = Counter(sorted(foni for each in given for foni in each))
        commonest = {fold(foni): foni for foni, _ in reversed(spellings.most_common())}
        counts = Counter(key for each in given for key in set(map(fold, each)))
        for each in own:
            sure = each.probability or 0.0
            if family_id in names:
                named.append(Computed(each.item_id, FIELD, name_field, names[family_id], sure))
            offered += [
                Computed(each.item_id, FIELD, FONI_FIELD, commonest[key], round(sure * share, 4))
                for key, count in counts.items()
                if each.item_id not in fonis and (share := count / len(given)) >= LEAST_SHARE
            ]
    if name_field != NAME_FIELD:
        computed.replace(database, FIELD, NAME_FIELD, [])
    computed.replace(database, FIELD, name_field, named)
    computed.replace(database, FIELD, FONI_FIELD, offered)
