from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from indexer.errors import FonesError
from indexer.features.values import Frames
from indexer.pitch.track import PitchTrack
from indexer.segments.extractors import FRAME_S
from indexer.segments.labelling import find_segments, viterbi
from indexer.segments.stretches import Stretch, overlay
from indexer.segments.summary import melody, segments

YES, NO = 40, -40
HEARD = {
    "song": (YES, NO, NO, NO, NO),
    "choir": (YES, NO, NO, YES, YES),
    "talk": (NO, YES, NO, NO, YES),
    "flute": (NO, NO, YES, NO, NO),
    "band": (NO, NO, YES, YES, YES),
    "song and band": (YES, NO, YES, YES, NO),
    "pause": (NO, NO, NO, NO, YES),
}


def heard(*parts, start_s=0.0):
    rows = [HEARD[name] for name, length_s in parts for _ in range(round(length_s / FRAME_S))]
    return Frames(np.array(rows, dtype=np.int8).reshape(-1, 5), FRAME_S, start_s)


def labels(*parts):
    return [each.label for each in find_segments(heard(*parts))]


@given(st.lists(st.tuples(st.floats(-5, 5), st.floats(0, 5)), min_size=1, max_size=7))
def test_steady_finds_the_best_of_all_paths(frames):
    evidence, costs = np.array(frames).T

    def score(path):
        return evidence @ path - costs[:-1] @ (path[1:] != path[:-1])

    best = max(score(np.array(path)) for path in product([0, 1], repeat=len(frames)))
    assert score(viterbi(evidence, costs)) == pytest.approx(best, abs=1e-9)


def test_segments_cover_the_item_and_count_from_the_recordings_start():
    found = find_segments(heard(("talk", 3.2), ("pause", 3.2), ("song", 6.4), start_s=64))
    assert found == [
        Stretch(64, 67.2, "speech"),
        Stretch(67.2, 70.4, "silence"),
        Stretch(70.4, 76.8, "vocal"),
    ]


def test_a_lone_singer_is_vocal_through_breaths_mumbles_and_pure_notes():
    parts = [("pause", 1.5), ("talk", 2), ("flute", 0.8)]
    assert labels(*(x for part in parts for x in (("song", 4), part)), ("song", 4)) == ["vocal"]


def test_a_singer_and_a_band_take_turns():
    found = labels(("song and band", 4), ("band", 0.8), ("song and band", 4))
    assert found == ["vocal", "instrumental", "vocal"]


def test_talk_that_is_long_needs_no_pause():
    assert labels(("song", 5), ("talk", 10), ("song", 5)) == ["vocal", "speech", "vocal"]


@pytest.mark.parametrize(
    ("parts", "texture"),
    [
        ([("song", 5), ("pause", 30)], "monophonic"),
        ([("song", 3), ("song and band", 20)], "polyphonic"),
        ([("song", 2)], None),
        ([("talk", 20)], None),
        ([], None),
    ],
)
def test_texture_is_judged_on_music_alone(parts, texture):
    values = segments(heard(*parts)).values
    assert values["texture"] == texture
    assert {name: value for name, value, _ in values["labels"]}.get("texture") == texture


@pytest.mark.parametrize(
    ("parts", "forces"),
    [
        ([("song and band", 9), ("band", 10), ("talk", 20)], "solo"),
        ([("song and band", 4), ("band", 30)], None),
        ([("song", 3), ("choir", 20)], "group"),
        ([("song", 10), ("choir", 10)], None),
        ([("band", 20)], None),
    ],
)
def test_singers_are_counted_only_while_they_sing(parts, forces):
    values = segments(heard(*parts)).values
    assert values["vocal_forces"] == forces
    assert {name: value for name, value, _ in values["labels"]}.get("vocal_forces") == forces


def test_frames_from_before_singers_were_counted_still_give_a_texture():
    values = segments(Frames(heard(("choir", 9)).values[:, :4], FRAME_S)).values
    assert (values["texture"], values["vocal_forces"]) == ("polyphonic", None)


def test_the_melody_lacks_speech_unless_a_person_says_it_is_sung():
    hearing = heard(("talk", 6.4), ("pause", 1.28), ("song", 6.4), start_s=32)
    pitch = PitchTrack(np.full(880, 220, dtype=np.float32), 32)
    muted = melody(pitch, segments(hearing)).applied_to(pitch)
    assert np.flatnonzero(muted.hz).tolist() == list(range(480, 880))
    sung = [{"start_s": 32, "end_s": 47, "label": "vocal"}]
    assert melody(pitch, segments(hearing, sung, None)).applied_to(pitch).hz.all()
    assert pitch.hz.all()


@pytest.mark.parametrize(
    "corrected",
    [
        "vocal",
        [{"start_s": 2, "end_s": 1, "label": "vocal"}],
        [{"start_s": 0, "end_s": 1, "label": "humming"}],
        [{"start_s": 0, "end_s": 2, "label": label} for label in ("vocal", "speech")],
    ],
)
def test_a_correction_of_another_shape_is_refused(corrected):
    with pytest.raises(FonesError):
        segments(heard(("song", 3)), corrected, None)


def _stretches(edges, label):
    edges = sorted(edges)
    return [Stretch(a, b, label) for a, b in zip(edges[::2], edges[1::2], strict=False)]


@given(st.sets(st.integers(0, 20)), st.sets(st.integers(0, 20)))
def test_an_overlay_shows_the_upper_label_wherever_there_is_one(lower, upper):
    under, over = _stretches(lower, "under"), _stretches(upper, "over")

    def at(stretches, time_s):
        return [each.label for each in stretches if each.start_s < time_s < each.end_s]

    for time_s in np.arange(0.5, 20):
        assert at(overlay(under, over), time_s) == (at(over, time_s) or at(under, time_s))
