import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from archive import Archive, FonesError
from archive.text.words import sound_of, words_of
from archive.text.years import years_of


def titles(archive, words="", **options):
    return [hit.item.title for hit in archive.search(words, **options).hits]


def suggest(archive, item_id, field, *values):
    with archive.database.transaction():
        archive.database.insert("computed_values", [(item_id, "x", field, v, 0.9) for v in values])


def test_case_accents_prefixes_and_scripts(archive, record):
    for title in ("Τηλλυρκώτισσα", "Dillirga", "DİLLİRGA", "Ağıt", "Τραγούδι της Πάφου", "Nikos"):
        record(title=title)
    for words in ("tillyrkotissa", "tilirkotissa", "ΤΗΛΛΥΡΚΩΤΙΣΣΑ", "τηλλ", "til", "τιλιρκοτισα"):
        assert titles(archive, words) == ["Τηλλυρκώτισσα"]
    for words in ("dillirga", "DILLIRGA", "dıllırga", "ντιλίργκα"):
        assert sorted(titles(archive, words)) == ["Dillirga", "DİLLİRGA"]
    for words in ("ΤΗΣ", "τησ", "paphou trago", "tragudi"):
        assert titles(archive, words) == ["Τραγούδι της Πάφου"]
    assert titles(archive, "AGIT") == ["Ağıt"]
    assert titles(archive, "ney") == titles(archive, "dillirga agit") == []


@pytest.mark.parametrize(
    "spellings",
    [
        "Λευκωσία Lefkosia Leukosia",
        "Χιτζάζ Hicaz Chitzaz",
        "Ουσάκ Uşşak",
        "Ξυλοφάγου Xylophagou Ksilofagu",
        "Ανδρέας Andreas Antreas",
        "Άγγελος Angelos Aggelos",
        "μπουζούκι bouzouki buzuki",
        "Ανθή Anthi",
        "τσιφτετέλι çiftetelli",
    ],
)
def test_spellings_of_one_sound(spellings):
    assert len(set(map(sound_of, words_of(spellings)))) == 1


def test_operators_are_text_and_numbers_are_exact(archive, record):
    record(title='To be OR NOT "near" it', shelf_mark="007")
    record(title="To be", shelf_mark="07")
    for words in ("be OR", 'NOT "near', "it* -be", "NEAR(it)", "007"):
        assert titles(archive, words) == ['To be OR NOT "near" it']
    assert titles(archive, '"') == titles(archive, "titles:be") == titles(archive, "%") == []
    with pytest.raises(FonesError, match="at most 64 words"):
        archive.search(" ".join(map(str, range(65))))


def test_an_id_is_found_but_not_by_a_short_word_that_begins_it(archive, record):
    item_id = record(title="Song")
    assert [archive.search(item_id[:n]).total for n in (1, 2, 5, 6, None)] == [0, 0, 0, 1, 1]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text().filter(lambda text: "\0" not in text and 0 < len(words_of(text)) <= 64))
def test_any_title_finds_itself(archive, record, title):
    item_id = record(title=title)
    assert item_id in [hit.item.id for hit in archive.search(title, top=999).hits]


def test_titles_rank_first_and_pages_follow_on(archive, record):
    record(title="A song", notes="like the lullaby")
    record(title="Lullabye")
    record(title="Z", other_titles="Lullaby")
    assert titles(archive, "lullaby") == ["Z", "Lullabye", "A song"]
    page = archive.search("lullaby", top=1, offset=1)
    assert (page.total, [hit.score for hit in page.hits]) == (3, [0.75])


@pytest.mark.parametrize(
    ("date", "years"),
    [
        *[(each, (1975, 1975)) for each in ("3/4/1975", "1975-04-03", "19750403", "3.4.75")],
        *[(each, (1946, 1952)) for each in ("1946-1952", "1946–52", "between 1946 and 1952")],
        *[(each, (1960, 1969)) for each in ("1960s", "1960'lar", "δεκαετία του 1960", "196?")],
        ("c. 1960", (1960, 1960)),
        ("1905-11", (1905, 1905)),
        ("unknown", None),
    ],
)
def test_the_years_of_a_date(date, years):
    assert years_of(date) == years


def test_dates_sort_and_filter_by_year(archive, record):
    dates = ["1946-1952", "c. 1960", "3/4/1975", "n.d."]
    for date in reversed(dates):
        record(title=date, date=date)
    assert titles(archive, sort="year") == dates
    assert titles(archive, sort="-year") == [*dates[2::-1], "n.d."]
    for where, found in {
        ("year", "1950-1960"): dates[:2],
        ("year", "1961-"): dates[2:3],
        ("decade", "1970"): dates[2:3],
        ("date", "1948"): dates[:1],
    }.items():
        assert titles(archive, where=[where], sort="year") == found
    with pytest.raises(FonesError, match="year takes"):
        archive.search(where={"year": "old"})


def test_filters_and_facets_take_a_persons_value_over_a_computed_one(archive, record):
    typed, heard, solo = (record(title=each) for each in ("typed", "heard", "solo"))
    archive.edit(typed, {"instrument": "Violin; LUTE; lute"})
    suggest(archive, typed, "instrument", "zurna")
    suggest(archive, heard, "instrument", "violin", "lute")
    suggest(archive, solo, "instrument", "violin")
    suggest(archive, solo, "makam", "Rast")
    assert titles(archive, where={"instrument": "violin+lute"}) == ["heard", "typed"]
    assert titles(archive, where={"instrument": "zurna"}) == []
    assert titles(archive, "so", where={"instrument": "violin", "makam": "rast"}) == ["solo"]
    facets = archive.search(facets=["instrument"], top=0).facets["instrument"]
    assert [(v.value.lower(), v.count, v.computed) for v in facets] == [
        ("violin", 3, 2),
        ("lute", 2, 1),
    ]
    archive.correct(solo, "makam", "Hicaz")
    assert archive.item_ids({"makam": "hicaz"}) == [solo]
    assert archive.item_ids({"makam": "rast"}) == []


def test_search_follows_every_change(archive, write_tune):
    path = write_tune("Ağıt.mid", 1)
    archive.ingest(path)
    with Archive(archive.folder) as reader:
        assert titles(reader, "agit") == ["Ağıt"]
        archive.ingest(path.rename(path.with_name("Ninni.mid")))
        assert (titles(reader, "agit"), titles(reader, "ninni")) == ([], ["Ninni"])
        archive.edit("Ninni", {"place": "Baf"})
        archive.database.execute("UPDATE item_values SET value = 'Lefke'")
        assert (titles(reader, "baf"), titles(reader, "lefke")) == ([], ["Ninni"])
        archive.remove("Ninni")
        assert titles(reader) == []
