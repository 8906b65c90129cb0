import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from archive import FonesError
from archive.text.folding import fold


@pytest.fixture
def tapes(archive, write_tune, tmp_path, monkeypatch):
    names = ("one/x.mid", "two/x.mid", "1.10.mid", unicodedata.normalize("NFD", "İzmir ή.mid"))
    for seed, name in enumerate(names):
        write_tune(f"tapes/{name}", seed)
    archive.ingest(tmp_path / "tapes")
    monkeypatch.chdir(tmp_path / "tapes" / "one")
    return [tmp_path / "tapes" / name for name in names]


def test_the_ways_to_name_an_item(archive, tapes):
    ways = {
        0: ["./x.mid", "one/x.mid", r"one\x.mid", r"E:\backup\Tapes\one\x.mid"],
        1: [tapes[1], "../two/x.mid", "TWO/X.MID", archive.item(tapes[1]).id.upper()],
        2: ["1.10", "1.10.mid"],
        3: ["İzmir ή.mid", "izmir ή", tapes[3].name],
    }
    for number, references in ways.items():
        assert [archive.item(each).source for each in references] == [tapes[number]] * len(
            references
        )


def test_an_ambiguous_name_lists_the_ids(archive, tapes):
    with pytest.raises(FonesError, match=r"x\.mid: this names several") as raised:
        archive.item("x.mid")
    assert all(archive.item(path).id in str(raised.value) for path in tapes[:2])


@pytest.mark.parametrize(
    "reference", ["three/x.mid", "1.10.wav", "1.1", "", ".", "%", "a/\udcff\0"]
)
def test_a_near_miss_is_no_match(archive, tapes, reference):
    with pytest.raises(FonesError, match="no item"):
        archive.item(reference)


@given(st.text("αάΐσςωώiıİIşğçöü aB"))
def test_folding_ignores_case_and_composition(text):
    assert fold(text) == fold(text.upper()) == fold(unicodedata.normalize("NFD", text))
