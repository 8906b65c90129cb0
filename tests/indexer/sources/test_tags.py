import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer.sources.audio import AudioReader
from indexer.sources.tags import escaped, tidy_tags
from tests.recordings import bext, chunk, id3, sung, write_chunks, write_streams

GREEK = ["Τηλλυρκώτισσα", "Το γιασεμί (live)", "Α. Β.", "Η βράκα", "ΆΓΙΑ ΝΆΠΑ", "Aγάπη", "Ν. Χ."]
TURKISH = ["Ağıt", "DİLLİRGA", "Şarkı", "Üç güzel", "Çığ", "Ç. Ö.", "Ş. Işık", "Küçük", "Hüseynî"]
SOUND = sung([60, 62])


def title(text):
    return tidy_tags([("title", text)]).get("title", [None])[0]


def tags_of(path):
    with AudioReader(path) as reader:
        return reader.tags


def mp3(folder, tag, trailer=b""):
    data = write_streams(folder / "a.mp3", SOUND, codec="libmp3lame").read_bytes()
    (folder / "a.mp3").write_bytes(tag + data[data.index(b"\xff\xe3") :] + trailer)
    return folder / "a.mp3"


@pytest.mark.parametrize(
    "text", [*GREEK, *TURKISH, "Été à Chypre", "Voyage à Baf", "Why?", "Track of tears", "© 1975"]
)
def test_a_title_is_read_alike_in_any_encoding(text):
    legacy = text.encode("cp1253" if text in GREEK else "cp1254")
    forms = f" {text}\0", text.encode().decode("latin-1"), legacy.decode("latin-1"), escaped(legacy)
    assert list(map(title, forms)) == [text] * 4


def test_initials_that_could_be_either_follow_the_other_tags():
    found = {"title": "Νανούρισμα", "performer": "Η. Φ."}
    legacy = [(name, text.encode("cp1253").decode("latin-1")) for name, text in found.items()]
    assert tidy_tags([*legacy, ("album", "Türküler")]) == {
        "title": ["Νανούρισμα"],
        "performer": ["Η. Φ."],
        "album": ["Türküler"],
    }


@pytest.mark.parametrize(
    "text",
    [
        *(" ", "Track 01", "Unknown Artist", "????", "D?LL?RGA", "A\ufffd\ufffdt"),
        "Колыбельная матери".encode("cp1251").decode("latin-1"),
        "童年".encode("gbk").decode("latin-1"),
    ],
)
def test_placeholders_and_garbled_text_are_left_out(text):
    assert title(text) is None


@given(st.binary(max_size=40))
def test_any_bytes_give_text_that_can_be_stored(data):
    for text in (escaped(data), data.decode("latin-1")):
        assert (title(text) or "").encode().decode() == (title(text) or "")


@pytest.mark.parametrize(
    ("text", "performers"),
    [
        ("Eleni K.; Ayşe Y.", ["Eleni K.", "Ayşe Y."]),
        ("Eleni Kosta/Ayşe Yılmaz", ["Eleni Kosta", "Ayşe Yılmaz"]),
        ("Eleni / Ayşe", ["Eleni", "Ayşe"]),
        ("Kosta, Eleni", ["Kosta, Eleni"]),
        ("Χ/Κώστας", ["Χ/Κώστας"]),
    ],
)
def test_performers_are_parted(text, performers):
    assert tidy_tags([("performer", text)]) == {"performer": performers}


def test_all_of_an_id3_tag(tmp_path):
    tag = id3(
        TIT2=b"\0" + "Το γιασεμί".encode("cp1253"),
        TPE1="\3Ελένη Κ.\0Ayşe Yılmaz".encode(),
        TALB=b"\0" + "Kıbrıs".encode("cp1254"),
        TDRC=b"\x031975-04-03",
        TCOP=b"\3CC BY 4.0",
        USLT="\3ell\0Πού πας;\r\nΣτην βρύση".encode(),
    )
    expected = {
        "title": ["Το γιασεμί"],
        "performer": ["Ελένη Κ.", "Ayşe Yılmaz"],
        "date": ["1975-04-03"],
        "album": ["Kıbrıs"],
        "rights": ["CC BY 4.0"],
        "lyrics": ["Πού πας;\nΣτην βρύση"],
    }
    assert tags_of(mp3(tmp_path, tag)) == expected
    others = chunk(b"data", SOUND.tobytes()), chunk(b"LIST", b"INFO" + chunk(b"ISFT", b"Editor\0"))
    assert tags_of(write_chunks(tmp_path / "a.wav", *others, chunk(b"id3 ", tag))) == expected


def test_id3v1_in_windows_greek(tmp_path):
    fields = (text.encode("cp1253").ljust(30, b"\0") for text in ("Νανούρισμα", "Α. Β.", ""))
    path = mp3(tmp_path, b"", b"TAG" + b"".join(fields) + b"1975" + bytes(30) + b"\xff")
    assert tags_of(path) == {"title": ["Νανούρισμα"], "performer": ["Α. Β."], "date": ["1975"]}


@pytest.mark.parametrize(
    ("name", "codec"), [("a.flac", "flac"), ("a.m4a", "aac"), ("a.mka", "flac")]
)
def test_other_containers(tmp_path, name, codec):
    said = {"artist": "Eleni;Ayşe", "album": "Baf", "copyright": "CC0", "lyrics": "La\nla"}
    assert tags_of(write_streams(tmp_path / name, SOUND, codec=codec, tags=said)) == {
        "performer": ["Eleni", "Ayşe"],
        "album": ["Baf"],
        "rights": ["CC0"],
        "lyrics": ["La\nla"],
    }


def test_a_broadcast_wav(tmp_path):
    described = bext("Θέρος".encode("cp1253"), b"Nagra", b"R-9", b"1975:04:03", b"A=ANALOGUE\r\n")
    xml = (
        "<BWFXML><PROJECT>Baf &amp; Poli</PROJECT><TAPE>9</TAPE><NOTE>Ağıt & ninni</NOTE>"
        "<TRACK_LIST><TRACK><NAME>Voice</NAME></TRACK><TRACK><NAME>Lute</NAME></TRACK></TRACK_LIST>"
    )
    chunks = described, chunk(b"data", SOUND.tobytes()), chunk(b"iXML", xml.encode())
    assert tags_of(write_chunks(tmp_path / "a.wav", *chunks)) == {
        "date": ["1975-04-03"],
        "description": ["Θέρος"],
        "originator": ["Nagra"],
        "reference": ["R-9"],
        "coding_history": ["A=ANALOGUE"],
        "project": ["Baf & Poli"],
        "tape": ["9"],
        "note": ["Ağıt & ninni"],
        "track_names": ["Voice", "Lute"],
    }
