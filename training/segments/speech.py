"""Synthetic talk, by Piper's voices and by eSpeak NG."""

import io
import re
import subprocess
from collections.abc import Iterator
from pathlib import Path
from pydoc_data.topics import topics

import numpy as np
import soundfile
import soxr

from indexer.network import Network
from indexer.pitch.track import SAMPLE_RATE_HZ
from training.pitch.clip import Array, Random, unit_level

PIPER_SENTENCES = {"en_US-ljspeech-medium": 110, "en_US-john-medium": 130}
LANGUAGES = ("el", "el", "el", "tr", "tr", "it", "es", "de", "ro", "fi", "pl", "id")
GREEK = str.maketrans("abdefghiklmnoprstuvyz", "αβδεφγχικλμνοπρστωθηζ")
ESPEAK_VARIANTS = ("m1", "m2", "m3", "m4", "m7", "f1", "f2", "f3", "f4", "klatt", "klatt3", "croak")
ONSETS = (*"bdfghklmnprstvyz", "", "", "k", "t", "s", "n", "r", "st", "tr")
CODAS = (*"nsrlk", *[""] * 9)
ENGLISH = re.findall(r"[A-Z][a-z ,]{20,130}\.", " ".join(" ".join(topics.values()).split()))


def _sentence(rng: Random) -> tuple[str, str]:
    """A language, and a sentence in English or of invented words."""
    if rng.random() < 0.3:
        return "en-us", str(rng.choice(ENGLISH))

    def word() -> str:
        syllables = range(rng.integers(1, 4))
        return "".join(rng.choice(x) for _ in syllables for x in (ONSETS, [*"aaeeiou"], CODAS))

    words = [word() + "," * (rng.random() < 0.12) for _ in range(rng.integers(3, 12))]
    language, text = str(rng.choice(LANGUAGES)), " ".join(words) + rng.choice([*"....?!"])
    return language, text.translate(GREEK) if language == "el" else text


def _with_pause(rng: Random, samples: Array, rate_hz: int) -> Array:
    speech = unit_level(soxr.resample(samples, rate_hz, SAMPLE_RATE_HZ))
    return np.pad(speech, (0, int(rng.uniform(0.05, 0.7) * SAMPLE_RATE_HZ)))


def piper(rng: Random, voices: Path) -> Iterator[Array]:
    """One long talk by each voice, whose files are anywhere under `voices`."""
    from piper import PiperVoice, SynthesisConfig

    for name, count in PIPER_SENTENCES.items():
        model = next(voices.rglob(f"{name}.onnx"))
        voice = PiperVoice.load(model)
        voice.session = Network(model.read_bytes()).session
        sentences = []
        for _ in range(count):
            voice.config.espeak_voice, text = _sentence(rng)
            manner = SynthesisConfig(length_scale=rng.uniform(0.85, 1.25))
            sentences += [
                _with_pause(rng, chunk.audio_float_array, chunk.sample_rate)
                for chunk in voice.synthesize(text, manner)
            ]
        yield np.concatenate(sentences)


def espeak(rng: Random, count: int) -> Array:
    """That many sentences, each by another voice."""
    sentences = []
    for _ in range(count):
        language, text = _sentence(rng)
        voice = f"{language}+{rng.choice(ESPEAK_VARIANTS)}"
        manner = f"-v {voice} -s {rng.integers(125, 200)} -p {rng.integers(25, 75)}".split()
        wav = subprocess.check_output(["espeak-ng", *manner, "--stdout", text])
        sentences.append(_with_pause(rng, *soundfile.read(io.BytesIO(wav), dtype="float32")))
    return np.concatenate(sentences)
