"""The site's three languages. `translations.json` gives each English text in Greek and Turkish."""

import json
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from datasette import Request

from archive.store.fields import standard_field
from archive.text.terms import TERMS
from indexer.tonal.names import IN_TURKISH

LANGUAGES = {"en": "English", "el": "Ελληνικά", "tr": "Türkçe"}
COOKIE = "fones_language"
_TRANSLATED = ("el", "tr")
_FIELDS_WITH_TERMS = ("texture", "vocal_forces", "instrument", "access", "kind")
_FIELD_NAMES = {
    "family": "Tune family",
    "vocal_forces": "Singing",
    "place_greek": "Place in Greek",
    "place_turkish": "Place in Turkish",
}
_DECIMAL_COMMA = str.maketrans(".,", ",.")


@dataclass(frozen=True)
class Language:
    code: str

    def say(self, english: str, **values: object) -> str:
        text = english
        if self.code in _TRANSLATED and english in translations():
            text = translations()[english][_TRANSLATED.index(self.code)]
        return text.format(**values) if values else text

    def number(self, value: float, digits: int = 0, *, signed: bool = False) -> str:
        text = f"{value:{'+' if signed and round(value, digits) else ''}z,.{digits}f}"
        return (text if self.code == "en" else text.translate(_DECIMAL_COMMA)).replace("-", "−")

    def percent(self, share: float) -> str:
        hundredths = round(100 * round(share, 2))  # As the commands round it.
        return f"%{hundredths}" if self.code == "tr" else f"{hundredths}%"

    def field(self, name: str) -> str:
        """A field of the user's own keeps its name."""
        if standard_field(name) or name in (
            "decade",
            "cluster",
            "kind",
            "tune_name",
            "person",
            *_FIELD_NAMES,
        ):
            return self.say(_FIELD_NAMES.get(name) or name.replace("_", " ").capitalize())
        return name

    def value(self, field: str, value: str) -> str:
        """The terms that the models use are translated; what people typed is not."""
        if field == "decade" and value[:4].isdecimal():
            return f"{value[:4]}–{value[2]}9"
        if field == "makam":
            return IN_TURKISH.get(value, value)
        if field == "cluster" and value.isdecimal():
            return self.say("Cluster {number}", number=value)
        return self.say(value) if field in _FIELDS_WITH_TERMS and value.islower() else value


@cache
def translations() -> dict[str, list[str]]:
    path = Path(__file__).with_name("translations.json")
    return json.loads(path.read_text(encoding="utf-8")) | TERMS


def language_of(request: Request) -> Language:
    """Asked for now, else chosen before, else the browser's."""
    accepted = request.headers.get("accept-language", "").lower().split(",")
    wishes = (request.args.get("lang"), request.cookies.get(COOKIE))
    codes = (*wishes, *(each.strip()[:2] for each in accepted))
    return Language(next((code for code in codes if code in LANGUAGES), "en"))
