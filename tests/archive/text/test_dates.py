from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from archive.text.coordinates import coordinate_fault
from archive.text.dates import date_fault, edtf_of, read_date

WRITTEN = {
    "1975-04-03": "3/4/1975|03.04.1975|3.4.75|19750403|1975/4/3|3 Απριλίου 1975"
    "|3ης Απριλίου του 1975"
    "|3 Nisan 1975|3rd of April 1975|April 3, 1975|3-Apr-75|3.IV.1975|1975-04-03 14:30:00|3 4 1975",
    "1975-04-25": "25/4/1975|4/25/1975",
    "1975-04": "4/1975|Απρίλης 1975|ΑΠΡΙΛΙΟΣ ΤΟΥ '75|Nisan 1975|1975 Nisan|Apr-75|1975-04-00",
    "1905-11": "Nov. 1905",
    "1962-12": "Δεκ. 1962|Aralık 1962",
    "1975-04-03/1975-04-05": "3-5 Απριλίου 1975|3-5/4/1975|3/4/1975 - 5/4/1975",
    "1975-05/1975-06": "Μάιος-Ιούνιος 1975|Mayıs - Haziran 1975|May to June 1975",
    "1962": "Καλοκαίρι 1962|Πάσχα του 1962|1962 yazı|1962'de|1962 yılında|[1962]|'62"
    "|το 62|late 1962|1.962",
    "../1973": "πριν το 1974|ΠΡΙΝ ΑΠΟ ΤΟ 1974|προ του 1974|πριν το '74|1974 öncesi|1974 ÖNCESİ"
    "|-1973|1974'ten önce|74 öncesi|before 1974|pre-1974|<1974|μέχρι το 1973|1973'e kadar"
    "|until 1973|1973 or earlier|not after 1973|1973 ve öncesi|[..1973]|1974-75 öncesi",
    "1975/..": "μετά το 1974|μετά από το 1974|1974 sonrası|1974’ten sonra|after 1974|post-1974"
    "|>1974|since 1975|από το 1975 και μετά|1975'ten itibaren|1975-|όχι πριν το 1975",
    "../1974-07-19": "πριν τις 20 Ιουλίου 1974|20 Temmuz 1974 öncesi|before 20/7/1974",
    "../1974-06": "πριν τον Ιούλιο του 1974",
    "../1962": "πριν το Πάσχα του 1962",
    "../1949": "before the 1950s|1950'lerden önce",
    "1960~": "c. 1960|ca.1960|about 1960|γύρω στο 1960|περίπου 1960|περί το 1960|1960 civarı"
    "|yaklaşık 1960|1960 dolaylarında|~1960",
    "1960?": "1960 (?)|1960;|μάλλον 1960|muhtemelen 1960",
    "1960%": "c. 1960?",
    "1946/1952": "1946-1952|1946–52|between 1946 and 1952|μεταξύ 1946 και 1952|1946-1952 arası"
    "|από το 1946 μέχρι το 1952|1946 ile 1952 yılları arasında|1946 to 1952|'46-'52|from 1946-1952",
    "1962/1963": "1962-3|1962/63|1962 ή 1963",
    "1961/1973": "after 1960 and before 1974|1960'tan sonra, 1974'ten önce",
    "1946~/1952~": "c. 1946-52",
    "195X": "1950s|1950's|the '50s|the fifties|δεκαετία του 50|Δεκαετία του ’50|δεκαετία του ΄50"
    "|δεκαετία 1950|δεκ. 50|δεκαετία του πενήντα|1950'ler|1950’li yıllar|50'lerde|ellili yıllar"
    "|195?|195-|1950-1959",
    "193X": "δεκαετία του 30|δεκαετία του '30|30'lu yıllar",
    "192X": "δεκαετία του '20|the 20s",
    "1950/1969": "1950s-60s|δεκαετίες 1950-60|δεκαετίες του 50 και του 60",
    "1950/1953": "early 1950s|αρχές της δεκαετίας του 50|1950'lerin başı",
    "1954/1956": "mid-1950s|μέσα δεκαετίας 1950|1950'lerin ortaları",
    "1957/1959": "late 50s|τέλη της δεκαετίας του '50|1950'lerin sonu",
    "18XX": "19th century|19ος αιώνας|19. yüzyıl",
    "1900/1939": "αρχές του 20ού αιώνα",
}


@pytest.mark.parametrize("edtf", WRITTEN)
def test_dates_as_people_write_them(edtf):
    written = [edtf, *WRITTEN[edtf].split("|")]
    assert {x: (edtf_of(x), date_fault(x)) for x in written} == dict.fromkeys(written, (edtf, None))


def test_the_days_of_a_date():
    days = [(x.first, x.last) for x in map(read_date, ("2/1964", "1974 öncesi", "μετά το 1974"))]
    assert days == [
        (date(1964, 2, 1), date(1964, 2, 29)),
        (None, date(1973, 12, 31)),
        (date(1975, 1, 1), None),
    ]


@pytest.mark.parametrize(
    ("typed", "edtf", "fault"),
    [
        ("31/02/2999", None, "cannot be a day"),
        ("31/02/1975", "1975", "not in the calendar"),
        ("1975-13", "1975", "not in the calendar"),
        ("2075", None, "future"),
        ("1974-1960", "1960/1974", "ends before it starts"),
        ("πριν τον πόλεμο", None, "not understood"),
        ("27487", None, "number for 1975-04-03"),
        ("3-Apr", None, "not understood"),
        ("μετά την εισβολή του 1974", "1974/..", "'εισβολη'"),
    ],
)
def test_what_is_not_understood_or_cannot_be(typed, edtf, fault):
    assert edtf_of(typed) == edtf
    assert fault in date_fault(typed)


@pytest.mark.parametrize("typed", ["n.d.", "χ.χ.", "Άγνωστη", "tarihsiz", "?", "—", "unknown"])
def test_to_say_that_there_is_no_date_is_no_fault(typed):
    assert (edtf_of(typed), date_fault(typed)) == (None, None)


@given(st.dates(date(1500, 1, 1), date(2025, 1, 1)))
def test_any_day(day):
    for form in ("%Y-%m-%d", "%d/%m/%Y", "%d.%m.%Y", "%d %B %Y", "%b %d, %Y"):
        assert edtf_of(day.strftime(form)) == day.isoformat()


_PIECES = "1974 1950 74 3 12 31 0 00 / - . ' ? s x πριν sonra μετά δεκαετία Nisan early c not to"


@given(st.lists(st.sampled_from([*_PIECES.split(), " "]), max_size=8).map("".join) | st.text())
def test_any_text_is_read_as_its_own_edtf_is(typed):
    date_fault(typed)
    if when := read_date(typed):
        again = read_date(when.edtf)
        assert (again.first, again.last) == (when.first, when.last)


@pytest.mark.parametrize("typed", ["35.17", "35,17", "-33", "35°10′12″N", "35º 10' Β", "K 35 10.2"])
def test_coordinates(typed):
    assert coordinate_fault("latitude", typed) is None


def test_coordinates_that_cannot_be():
    assert "at most 180" in coordinate_fault("longitude", "999")
    assert "at most 90" in coordinate_fault("latitude", "351.700")
    assert "60 minutes" in coordinate_fault("latitude", "35°70'")
    assert "not understood" in coordinate_fault("latitude", "Πάφος")
