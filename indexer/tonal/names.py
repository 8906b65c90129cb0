"""The makams that the network knows, in the order of its classes."""

import unicodedata

MAKAMS = (
    *("Acemasiran", "Acemkurdi", "Bestenigar", "Beyati", "Hicaz", "Hicazkar", "Huseyni", "Huzzam"),
    *("Karcigar", "Kurdilihicazkar", "Mahur", "Muhayyer", "Neva", "Nihavent", "Rast", "Saba"),
    *("Segah", "Sultaniyegah", "Suzinak", "Ussak"),
)
OTHER_MAKAM, NO_MAKAM = len(MAKAMS), len(MAKAMS) + 1
CLASSES = len(MAKAMS) + 2


def usual_spelling(makam: str) -> str:
    """`Ussak` for `UŞŞAK`; a name that the network lacks stays as it is."""
    return next((name for name in MAKAMS if name.lower() == plain_letters(makam)), makam.strip())


def plain_letters(turkish: str) -> str:
    letters = unicodedata.normalize("NFD", turkish.lower().replace("ı", "i"))
    return "".join(filter(str.isalpha, letters))
