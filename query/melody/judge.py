"""A small network that reads an alignment, and says how much likelier it is true than chance.

Embeddings are made apart, and know only a few seconds. The judge sees both melodies, their rhythm
and their errors together, and so whether the key holds and whether an error is a singer's slip.
"""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from indexer.melody.contour import HOPS_PER_FRAME, Contour, semitones_of
from indexer.melody.index import MelodyIndex
from indexer.network import load_network
from query.melody.alignment import fit_rigidly, frame_weights
from query.melody.finalists import Finalists

Floats = NDArray[np.float32]
JUDGE_FILE = Path(__file__).with_name("judge.onnx")
CHANNELS = 22
KEY_REACH_FRAMES = 10


def judge(index: MelodyIndex, query: Contour, finalists: Finalists) -> Floats:
    """For each finalist, the log odds to add to the score of its local alignment."""
    inputs = describe(index, query, finalists)[:, : len(query) // 2 * 2]
    return load_network(JUDGE_FILE)(inputs)


def describe(index: MelodyIndex, query: Contour, finalists: Finalists) -> Floats:
    """What the network sees, the same in every key: (finalists, frames, CHANNELS)."""
    places, frames = finalists.places, finalists.frames
    intervals = semitones_of(query) - semitones_of(frames)
    keys, _ = fit_rigidly(query, frames)
    errors = intervals - keys[:, None]
    octaves = np.rint(errors / 12)
    errors -= 12 * octaves
    nearby = _smoothing(query)
    local_errors = _from_local_mean(errors, nearby)

    tempo = finalists.tempo_ratio[:, None]
    moves = np.diff(places, axis=1, prepend=places[:, :1] - 1).clip(-1, 5)
    passed = index.frames_at(finalists.item, places - 1)["onset"] * (moves > 1)
    onsets = np.maximum(frames["onset"] * (moves > 0), passed)
    lengths = index.frame_counts[finalists.item, None]
    channels = (
        *(np.tanh(each / 2) for each in (errors, local_errors)),
        *(np.log1p(6 * each * each) / 2 for each in (errors, local_errors)),
        np.abs(octaves - octaves.mean(axis=1, keepdims=True)).clip(max=1),
        *_melody_channels(query, query["onset"], nearby),
        *_melody_channels(frames, onsets, nearby),
        moves / tempo - 1,
        3 * np.log(tempo),
        (places < -1) | (places > lengths),
        np.exp(-np.arange(len(query)) / 3),
        finalists.paired,
    )
    described = np.empty((*places.shape, CHANNELS), np.float32)
    for number, channel in enumerate(channels):
        described[..., number] = channel
    return described


def _melody_channels(
    frames: Contour, onsets: NDArray[np.uint8], nearby: Floats
) -> tuple[NDArray[np.generic], ...]:
    pitch = semitones_of(frames)
    steps = np.diff(pitch, prepend=pitch[..., :1])
    steps -= 12 * np.rint(steps / 12)
    return (
        np.tanh(steps / 2),
        np.tanh(np.abs(steps)),
        np.tanh(_from_local_mean(pitch, nearby) / 3),
        1 - frames["voiced_hops"] / np.float32(HOPS_PER_FRAME),
        onsets > 0,
        onsets / np.float32(128),
    )


def _smoothing(query: Contour) -> Floats:
    frames = np.arange(len(query), dtype=np.float32) / KEY_REACH_FRAMES
    nearness = (1 - np.abs(frames[:, None] - frames) / 2.5).clip(min=0)
    return nearness * frame_weights(query)[:, None]


def _from_local_mean(semitones: Floats, nearby: Floats) -> Floats:
    """Each pitch less the mean of those nearby, on the circle of the octave."""
    angles = semitones * np.float32(np.pi / 6)
    away = semitones - np.arctan2(np.sin(angles) @ nearby, np.cos(angles) @ nearby) * (6 / np.pi)
    return away - 12 * np.rint(away / 12)
