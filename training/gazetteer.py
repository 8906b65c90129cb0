"""Writes the shipped gazetteer: `python -m training.gazetteer DATA/places`.

The source lists many villages twice, mixes scripts in its columns, and gives some villages their
neighbours' names. A place here is one record, with at most one main name in each language.
"""

import csv
import json
import re
import sys
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import combinations
from pathlib import Path

from archive.store.gazetteer import PATH, distance_km
from archive.text.folding import fold
from archive.text.names import is_greek, place_key, sound_key
from training.gazetteer_turkish import TURKISH_NAMES

CREDIT = (
    "Places: Who's On First (https://whosonfirst.org/docs/licenses/), with GeoNames (CC BY 4.0) "
    "and Wikidata (CC0); merged and cleaned, and some Turkish names added, which are model-made. "
    "Coast: Natural Earth, public domain."
)
SAME_PLACE_KM = 5.0  # The source's doubles lie up to 4 km apart, and true namesakes over 7.
_ENGLISH = ("Nicosia", "Limassol", "Larnaca", "Paphos", "Famagusta", "Kyrenia", "Morphou")
_NOT_THEIR_NAMES = ("Λιαπάδες Κέρκυρας", "Girne Kepuveia", "Koloni Piece of Land", "Pyrgos Lemesou")
# Records that hold the names of a namesake elsewhere. They keep only their own first name.
_MISNAMED = (101803281, 101850127, 101803447, 101875223, 101875201, 101803501, 1293501643)
_LOST_ALPHA = re.compile(r"ʼ(?=[α-ω])|'Α")
_TO_GREEK, _TO_LATIN = str.maketrans("oKú", "οΚύ"), str.maketrans("οΑ", "oA")
_LATIN = "a v g d e z i th i k l m n x o p r s s t y f ch ps o".split()  # noqa: SIM905


@dataclass
class Place:
    id: int
    name: str
    greek: list[str]
    turkish: list[str]
    others: list[str]
    position: tuple[float, float]

    @property
    def own_keys(self) -> set[str]:
        return set(map(_key, (self.name, *self.greek)))


def main(source: Path) -> None:
    with (source / "cyprus.tsv").open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        places = [place for place in map(_read, rows) if place.name not in _NOT_THEIR_NAMES]
    places = _without_doubles(places)
    for place in (each for each in places if each.id in TURKISH_NAMES):
        place.turkish[:0] = TURKISH_NAMES[place.id].split("; ")
    records = [_record(each, places) for each in sorted(places, key=lambda each: each.id)]
    coast = json.loads((source / "coast.geojson").read_bytes())["coordinates"][0]
    lines = ",\n".join(json.dumps(each, ensure_ascii=False) for each in records)
    head = f'"credit": {json.dumps(CREDIT)},\n"coast": {json.dumps(coast, separators=(",", ":"))}'
    PATH.write_text(f'{{{head},\n"places": [\n{lines}\n]}}\n', "utf-8")
    print(f"{len(records)} places")


def _key(name: str) -> str:
    return sound_key(place_key(name))


def _clean(name: str) -> str:
    """The source has lost some capital alphas, and has Latin letters in Greek words."""
    name = _LOST_ALPHA.sub("Ά", name)
    greek_letters = sum(map(is_greek, name))
    return name.translate(_TO_GREEK if 2 * greek_letters > len(name) else _TO_LATIN)


def _read(row: dict[str, str]) -> Place:
    def names(column: str) -> list[str]:
        listed = [] if int(row["wof_id"]) in _MISNAMED else row[column].split("; ")
        return [_clean(each) for each in listed if each and each not in _NOT_THEIR_NAMES]

    name = _clean(row["name"])
    greek = list(filter(is_greek, (name, *names("greek"))))
    latin = [x for x in (name, *names("english"), *names("greek")) if not is_greek(x)]
    turkish = [each for each in names("turkish") if not _has_lost_its_dots(each, greek)]
    position = float(row["latitude"]), float(row["longitude"])
    return Place(int(row["wof_id"]), name, greek, turkish, latin + names("turkish"), position)


def _without_doubles(places: list[Place]) -> list[Place]:
    """The fuller record of two gives the id and the position."""
    places = sorted(places, key=lambda x: (not is_greek(x.name), -len(x.greek + x.others), x.id))
    doubles: set[int] = set()
    for kept, other in combinations(places, 2):
        if doubles & {kept.id, other.id} or not _are_near(kept, other):
            continue
        names = {*kept.own_keys, *map(_key, kept.turkish)}
        is_same = _key(other.name) in names or set(map(_key, other.greek[:1])) & names
        if is_same or (not is_greek(other.name) and _is_like(other.name, kept.greek, 0.9)):
            doubles.add(other.id)
            kept.greek += other.greek
            kept.turkish += other.turkish
            kept.others += other.others
    return [each for each in places if each.id not in doubles]


def _record(place: Place, places: list[Place]) -> dict[str, object]:
    neighbours = {_key(x.name) for x in places if x is not place and _are_near(x, place)}
    main = {
        "el": next(iter(place.greek), None),
        "tr": next(iter(place.turkish), None),
        "en": _english(place),
    }
    others = {
        fold(name): name
        for name in reversed((*place.greek, *place.turkish, *place.others))
        if _key(name) not in neighbours and not re.match(r"(Saint|St\.?) ", name)
    }
    for name in filter(None, main.values()):
        others.pop(fold(name), None)
    return {
        "wof": place.id,
        **{language: name for language, name in main.items() if name},
        "at": place.position,
        "others": sorted(others.values()),
        "sounds": sorted(set(map(_key, filter(None, (*main.values(), *others.values()))))),
    }


def _english(place: Place) -> str:
    """The usual English name, or else the Greek one in Latin letters."""
    if usual := set(_ENGLISH).intersection(place.others):
        return usual.pop()
    return _romanised(place.greek[0]) if place.greek else place.name


def _has_lost_its_dots(turkish: str, greek: list[str]) -> bool:
    """Some "Turkish" names, such as Klırou, are only a romanised Greek one."""
    return "ı" in turkish and not re.search("[çğöşü]", turkish) and _is_like(turkish, greek, 0.7)


def _romanised(greek: str) -> str:
    text = re.sub("([αε])υ(?=[θκξπστφχψ])", r"\1f", fold(greek).replace("ου", "ou"))
    text = re.sub("([αε])υ", r"\1v", text).replace("γγ", "ng")
    text = re.sub(r"\bμπ", "b", text)
    return text.translate(dict(enumerate(_LATIN, ord("α")))).title().replace(" Tou ", " tou ")


def _is_like(name: str, greek: list[str], least: float) -> bool:
    return bool(greek) and SequenceMatcher(None, _key(name), _key(greek[0])).ratio() >= least


def _are_near(one: Place, other: Place) -> bool:
    return distance_km(one.position, other.position) < SAME_PLACE_KM


if __name__ == "__main__":
    main(Path(sys.argv[1]))
