"""The envelopes of a model cochlea, for each tone as if it were at 440 Hz.

Janků and Lhotská, "Musical Instrument Classification through Model of Auditory Periphery and Neural
Network". Sound is mono at 16 kHz, and a frame lasts 10 ms.
"""

import numpy as np
from numpy.typing import NDArray

from indexer.instruments.papers.observations import STEP_SAMPLES, Observations
from indexer.instruments.spectra import Floats
from indexer.pitch.track import A4_HZ, SAMPLE_RATE_HZ, hz_to_cents

CHANNELS = 50
ERB_KNEE_HZ, ERB_Q = 228.8, 9.265  # Glasberg and Moore's bandwidth is (f + knee) / Q.
CENTRES_HZ = np.geomspace(80 + ERB_KNEE_HZ, 7400 + ERB_KNEE_HZ, CHANNELS) - ERB_KNEE_HZ
EAR_CUTOFF_HZ = 300  # The outer and middle ear, as a high-pass filter.
HAIR_CELL_CUTOFF_HZ = 1200
ENVELOPE_SAMPLES = 16  # 1 ms
INPUTS_A_NEURON = 10
FRAMES = 50
FRAME_SAMPLES = ENVELOPE_SAMPLES * INPUTS_A_NEURON
# The onset cell. The paper's inhibition of 6 lets it fire only out of silence.
DECAY, INHIBITION, MEMORY_FRAMES = 0.86, 1.01, 30
LEAST_ONSET_SHARE = 0.25  # of the strongest
ONSET_GAP_FRAMES = 12
RISE_FRAMES = 6  # A tone starts about this long before the cells peak.
PITCH_SAMPLES = 2048
SHORTEST_LAG, LONGEST_LAG = 6, 500  # 2.7 kHz and 32 Hz


def _gammatone(hz: NDArray[np.floating], centres_hz: NDArray[np.floating]) -> NDArray[np.complex64]:
    """The response of fourth-order gammatone filters, after the ear's own."""
    width_hz = 1.019 * (centres_hz + ERB_KNEE_HZ) / ERB_Q
    pole = 1 / (1 + 1j * ((hz - centres_hz) / width_hz).astype(np.float32))
    ear = (hz / np.hypot(hz, EAR_CUTOFF_HZ)).astype(np.float32)
    return np.asarray((pole * pole) * (pole * pole) * ear)


def envelopes(samples: Floats, ratio: float = 1) -> Floats:
    """Hair cells' responses to the sound transposed down by `ratio`; shape (CHANNELS, frames)."""
    frames = len(samples) // FRAME_SAMPLES
    length = -(-len(samples) // STEP_SAMPLES) * STEP_SAMPLES + STEP_SAMPLES  # with room to ring
    spectrum, step_hz = np.fft.rfft(samples, length), SAMPLE_RATE_HZ / length
    # Only the kilohertz around a centre is transformed back, which gives a value a millisecond.
    kept = length // ENVELOPE_SAMPLES
    bins = (CENTRES_HZ[:, None] * ratio / step_hz).astype(int) + np.arange(kept) - kept // 2
    response = _gammatone(bins * step_hz / ratio, CENTRES_HZ[:, None])
    bands = spectrum.take(bins, mode="clip") * response * ((bins > 0) & (bins < len(spectrum)))
    each_ms = np.abs(np.fft.ifft(bands))[:, : frames * INPUTS_A_NEURON]
    return np.sqrt(each_ms.reshape(CHANNELS, frames, INPUTS_A_NEURON).mean(axis=2), dtype="f4")


def onsets(responses: Floats) -> NDArray[np.intp]:
    """Frames where tones start: peaks of the cells' p[t] = c p[t - 1] + r[t] - I r[t - 1]."""
    kernel = np.convolve(DECAY ** np.arange(MEMORY_FRAMES), [1, -INHIBITION])
    potentials = [np.convolve(channel, kernel)[: len(channel)] for channel in responses]
    firing = np.maximum(potentials, 0).sum(axis=0)
    padded = np.pad(firing, ONSET_GAP_FRAMES)
    around = np.lib.stride_tricks.sliding_window_view(padded, 2 * ONSET_GAP_FRAMES + 1)
    peaks = (firing == around.max(axis=1)) & (firing > LEAST_ONSET_SHARE * firing.max())
    return np.maximum(np.flatnonzero(peaks) - RISE_FRAMES, 0)


def summary_pitch_hz(samples: Floats) -> float:
    """From the highest peak of the channels' summed autocorrelations."""
    hz = np.fft.rfftfreq(PITCH_SAMPLES, 1 / SAMPLE_RATE_HZ)
    spectrum = np.fft.rfft(samples, PITCH_SAMPLES)
    channels = np.fft.irfft(spectrum * _gammatone(hz, CENTRES_HZ[:, None]))
    fired = np.maximum(channels, 0)
    power = np.abs(np.fft.rfft(fired - fired.mean(axis=1, keepdims=True), 2 * PITCH_SAMPLES)) ** 2
    cutoff = np.linspace(0, SAMPLE_RATE_HZ / 2 / HAIR_CELL_CUTOFF_HZ, power.shape[1])
    finer = 8  # A period is seldom a whole number of samples.
    summary = np.fft.irfft(power.sum(axis=0) / (1 + cutoff**2), finer * 2 * PITCH_SAMPLES)
    summary = summary[: finer * LONGEST_LAG]
    first = max(int(np.argmax(np.diff(summary) > 0)), finer * SHORTEST_LAG)
    return finer * SAMPLE_RATE_HZ / (first + int(summary[first:].argmax()))


def tone_vector(samples: Floats, hz: float) -> Floats:
    """The pitch in cents of a tone that starts the sound, then its envelopes, the greatest 1."""
    tone = samples[: FRAMES * FRAME_SAMPLES]
    shape = envelopes(np.pad(tone, (0, FRAMES * FRAME_SAMPLES - len(tone))), hz / A4_HZ)
    return np.append(hz_to_cents(hz), shape / (shape.max() or 1))


def observe(samples: Floats) -> Observations:
    whole = len(samples) // STEP_SAMPLES * STEP_SAMPLES
    starts = onsets(envelopes(samples[:whole])) * FRAME_SAMPLES if whole else np.zeros(0, int)
    vectors = np.zeros((len(starts), 1 + CHANNELS * FRAMES), dtype=np.float32)
    for vector, start in zip(vectors, starts, strict=True):
        hz = summary_pitch_hz(samples[start + RISE_FRAMES * FRAME_SAMPLES :])
        vector[:] = tone_vector(samples[start:], hz)
    return Observations(starts // STEP_SAMPLES, np.zeros_like(starts), vectors)
