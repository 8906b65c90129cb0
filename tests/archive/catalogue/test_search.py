import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from archive import Archive, FonesError
from archive.text.spellings import sound_of
from archive.text.words import words_of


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


TYPED = {
    "Kıbrıs'ın Gülü": "kibrisin|Kıbrıs’ın|KIBRIS´IN|kibris`in|kibris|kibrista|kıbrıs'ta|kibrisli",
    "Lefkoşanın": "Lefkoşa'nın|lefkosa",
    "Baf": "bafta|Baf'tan|bafa",
    "Çeşm-i Siyah": "cesmi|cesmi siyah|çeşm-i|cesm",
    "Bezmi Aşk": "bezm-i ask|bezm–i",
    "Το γιασεμί": "yiasemi|giasemi|yasemi|γιασεμίν|yiasemin|gias|yias",
    "Άγιος Γεώργιος": "ayios yeoryios|agios georgios|Άιος|ayios yeorgios|agi",
    "Ayia Napa": "agia napa|Αγία Νάπα",
    "Yeroskipou": "Γεροσκήπου|geroskipou",
    "Εσού τζαι εγιώ": "τζιαι εγιώ|tziai eyio|tzai esou|jiai esu|jai esou|και εσού|tzie egio",
    "Ο τζιαιρός": "τζαιρός|καιρός|kairos",
    "Το σιέριν": "χέρι|sheri|σέριν",
    "Τραούδιν": "τραγούδι|tragoudi|traoudi",
    "Σ’ αγαπώ": "sagapo|σαγαπώ|σ'αγαπώ|agapw|s'agapo",
    "Χορός της θάλασσας": "xoros|xoros ths 8alassas|choros tis thalassas|horos",
    "Η βράκα μου η καλή": "braka|kalh|h vraka mou h kalh",
    "Ψιντρή βασιλιτζιά": "psintrh|βασιλιτζά|vasilijia",
}


def test_words_are_found_as_people_type_them(archive, record):
    for title in TYPED:
        record(title=title)
    found = {(x, each): titles(archive, each) for x in TYPED for each in TYPED[x].split("|")}
    assert {key: own for key, own in found.items() if own != [key[0]]} == {}


def test_words_that_only_look_alike_stay_apart(archive, record):
    every = ("Gelin", "Yelken", "Mari", "Marina", "Hâkim", "Χατζής", "Dayan", "Dağı", "1946-1952")
    for title in every:
        record(title=title, place=title)
    for title in every:
        assert titles(archive, title) == [title, *["Marina"] * (title == "Mari")]
    assert titles(archive, "yel") == ["Yelken"]
    assert titles(archive, "19461952") == titles(archive, "marina", where={"place": "Mari"}) == []


def test_what_facets_show_is_found_whole_and_in_each_language(archive, record):
    heard, typed = record(title="A", date="1956"), record(title="B", instrument="Violin")
    for field, value in (("makam", "Ussak"), ("instrument", "violin"), ("texture", "polyphonic")):
        suggest(archive, heard, field, value)
    suggest(archive, typed, "cluster", "7")
    for words in ("Uşşak", "ουσάκ", "polyphonic", "çok sesli", "πολυφωνική ussak", "1950s"):
        assert titles(archive, words) == ["A"]
    for words in ("violin", "βιολί", "keman"):
        assert titles(archive, words) == ["A", "B"]
    for words in ("πόλη", "çok", "7"):
        assert titles(archive, words) == []
    archive.reject_suggestion(heard, "makam")
    assert titles(archive, "ussak") == []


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


def test_which_villages_sang_this_before_1974(archive, record):
    dates = ["δεκαετία του 50", "μετά το 1960", "1970'ler", "πριν το 1974", "3/4/1974"]
    dates += ["1974 sonrası", "n.d."]
    for date in dates:
        record(title=date, date=date, place=f"village of {date}")
    assert titles(archive, sort="year") == dates
    for where, found in {
        ("date", "before 1974"): [0, 3],
        ("year", "1974 öncesi"): [0, 3],
        ("date", "πριν τις 20 Ιουλίου 1974"): [0, 3, 4],
        ("date", "after 1974"): [5],
        ("date", "after 1959+before 1980"): [2, 4],
        ("year", "-1973"): [0, 1, 2, 3],
        ("year", "1974"): [1, 2, 4],
        ("year", "1980-"): [1, 5],
        ("decade", "1970s"): [2, 4],
        ("date", "N.D."): [6],
        ("date", "1974"): [2, 4],
        ("date", "3 Nisan 1974"): [4],
    }.items():
        assert titles(archive, where=[where], sort="year") == [dates[each] for each in found]
    facets = archive.search(where={"date": "<1974"}, facets=["place", "decade"]).facets
    assert [each.value for each in facets["place"]] == [f"village of {dates[x]}" for x in (0, 3)]
    assert [each.value for each in facets["decade"]] == ["1950s"]
    with pytest.raises(FonesError, match="'befor', which was not understood"):
        archive.search(where={"date": "befor 1974"})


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
