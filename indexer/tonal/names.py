"""The makams that the network knows, in the order of its classes."""

import unicodedata

IN_TURKISH = {  # JSON and the database have them in plain letters.
    name.translate(str.maketrans("şğıüâ", "sgiua")): name
    for name in (
        *("Acemaşiran", "Acemkürdi", "Bestenigâr", "Beyati", "Hicaz", "Hicazkâr", "Hüseyni"),
        *("Hüzzam", "Karcığar", "Kürdilihicazkâr", "Mahur", "Muhayyer", "Neva", "Nihavent"),
        *("Rast", "Saba", "Segâh", "Sultaniyegâh", "Suzinak", "Uşşak"),
    )
}
MAKAMS = tuple(IN_TURKISH)
OTHER_MAKAM, NO_MAKAM = len(MAKAMS), len(MAKAMS) + 1
CLASSES = len(MAKAMS) + 2


def usual_spelling(makam: str) -> str:
    """`Ussak` for `UŞŞAK`; a name that the network lacks stays as it is."""
    return next((name for name in MAKAMS if name.lower() == plain_letters(makam)), makam.strip())


def plain_letters(turkish: str) -> str:
    letters = unicodedata.normalize("NFD", turkish.lower().replace("ı", "i"))
    return "".join(filter(str.isalpha, letters))
