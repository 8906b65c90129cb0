import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import oaconvolve

from indexer.sources.distinct import SpectrumSampler, distinct
from tests.recordings import OTHER_TUNE, RATE_HZ, TUNE, sung

MUSIC, OTHER = sung(TUNE) / 2**15, np.roll(sung(OTHER_TUNE), 1500) / 2**15
RANDOM = np.random.default_rng(0)
HISS = RANDOM.normal(0, 0.02, len(MUSIC))
LINE_UP = 0.2 * np.sin(2 * np.pi * 1000 * np.arange(len(MUSIC)) / RATE_HZ)


def in_a_room(sound):
    echoes = RANDOM.normal(size=RATE_HZ) * np.logspace(0, -3, RATE_HZ)
    return oaconvolve(sound, echoes / np.linalg.norm(echoes))[: len(sound)]


def spectra(channels, cuts=()):
    sampler = SpectrumSampler()
    for block in np.split(np.array(channels, np.float32), sorted(cuts), axis=1):
        sampler.add(block, RATE_HZ)
    return sampler.channels()


@pytest.mark.parametrize(
    ("channels", "numbers"),
    [
        ((MUSIC, OTHER), (1, 2)),
        ((MUSIC + OTHER / 20, OTHER / 4 + HISS / 10), (1, 2)),
        ((np.r_[MUSIC, 0 * MUSIC], np.r_[0 * MUSIC, MUSIC]), (1, 2)),
        ((HISS, MUSIC, in_a_room(MUSIC), OTHER), (2, 4)),
        ((MUSIC, -MUSIC), None),
        ((in_a_room(MUSIC), in_a_room(MUSIC)), None),
        ((MUSIC + OTHER / 2, OTHER + MUSIC / 2), None),
        ((MUSIC, HISS), None),
        ((MUSIC, LINE_UP), None),
        ((MUSIC, OTHER / 100), None),
        ((MUSIC, 0 * MUSIC), None),
        ((0 * MUSIC, 0 * MUSIC), None),
    ],
)
def test_only_different_sounds_are_distinct(channels, numbers):
    assert distinct(spectra(channels)) == numbers


@given(st.lists(st.integers(0, len(MUSIC)), max_size=20))
def test_the_windows_do_not_depend_on_the_blocks(cuts):
    assert np.array_equal(spectra([MUSIC], cuts), spectra([MUSIC]))


def test_a_long_tape_keeps_few_windows_from_all_of_it():
    (kept,) = spectra([np.r_[np.tile(MUSIC, 30), np.zeros(30 * len(MUSIC))]])
    assert len(kept) <= 600
    assert kept.any(axis=1).mean() == pytest.approx(0.5, abs=0.01)
