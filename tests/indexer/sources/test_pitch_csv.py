import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from indexer.errors import FonesError
from indexer.pitch.track import HOP_S
from indexer.sources.pitch_csv import NotARecording, read_pitch_csv, resample_pitch

HZ = [220.5, 221.5, 0, 0, 1046.5, 330.25]


def table(row="{t:.3f},{f}", above="", unvoiced="0"):
    lines = [
        row.format(t=at * HOP_S, f=hz or unvoiced, at=at, ms=at * 16)
        for at, hz in enumerate(HZ)
        if hz or unvoiced is not None
    ]
    return above + "\n".join(lines) + "\n"


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "a.csv").write_bytes(text.encode(encoding))
        return read_pitch_csv(tmp_path / "a.csv").hz

    return read


@pytest.mark.parametrize(
    "text",
    [
        table(),
        table(above="TIME,VALUE\n"),
        table(above="x,y\n"),
        table(above="Pitch over time, in Hz\nTape 12, 1975\n\ntime,frequency\n\n"),
        table(above="1975,12\nA lullaby\n\n"),
        *(table(unvoiced=mark) for mark in (None, "-220", "NaN", "", "NA", "--undefined--")),
        table("{t:.3f};{f}", "Χρόνος;Συχνότητα\n").replace(".", ","),
        table('"{t:.3f}","{f}"').replace(".", ","),
        table("{t:.3f}\t{f}\t0.9\tlabel"),
        table("  {t:.6e}   {f}"),
        table("{at},{t:.3f},{f}", ",time,f0\n"),
        table("{f},{ms}", "Frekans (Hz),Zaman (ms)\n"),
        table("0:00:0{t:.3f},{f} Hz"),
        table("tape.wav,{t:.3f},{f}"),
        table("{t:.3f};{f}").replace("1046.5", "1.046,5"),
        "".join(reversed(table().splitlines(keepends=True))),
        table() + "\nMean,303\n",
    ],
)
def test_every_way_of_saving_gives_one_track(read, text):
    assert read(text) == pytest.approx(HZ)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_byte_order_marks(read, encoding):
    assert read(table(), encoding) == pytest.approx(HZ)


@pytest.mark.parametrize(
    ("header", "sure", "unsure"),
    [
        ("time,frequency,confidence", "0.92", "0.3"),
        ("time,pitch,pitch confidence", "92%", "3%"),
        ("time,f0,voiced_prob", "0.04", "0.001"),
        ("time,f0,confidence,voiced", "0.1,True", "0.9,False"),
        ("zaman,frekans,güven", "1", "0"),
        ("", "0.92", "0.03"),
    ],
)
def test_frames_without_confidence_are_a_pause(read, header, sure, unsure):
    rows = (f"{at * HOP_S:.3f},{f or 110},{sure if f else unsure}" for at, f in enumerate(HZ))
    assert read("\n".join([header, *rows])) == pytest.approx(HZ)


def test_a_tracker_that_marks_its_pauses_keeps_its_doubtful_frames(read):
    rows = (f"{at * HOP_S:.3f},{f},{0.2 if at else 0.9}" for at, f in enumerate(HZ))
    assert read("\n".join(["time,f0,voiced_prob", *rows])) == pytest.approx(HZ)


def test_one_stray_confidence_silences_nothing(read):
    rows = (f"{at * HOP_S:.3f},220,{0.9 if at else 90}" for at in range(9))
    assert read("\n".join(["time,f0,confidence", *rows])) == pytest.approx([220] * 9)


def test_a_long_silence_at_the_start(read):
    hz = read("".join(f"{at * HOP_S:.3f},{220 if at > 299 else ''}\n" for at in range(302)))
    assert hz == pytest.approx([0] * 300 + [220] * 2)


@pytest.mark.parametrize(
    "text",
    [
        "file,title\na.wav,Lullaby\n",
        "id,year,title\n1,1960,A\n2,1961,B\n3,1975,C\n",
        "shelf,year,title\n1.01,1960,A\n1.02,1961,B\n1.03,1975,C\n",
        "1,1960\n2,1961\n3,1975\n",
        "file,running time,sample frequency\na.wav,3:20,44100\nb.wav,4:10,48000\n",
        "latitude,longitude\n34.77,32.42\n",
        "\n\n",
    ],
)
def test_other_tables_are_told_apart(read, text):
    with pytest.raises(NotARecording):
        read(text)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (table().replace("221.5", "22l.5"), "row 2: '22l.5' is not a frequency"),
        (table(above="time,hz\n").replace("0.016", "o.016"), "row 3: 'o.016' is not a time"),
        (table(above="time,MIDI pitch\n"), "in Hz"),
        (table("{ms},{f}", "time,frequency\n"), "16 s apart"),
        *(
            (above + "".join(f"{256 * at},220\n" for at in range(9)), "sample frames")
            for above in ("", "FRAME,VALUE\n", "TIME,VALUE\n")
        ),
        (table("{at},{f}", "frame,f0\n"), "in seconds, not in samples or frames"),
        (table() + "31536000,220\n", "8,760 h, and the limit is 24 h"),
    ],
)
def test_a_faulty_track_is_an_error_and_is_not_passed_over(read, text, cause):
    with pytest.raises(FonesError, match=cause) as caught:
        read(text)
    assert not isinstance(caught.value, NotARecording)


@pytest.mark.parametrize("hop_s", [128 / 44100, 0.01, 0.032, 0.1])
def test_any_hop_keeps_times_and_glides_and_leaps(hop_s):
    times_s = np.arange(1, 4, hop_s)
    track = resample_pitch(times_s, np.where(times_s < 3, 200 * 2 ** (times_s / 6), 600))
    frames_s = np.arange(len(track.hz)) * HOP_S
    glide = (frames_s > 1) & (frames_s < 3 - 2 * hop_s)
    assert track.hz[glide] == pytest.approx(200 * 2 ** (frames_s[glide] / 6), rel=1e-5)
    assert track.voiced_s == pytest.approx(3, abs=hop_s + HOP_S)
    assert not ((track.hz > 290) & (track.hz < 599)).any()


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([0, 200, 203, 400])), st.sampled_from([0.0058, 0.016, 0.032]))
def test_leaving_out_unvoiced_frames_changes_nothing(middle, hop_s):
    hz = np.array([200] * (len(middle) + 3) + middle + [200])
    times_s = np.arange(len(hz)) * hop_s
    sparse = resample_pitch(times_s[hz > 0], hz[hz > 0])
    assert sparse.hz == pytest.approx(resample_pitch(times_s, hz).hz)
