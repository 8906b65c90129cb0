"""Places and people as a page names them: in the reader's language, with the other beside it."""

from dataclasses import dataclass

from archive.catalogue.authorities.indexing import FILTERS
from archive.catalogue.authorities.linking import Mention, counted, mentions
from archive.catalogue.authorities.records import KIND_OF_FIELD, PERSON, PLACE, Record, register
from archive.catalogue.authorities.spots import spot
from archive.catalogue.items import Item
from archive.catalogue.search.results import FacetValue
from archive.store.fields import SPOT
from archive.store.search import spellings_of
from archive.studies.families.reading import load_family
from archive.web.language import Language
from indexer.store.database import Database

PATHS = {PLACE: "/places", PERSON: "/people"}


@dataclass(frozen=True)
class Name:
    text: str
    beside: tuple[str, ...] = ()


class Naming:
    def __init__(self, database: Database, language: Language) -> None:
        self._database, self._language = database, language

    def of_record(self, record: Record) -> Name:
        return Name(record.name_in(self._language.code), record.beside(self._language.code))

    def of_mention(self, mention: Mention) -> Name:
        """A person goes by the name that the item has."""
        place = mention.record if mention.kind is PLACE else None
        return self.of_record(place) if place else Name(mention.name)

    def of_facet(self, field: str, value: FacetValue) -> Name:
        record = self._stored(field, value.id) if value.id else None
        if record and record.main_names:
            return self.of_record(record)
        return Name(self._language.value(field, value.value))

    def of_filter(self, field: str, value: str) -> Name:
        if field == "family" and (family := load_family(self._database, value, linked=False)):
            is_named = family.title and family.title not in family.member_ids
            return Name(str(family.title) if is_named else self._language.say("Untitled"))
        if field not in FILTERS:
            return Name(self._language.value(field, value))
        if record := self._stored(field, value):
            return self.of_record(record)
        if at := spot(value, max(spellings_of(self._database, [SPOT], value), default="")):
            return self.of_record(at)
        return Name(min(spellings_of(self._database, FILTERS[field], value), default=value))

    def places(self, item: Item) -> list[Mention]:
        return counted(mentions(self._database, [item.id], [PLACE])[item.id], PLACE)

    def address(self, record: Record) -> str:
        return f"{PATHS[record.kind]}/{record.id}"

    def _stored(self, field: str, record_id: str) -> Record | None:
        return register(self._database, KIND_OF_FIELD.get(field, PERSON)).by_id.get(record_id)
