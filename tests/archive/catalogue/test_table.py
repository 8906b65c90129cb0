import pytest
from hypothesis import given
from hypothesis import strategies as st

from archive.catalogue.headings import Headings
from archive.catalogue.sheets.columns import understand
from archive.catalogue.sheets.table import TableReader, parse_rows
from indexer.errors import FonesError


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "table.csv").write_bytes(text.encode(encoding))
        return TableReader(tmp_path / "table.csv").table().rows

    return read


@pytest.mark.parametrize(
    ("above", "encoding"),
    [
        ("file;title;shelf_mark;instrument", "utf-8"),
        (" FILE NAME ;Title:;Shelf Mark;Instruments", "utf-8-sig"),
        ("Αρχείο;;;\n\nΑΡΧΕΙΟ;ΤΙΤΛΟΣ;Ταξιθετικός αριθμός;Όργανα", "cp1253"),
        ("Katalog\nID;17\n;;;\nDOSYA ADI;BAŞLIK;YER NUMARASI;ÇALGI", "utf-16"),
    ],
)
def test_headers_as_people_write_them(read, above, encoding):
    (row,) = read(f'{above}\r\n;;;\r\na.wav;=1+1, or 2;007;"lute; violin|lute"\r\n\r\n', encoding)
    assert row.file == "a.wav"
    assert row.values == {
        "title": ("=1+1, or 2",),
        "shelf_mark": ("007",),
        "instrument": ("lute", "violin"),
    }


def test_no_cell_is_dropped(read):
    (row,) = read("file,Title,title,place,Place,,Tape Box\na.wav,A,B,Paphos,Baf,stray,1.10\n")
    assert row.values == {
        "title": ("A",),
        "title (2)": ("B",),
        "place": ("Paphos", "Baf"),
        "column 6": ("stray",),
        "Tape Box": ("1.10",),
    }


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("title,place\nA,B\n", "needs a column headed `file` or `id`"),
        ("file,access\na.wav,Public\nb.wav,open\n", "row 3: access must be .* not 'open'"),
        ("file,access,Access\na.wav,public,restricted\n", "two columns for access"),
        ("file,title\na.wav,One\nb.wav,Two, three\n", "row 3: ' three' lies beyond"),
        ("file," + ",".join(map(str, range(600))), "limit of 500 columns"),
    ],
)
def test_what_cannot_be_read_safely_is_refused(read, text, cause):
    with pytest.raises(FonesError, match=rf"table\.csv: .*{cause}"):
        read(text)


@given(st.text(min_size=1).map(str.strip).filter(bool))
def test_any_value_stays_as_typed(value):
    cells = [["file", "notes"], ["a.wav", value]]
    (row,) = parse_rows(cells, 0, understand(cells, 0, Headings()))
    assert row.values == {"notes": (value,)}
