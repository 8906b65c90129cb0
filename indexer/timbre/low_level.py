"""The 25 low-level features of each 30 ms frame. Only `mfcc_0` depends on the level."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from indexer.pitch.track import HOP_SAMPLES, SAMPLE_RATE_HZ
from indexer.timbre.extractors import FRAME_SAMPLES
from indexer.timbre.partials import TINY, find_partials, inharmonicity, regularity, roughness
from indexer.timbre.spectrogram import BIN_HZ, frames_of

MFCCS = 13
NAMES = (
    *("zero_crossings_hz", "centroid_hz", "brightness", "spread_hz", "skewness", "kurtosis"),
    *("rolloff_hz", "entropy", "flatness", "roughness", "regularity", "inharmonicity"),
    *(f"mfcc_{number}" for number in range(MFCCS)),
)
BRIGHT_ABOVE_HZ = 1500
ROLLOFF_SHARE = 0.85
MEL_BANDS = 40
MEL_FLOOR = 1e-8  # 80 dB below the frame's strongest band.
# Slaney's mel scale is linear up to 1 kHz, and has 27 steps to a ratio of 6.4 above.
MEL_KNEE_HZ, MEL_KNEE, MEL_LOG_STEP = 1000, 15, np.log(6.4) / 27


def low_level(
    samples: NDArray[np.float32], spectrogram: NDArray[np.float32], pitch: NDArray[np.float32]
) -> NDArray[np.float32]:
    """The timbre features of Neocleous, Panteli, Petkov and Schizas: (frames, 25), as in `NAMES`.

    samples: mono at 16 kHz. spectrogram: magnitudes, (frames, bins). pitch: Hz every 16 ms.
    """
    shares = spectrogram + TINY
    shares /= shares.sum(axis=1, keepdims=True)
    centroid_hz, spread_hz, skewness, kurtosis = _moments(shares)
    log_shares = np.log(shares)
    partials = find_partials(spectrogram)
    middles = np.rint((np.arange(len(shares)) + 0.5) * FRAME_SAMPLES / HOP_SAMPLES).astype(int)
    crossings = np.count_nonzero(np.diff(frames_of(samples) < 0), axis=1)
    columns = (
        crossings * SAMPLE_RATE_HZ / FRAME_SAMPLES,
        centroid_hz,
        shares[:, BIN_HZ > BRIGHT_ABOVE_HZ].sum(axis=1),
        spread_hz,
        skewness,
        kurtosis,
        BIN_HZ[(shares.cumsum(axis=1) >= ROLLOFF_SHARE).argmax(axis=1)],
        -(shares * log_shares).sum(axis=1) / np.log(len(BIN_HZ)),
        np.exp(log_shares.mean(axis=1)) * len(BIN_HZ),
        roughness(partials),
        regularity(partials),
        inharmonicity(partials, pitch.take(middles, mode="clip")),
        _mfccs(spectrogram),
    )
    return np.column_stack(columns).astype(np.float32)


def _moments(shares: NDArray[np.float32]) -> tuple[NDArray[np.float32], ...]:
    centroid_hz = shares @ BIN_HZ
    offsets_hz = BIN_HZ - centroid_hz[:, None]
    squares = shares * offsets_hz**2
    spread_hz = np.sqrt(squares.sum(axis=1))
    cubes = squares * offsets_hz
    return (
        centroid_hz,
        spread_hz,
        cubes.sum(axis=1) / spread_hz**3,
        (cubes * offsets_hz).sum(axis=1) / spread_hz**4,
    )


def _mfccs(spectrogram: NDArray[np.float32]) -> NDArray[np.float32]:
    triangles, cosines = _mel_bases()
    bands = spectrogram**2 @ triangles
    floor = MEL_FLOOR * bands.max(axis=1, keepdims=True) + TINY**2
    return 10 * np.log10(np.maximum(bands, floor)) @ cosines


@cache
def _mel_bases() -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Triangles of equal area, (bins, bands), and the orthonormal DCT-II, (bands, MFCCS)."""
    mels = np.linspace(0, MEL_KNEE + np.log(BIN_HZ[-1] / MEL_KNEE_HZ) / MEL_LOG_STEP, MEL_BANDS + 2)
    edges_hz = MEL_KNEE_HZ * np.where(
        mels < MEL_KNEE, mels / MEL_KNEE, np.exp((mels - MEL_KNEE) * MEL_LOG_STEP)
    )
    triangles = np.column_stack(
        [
            np.interp(BIN_HZ, corners, [0, 2 / (corners[2] - corners[0]), 0])
            for corners in np.lib.stride_tricks.sliding_window_view(edges_hz, 3)
        ]
    )
    cosines = np.cos(np.outer(np.arange(MEL_BANDS) + 0.5, np.arange(MFCCS)) * np.pi / MEL_BANDS)
    cosines /= np.linalg.norm(cosines, axis=0)
    return triangles.astype(np.float32), cosines.astype(np.float32)
