"""The three instrument papers' formulae, written plainly, and the array code held to them."""

import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import fftconvolve
from scipy.stats import multivariate_normal, norm

from indexer.instruments.papers import auditory, harmonics, missing_features
from indexer.pitch.track import SAMPLE_RATE_HZ as RATE

SEEDS = st.integers(0, 9999)
OWNERS = np.array([0, 0, 1, 1, 1])  # the instruments of five clusters


# The neuro-fuzzy recogniser


def terhardt(levels_db, line_hz):
    """The paper's formulae 1 to 4."""
    return [
        (i * line_hz + 0.46 * (levels_db[i + 1] - levels_db[i - 1]), level)
        for i, level in enumerate(levels_db)
        if 3 <= i < len(levels_db) - 3
        and level > levels_db[i - 1]
        and level >= levels_db[i + 1]
        and all(level - levels_db[i + j] >= 7 for j in (-3, -2, 2, 3))
    ]


def fast_terhardt(levels_db):
    _, hz, level_db = harmonics.terhardt_peaks(10 ** (np.array([levels_db]) / 10))
    return np.column_stack([hz, level_db])


def test_a_peak_worked_by_hand():
    """Lines are 500 Hz apart. The fourth is a peak, at 2,000 + 0.46 * (30 - 20) Hz; the one at
    5,500 Hz stands only 6 dB above the line two away."""
    levels_db = [0, 0, 10, 20, 40, 30, 10, 0, 0, 14, 15, 20, 0, 0, 0, 0, 0]
    for found in (terhardt(levels_db, 500), fast_terhardt(levels_db)):
        np.testing.assert_allclose(found, [(2004.6, 40)], atol=1e-3)


@given(SEEDS)
def test_peaks_are_terhardts(seed):
    levels_db = np.random.default_rng(seed).normal(0, 10, 201)
    np.testing.assert_allclose(fast_terhardt(levels_db), terhardt(levels_db, 40), atol=1e-2)


def bell(vector, centre, radii, slope):
    """A generalised bell over a hyper-ellipsoid."""
    squares = [((x - c) / r) ** 2 for x, c, r in zip(vector, centre, radii, strict=True)]
    return 1 / (1 + (sum(squares) / len(squares)) ** slope)


def fast_memberships(vector, centres, radii, slopes, owners):
    weights = {"centres": centres, "radii": radii, "slopes": slopes, "owners": owners}
    weights = {name: np.array(values) for name, values in weights.items()}
    return np.exp(harmonics.hyperbox_scores(weights, np.array([vector]))[0, :2])


def test_memberships_worked_by_hand():
    """One radius from the first centre, 1 / (1 + 1); two from the second, 1 / (1 + 4²)."""
    centres, radii = [[0.4, 0.4], [0.7, 0.3]], [[0.1, 0.1]] * 2
    expected = pytest.approx([1 / 2, 1 / 17])
    assert [bell([0.5, 0.5], centre, radii[0], 2) for centre in centres] == expected
    assert fast_memberships([0.5, 0.5], centres, radii, [2, 2], [0, 1]) == expected


@given(SEEDS)
def test_a_class_has_the_membership_of_its_best_bell(seed):
    random = np.random.default_rng(seed)
    vector, boxes = (
        random.random(20),
        [*random.uniform(0.1, 1, (2, 5, 20)), random.uniform(2, 4, 5)],
    )
    bells = [bell(vector, *box) for box in zip(*boxes, strict=True)]
    expected = [max(bells[:2]), max(bells[2:])]
    assert fast_memberships(vector, *boxes, OWNERS) == pytest.approx(expected)


@given(SEEDS)
def test_pca_mixtures_are_sums_of_weighted_gaussians(seed):
    """The paper's formula 3.1. Every class leaves out the same factor of 2π."""
    random = np.random.default_rng(seed)
    vector, means, shares = random.random(20), random.random((5, 20)), random.uniform(0.1, 1, 5)
    covariances = [np.cov(random.normal(size=(20, 60))) for _ in means]
    densities = shares * [
        multivariate_normal(*x).pdf(vector) for x in zip(means, covariances, strict=True)
    ]
    variances, axes = np.linalg.eigh(covariances)
    weights = {
        "means": means,
        "axes": axes / np.sqrt(variances)[:, None],
        "log_heights": np.log(shares) - np.log(variances).sum(axis=1) / 2,
        "owners": OWNERS,
    }
    found = harmonics.pca_mixture_scores(weights, vector[None])[0, :2] - 10 * math.log(2 * math.pi)
    assert found == pytest.approx(np.log([densities[:2].sum(), densities[2:].sum()]))


# Missing features


def reliable_density(vector, shares, means, variances):
    """p(x) = Σᵢ pᵢ ∏ Φ(xⱼ, mᵢⱼ, σ²ᵢⱼ), with j in the mask."""
    mask = ~np.isnan(vector)
    return sum(
        share * norm.pdf(vector[mask], mean[mask], np.sqrt(variance[mask])).prod()
        for share, mean, variance in zip(shares, means, variances, strict=True)
    )


def fast_log_density(vector, shares, means, variances):
    weights = {"means": means, "variances": variances, "log_shares": np.log(shares)}
    scores = missing_features.scores(weights | {"owners": np.zeros(len(shares))}, vector[None])
    return scores[0, 0] - np.isfinite(vector).sum() * math.log(2 * math.pi) / 2


def test_a_masked_density_worked_by_hand():
    """The second band is masked. The first is on one mean, and one deviation of 2 from the other:
    (1 + e^-½) / 2 / (2√2π) = 0.1602."""
    vector = np.array([-10, np.nan])
    mixture = [0.5, 0.5], np.array([[-10.0, -50], [-12, 0]]), np.full((2, 2), 4.0)
    assert reliable_density(vector, *mixture) == pytest.approx(0.1602, abs=1e-4)
    assert math.exp(fast_log_density(vector, *mixture)) == pytest.approx(0.1602, abs=1e-4)


@given(SEEDS, st.floats(0, 1))
def test_masked_bands_are_left_out_of_the_product(seed, masked_share):
    random = np.random.default_rng(seed)
    vector = np.where(random.random(30) < masked_share, np.nan, random.uniform(-50, 0, 30))
    shares, means = random.dirichlet(np.ones(4)), random.uniform(-50, 0, (4, 30))
    mixture = shares, means, random.uniform(16, 200, (4, 30))
    expected = math.log(reliable_density(vector, *mixture))
    assert fast_log_density(vector, *mixture) == pytest.approx(expected, abs=1e-3)


@given(st.floats(65, 2000))
def test_the_mask_is_every_band_that_a_partial_of_the_other_tone_reaches(tone, other_hz):
    partials_hz = other_hz * np.arange(1, 100)
    reach_hz = np.array([np.abs(partials_hz - hz).min() for hz in range(80, 6000, 60)]) - (30 + 20)
    (levels,) = missing_features.masked_bands(tone(294), np.array([3]), np.array([other_hz]))
    clear = np.abs(reach_hz) > 0.01
    assert (np.isnan(levels) == (reach_hz < 0))[clear].all()


# The auditory model

TIMES_S = np.arange(RATE // 2) / RATE


def cochlea(partials):
    """Partials are (Hz, amplitude). Each channel's complex output; shape (channels, samples).

    A gammatone's impulse response is t³ exp(-2πbt) exp(2πift), with b = 1.019 ERB(f).
    """
    sound = sum(
        a * hz / math.hypot(hz, 300) * np.sin(2 * np.pi * hz * TIMES_S) for hz, a in partials
    )
    centres_hz = auditory.CENTRES_HZ[:, None]
    decay = 2 * np.pi * 1.019 * 24.7 * (4.37 * centres_hz / 1000 + 1)
    impulses = TIMES_S**3 * np.exp((2j * np.pi * centres_hz - decay) * TIMES_S) * decay**4 / 6
    return 2 * fftconvolve(sound * np.ones((50, 1)), impulses / RATE, axes=1)[:, : len(TIMES_S)]


def channel_envelopes(partials):
    return np.abs(cochlea(partials)).reshape(50, -1, 160).mean(axis=2)


def fast_envelopes(partials, ratio=1):
    """Without the hair cells' square root, or the gain of 8 that a shorter transform leaves."""
    sound = sum(amplitude * np.sin(2 * np.pi * hz * TIMES_S) for hz, amplitude in partials)
    return auditory.envelopes(sound.astype(np.float32), ratio) ** 2 / 8


def test_a_channel_worked_by_hand():
    """Channel 20 is at 914 Hz, where b = 1.019 * 123.4 = 126 Hz. A tone one b higher is passed by
    1 / |1 + i|⁴ = 1/4, and by the ear by 1040 / √(1040² + 300²) = 0.961."""
    assert auditory.CENTRES_HZ[20] == pytest.approx(914, abs=1)
    for envelopes in (channel_envelopes, fast_envelopes):
        assert envelopes([(1040, 1)])[20, 25] == pytest.approx(0.961 / 4, abs=0.003)


AMPLITUDES = st.lists(st.floats(0.2, 1), min_size=4, max_size=6)


@settings(max_examples=10)
@given(st.floats(130, 1000), AMPLITUDES, st.booleans())
def test_envelopes_are_the_gammatones_and_moving_them_transposes_the_tone(hz, amplitudes, to_440):
    """Our departure: a channel hears only what is within 500 Hz of its centre."""
    ratio = hz / 440 if to_440 else 1
    partials = [(hz * n, a) for n, a in enumerate(amplitudes, 1)]
    away_hz = np.abs([f - ratio * auditory.CENTRES_HZ[:, None] for f, _ in partials])
    heard = [(f / ratio, a * (x < 500)) for (f, a), x in zip(partials, away_hz, strict=True)]
    clear = np.abs(away_hz - 500).min(axis=0)[:, 0] > 20
    found, expected = fast_envelopes(partials, ratio), channel_envelopes(heard)
    assert found[clear, 15:40].mean(1) == pytest.approx(expected[clear, 15:40].mean(1), abs=0.02)


@settings(max_examples=10)
@given(st.floats(100, 600), AMPLITUDES)
def test_the_pitch_is_the_highest_peak_of_the_summed_autocorrelations(hz, amplitudes):
    partials = [(hz * n, a) for n, a in enumerate(amplitudes, 1)]
    cells = np.maximum(cochlea(partials).real[:, 2000:4048], 0)
    cells -= cells.mean(axis=1, keepdims=True)
    lags = np.arange(20, min(500, int(1.9 * RATE / hz)))  # Whole lags may favour a later period.
    lag = lags[np.argmax([(cells[:, lag:] * cells[:, :-lag]).sum() for lag in lags])]
    sound = sum(a * np.sin(2 * np.pi * f * TIMES_S) for f, a in partials)
    assert RATE / auditory.summary_pitch_hz(sound) == pytest.approx(lag, abs=0.7)


def onset_cell(rates):
    """The paper's formulae 1 and 2, with c = 0.86, E = 1 and a threshold of 0; our I is 1.01."""
    potentials = [0.0]
    for before, rate in pairwise([0, *rates]):
        potentials.append(0.86 * potentials[-1] + rate - 1.01 * before)
    return np.maximum(potentials[1:], 0)


def test_an_onset_worked_by_hand():
    """A step gives 1, then 0.86 + 1 - 1.01 = 0.85, then 0.731 - 0.01. A tone is taken to start 6
    frames before the peak."""
    rates = [0] * 20 + [1] * 20
    assert onset_cell(rates)[19:23] == pytest.approx([0, 1, 0.85, 0.721])
    assert auditory.onsets(np.array([rates], float)).tolist() == [20 - 6]


@given(SEEDS)
def test_onsets_are_the_peaks_of_the_summed_cells(seed):
    random = np.random.default_rng(seed)
    rates = (random.random((8, 6)) * random.random(6)).repeat(random.integers(20, 40, 6), axis=1)
    firing = sum(onset_cell(channel) for channel in rates)
    peaks = [t for t, now in enumerate(firing) if now == firing[max(t - 12, 0) : t + 13].max()]
    sure, possible = (
        {max(t - 6, 0) for t in peaks if firing[t] > share * firing.max()} for share in (0.27, 0.23)
    )
    assert sure <= set(auditory.onsets(rates).tolist()) <= possible
