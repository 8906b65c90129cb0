"""Tables as archivists type them: roles in headings, ditto marks, numbered days, coordinates."""

import unicodedata

import pytest

from archive import Archive
from archive.catalogue.search.index import is_sound
from archive.plots import island


@pytest.fixture(autouse=True)
def tunes(archive, write_tune):
    archive.ingest(write_tune("a.mid", 1), write_tune("b.mid", 2))


def roles(archive, item):
    return {each.typed: each.roles for each in archive.people.of_item(item)}


def test_a_heading_gives_its_role_and_names_stay_as_typed(archive, table, tmp_path):
    text = (
        "Αρχείο,Kaynak kişi,Τραγουδιστής/τρια,Βιολί\n"
        "a.mid,Ayşe Hanım,Ayşe Hanım; Ελένη,Κώστας Λοΐζου (λαούτο)\nb.mid,,Ελένη,-\n"
    )
    table(text)
    assert roles(archive, "a.mid") == {
        "Ayşe Hanım": ("informant", "voice"),
        "Ελένη": ("voice",),
        "Κώστας Λοΐζου (λαούτο)": ("lute", "violin"),
    }
    assert archive.item("b.mid").metadata["performer"] == ("Ελένη",)
    assert archive.people.show("Ελένη").roles == {"voice": 2}
    assert not table(text).changes
    archive.export_metadata(tmp_path / "out.xlsx")
    assert not archive.import_metadata(tmp_path / "out.xlsx").changes

    archive.edit("b.mid", {"performer": "Μαρία"})
    assert roles(archive, "b.mid") == {"Μαρία": ()}
    assert archive.search("Ελένη").total == 1


@pytest.mark.parametrize("cell", ["x", "Ναι", "2", "Bağlama", "Κουρδισμένο σε ρε και λα"])
def test_what_is_no_name_under_an_instrument_stays_private(archive, table, cell):
    assert table(f"file,Saz\na.mid,{cell}\n").new_fields == ("Saz",)


def test_a_field_that_is_merged_into_performer_gives_its_role(archive, table):
    table("file,Söyleyen\na.mid,Ayşe\n", mapping={"Söyleyen": "Söyleyen"})
    archive.merge_fields("Söyleyen", "performer")
    assert roles(archive, "a.mid") == {"Ayşe": ("voice",)}


def test_ditto_marks_and_access_in_greek_and_turkish(archive, table):
    table("file,Χωριό,Πρόσβαση\na.mid,Λύση,ΔΗΜΟΣΙΟ\n,,\nb.mid, » ,Kısıtlı\n")
    items = map(archive.item, ("a.mid", "b.mid"))
    assert [(*x.metadata["place"], x.access) for x in items] == [
        ("Λύση", "public"),
        ("Λύση", "restricted"),
    ]


@pytest.mark.parametrize(
    ("typed", "entered"),
    [
        (("26402", "19745.5"), ("1972-04-13", "1954-01-21")),
        (("1972", "19745"), ("1972", "19745")),
        (("26402", "99999"), ("1972-04-13", "99999")),
    ],
)
def test_a_spreadsheets_number_is_its_day_unless_it_may_be_a_slip(archive, table, typed, entered):
    text = "file,date\na.mid,{}\nb.mid,{}\n".format(*typed)
    assert table(text).problems[-1].row == 3
    assert tuple(archive.item(x).metadata["date"][0] for x in ("a.mid", "b.mid")) == entered
    assert not table(text).changes


def test_coordinates_put_an_item_on_the_map_until_its_place_is_linked(archive, table):
    table("file,place,lat,lon\na.mid,Μάντρα του Χατζή,34.951,32.86\nb.mid,,35.1,33.2\n")
    census = archive.places.list()
    dots = {x.place.name: x.place for x in island.dots(island.placed(census), "en")}
    assert {name: each.position for name, each in dots.items()} == {
        "Μάντρα του Χατζή": (34.95, 32.86),
        "35.10, 33.20": (35.1, 33.2),
    }
    assert not island.left_off(census)
    assert archive.item_ids({"place": dots["35.10, 33.20"].id}) == [archive.item("b.mid").id]
    archive.places.link("Μάντρα του Χατζή", "Troodos")
    archive.edit("b.mid", {"longitude": "999"})
    assert not archive.places.list().spots
    assert is_sound(archive.database)


def test_a_southern_village_is_known_by_its_turkish_name(archive):
    assert archive.places.find("Düzkaya") == archive.places.find("Αυδήμου")
    assert len(archive.places.named("Tatlısu")) == 2


def test_roles_are_published_only_with_their_performers(archive, table, tmp_path):
    table(
        "file,Kaynak kişi,Söyleyen,Keman,access\n"
        "a.mid,Zehra Quxley,Zehra Quxley (ses),Mehmet Ali,public\nb.mid,Gone Away,Hid Den,,public\n"
    )
    assert archive.cite("a.mid").text.startswith("Zehra Quxley (ses); Mehmet Ali. ")
    archive.edit("b.mid", {"performer": "Hid Den"})
    archive.people.edit("Hid Den", public_name=False)
    archive.people.edit("Zehra Quxley", public_name="A singer")
    archive.publish(tmp_path / "public")
    with Archive(tmp_path / "public") as public:
        assert public.people.show("A singer").roles == {"informant": 1, "voice": 1}
        assert public.people.show("Mehmet Ali").roles == {"violin": 1}
    published = (tmp_path / "public" / "archive.db").read_bytes().lower()
    assert not [each for each in (b"quxley", b"gone away", b"hid den") if each in published]


def test_a_name_with_decomposed_accents_is_a_name(archive, table):
    assert not table(unicodedata.normalize("NFD", "file,Βιολί\na.mid,Κώστας Λοΐζου\n")).new_fields


def test_a_year_that_a_spreadsheet_took_for_a_day_is_reported(archive, table):
    (problem,) = table("file,date\na.mid,1905-05-27\nb.mid,1905\n").problems
    assert "may be the year 1974" in problem.problem
