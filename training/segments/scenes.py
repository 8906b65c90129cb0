"""Mixes stems into scenes as a field tape holds them, with the truth for each frame."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy import fft
from scipy.ndimage import grey_closing, maximum_filter1d, uniform_filter1d

from indexer.pitch.track import HOP_SAMPLES, SAMPLE_RATE_HZ
from indexer.segments.hearing import CLASSES, GROUP, INSTRUMENT, POLYPHONY, SINGING, SPEECH
from training.pitch import effects
from training.pitch.clip import (
    CLIP_FRAMES,
    CLIP_SAMPLES,
    SAMPLE_TIMES_S,
    UNKNOWN,
    UNVOICED,
    Array,
    Random,
    frame_levels,
    gain,
    unit_level,
    wander,
)
from training.pitch.score import KEYS, SONGS
from training.segments.field import REVOICED, UNSURE, Field, Sound

# Stems, each with its weight among its kind.
SINGERS = {"sung": 1.3, "words": 1.6, "patter": 1.3, "voices": 3.5, "singers": 0.5}
SINGERS |= {"solo": 3.5, "choir": 1.3, "resung": 1, "repattered": 1}
TALKERS = {"talk": 3, "speech": 3, "retold": 1.5}
PLAYERS = {"solos": 4, "fiddles": 3.5, "notes": 3, "sampled": 1, "soundfont": 2, "plain": 1}
BACKINGS = {"band": 6, "part": 2, "chords": 0.6, "drums": 1.2, "instrumental": 3}
LAYERS = {"band": 3, "chords": 1, "notes": 1, "solos": 1, "soundfont": 1, "drums": 1}
NOISES = {"hiss": 2, "surface": 4, "applause": 2, "hum": 1, "room": 4}
BACKGROUNDS = {"hiss": 4, "surface": 5, "applause": 1, "room": 6}
TAPED = {"speech": 3, "solo": 3, "choir": 3, "instrumental": 2.5}  # the labels of field clips
TAPED_SHARE = 0.3  # of scenes are field clips with no more than a change of speed and colour
DOUBTED = 0.25  # The truth of singing in an instrumental clip: there is none, as a rule.
AUDIBLE = 0.06  # of a stem's loudest frame within two seconds
HZ = fft.rfftfreq(CLIP_SAMPLES, 1 / SAMPLE_RATE_HZ).astype(np.float32) + 1


@dataclass(frozen=True, eq=False)
class Scene:
    samples: Array
    truth: Array  # shape (CLIP_FRAMES, len(CLASSES)): 1, 0, DOUBTED or UNKNOWN

    @classmethod
    def empty(cls) -> "Scene":
        return cls(np.zeros(CLIP_SAMPLES, np.float32), np.zeros((CLIP_FRAMES, len(CLASSES))))

    def settled(self) -> "Scene":
        """Texture is judged only where there is music, and singers are counted as they sing."""
        truth = np.where(self.truth == UNSURE, UNKNOWN, self.truth)
        truth[truth[:, [SINGING, INSTRUMENT]].max(axis=1) < 1, POLYPHONY] = UNKNOWN
        truth[truth[:, SINGING] < 1, GROUP] = UNKNOWN
        return Scene(self.samples, truth)


class Stage:
    def __init__(self, stems: Path, field: Field, rng: Random) -> None:
        self._stems = {path.stem: np.load(path, mmap_mode="r") for path in stems.glob("*.npy")}
        self._field, self._rng = field, rng

    def scene(self) -> Scene:
        """One performance, or one that gives way to another, as a tape would render it."""
        rng = self._rng
        taped = rng.random() < TAPED_SHARE
        scene = self._performance(taped)
        if rng.random() < 0.25:
            cut, other = rng.integers(60, CLIP_FRAMES - 60), self._performance(taped)
            scene.samples[cut * HOP_SAMPLES :] = other.samples[cut * HOP_SAMPLES :]
            scene.samples[cut * HOP_SAMPLES :] *= gain(rng.uniform(-10, 10))
            scene.truth[cut:] = other.truth[cut:]
        return scene if taped and rng.random() < 0.5 else self._recorded(scene)

    def song_with_band(self) -> Scene:
        """The hardest kind, since the voice must be followed in and out of the band's sound."""
        scene, number = Scene.empty(), int(self._rng.integers(SONGS))
        self._voice(scene, self._pick(SINGERS | {"choir": 0, "solo": 2}), number, 0.6)
        self._accompany(scene, "band", number, self._rng.triangular(-8, 0, 5))
        return self._recorded(scene.settled())

    def _recorded(self, scene: Scene) -> Scene:
        rng = self._rng
        for _ in range(rng.choice(3, p=[0.78, 0.17, 0.05])):  # Twice makes a church.
            scene.samples[:] = effects.from_afar(rng, scene.samples)
        if rng.random() < 0.12:
            scene.samples[:] = effects.waver(rng, scene.samples, rng.uniform(3, 18))[0]
        noise_db = rng.uniform(-25, -6) if rng.random() < 0.35 else rng.uniform(-70, -25)
        samples = np.add(scene.samples, self._sound(BACKGROUNDS).samples * gain(noise_db))
        if rng.random() < 0.15:
            samples += self._sound({"hum": 1}).samples * gain(rng.uniform(-45, -14))
        return Scene(self._on_tape(samples), scene.truth)

    def _pick(self, weights: Mapping[str, float]) -> str:
        shares = np.array(list(weights.values()), dtype=float)
        return str(self._rng.choice(list(weights), p=shares / shares.sum()))

    def _sound(self, kinds: Mapping[str, float], number: int | None = None) -> Sound:
        kind = self._pick(kinds)
        number = int(self._rng.integers(1 << 30) if number is None else number)
        if kind in TAPED:
            sound = self._field.excerpt(self._rng, kind)
            return Sound(effects.in_room(self._rng, sound.samples, wet_share=0.1), sound.active)
        if kind == "room":
            samples = self._field.room(self._rng)
        elif kind in REVOICED:
            samples = self._field.revoiced(self._rng, kind, number)
        else:
            number %= len(self._stems[kind]) // KEYS * KEYS  # The same key, if not the same song.
            samples = self._stems[kind][number].astype(np.float32)
        levels = frame_levels(samples)
        active = levels > AUDIBLE * np.maximum(maximum_filter1d(levels, 250), 0.7)
        if f"{kind}-cents" in self._stems:  # These have been through a room already.
            active &= maximum_filter1d(self._stems[f"{kind}-cents"][number] != UNVOICED, 7)
        elif kind not in ("band", "hiss", "hum", "room"):
            samples = effects.in_room(self._rng, samples, wet_share=0.55)
        if self._rng.random() < 0.3:
            samples = effects.recolour(self._rng, samples)
        return Sound(samples, grey_closing(active.astype(np.float32), 12))

    def _with_rest(self, sound: Sound, share: float) -> Sound:
        """At times the performer comes in late, stops early or waits."""
        if self._rng.random() > share:
            return sound
        first = self._rng.integers(-100, CLIP_FRAMES - 30)
        gate = np.ones(CLIP_FRAMES, dtype=np.float32)
        gate[max(first, 0) : max(first + self._rng.integers(30, 300), 0)] = 0
        fade = uniform_filter1d(gate.repeat(HOP_SAMPLES), 1600)
        return Sound(sound.samples * fade, sound.active * gate)

    def _performance(self, taped: bool) -> Scene:
        kinds = {"song": 11, "tune": 5, "backing": 1.5, "talk": 3.5, "noise": 1.8}
        scene = Scene.empty()
        number = int(self._rng.integers(SONGS))
        match self._pick(TAPED if taped else kinds):
            case "song":
                self._sing(scene, number)
            case "solo" | "choir" as kind:
                self._voice(scene, kind, number, 0.15)
            case "tune":
                self._play(scene, number)
            case "backing":
                self._accompany(scene, self._pick(BACKINGS), number, 0)
            case "instrumental":
                self._accompany(scene, "instrumental", number, 0)
            case "talk":
                self._talk(scene)
            case "speech":
                talk = self._sound({"speech": 1})
                scene.samples[:], scene.truth[:, SPEECH] = talk.samples, talk.active
            case _:
                scene.samples[:] = self._sound(NOISES).samples * gain(self._rng.uniform(-40, 0))
        return scene.settled()

    def _voice(self, scene: Scene, kind: str, number: int, rest_share: float) -> None:
        voice = self._with_rest(self._sound({kind: 1}, number), rest_share)
        scene.samples[:], scene.truth[:, SINGING] = voice.samples, voice.active
        # Some of the synthetic singers are choirs, and their stems do not say which.
        scene.truth[:, [POLYPHONY, GROUP]] = UNKNOWN if kind == "sung" else kind == "choir"

    def _sing(self, scene: Scene, number: int) -> None:
        rng = self._rng
        self._voice(scene, self._pick(SINGERS), number, 0.5)
        if rng.random() < 0.16:
            self._join_in(scene)
        if rng.random() < 0.6:
            self._accompany(scene, self._pick(BACKINGS), number, rng.triangular(-15, 0, 5))
            if rng.random() < 0.25:  # An instrument answers, or plays along.
                answer = self._sound(PLAYERS, number).samples * gain(rng.uniform(-12, -2))
                scene.samples[:] += answer
                scene.truth[:, INSTRUMENT] = 1
        elif rng.random() < 0.1:  # Listeners talk.
            scene.samples[:] += self._sound(TALKERS).samples * gain(rng.uniform(-24, -10))
            scene.truth[scene.truth[:, SINGING] < 1, SPEECH] = UNKNOWN

    def _join_in(self, scene: Scene) -> None:
        """Others sing the same tune, each a little late and out of tune; at times one does not."""
        rng, leader, places = self._rng, scene.samples.copy(), np.arange(CLIP_SAMPLES)
        scene.truth[:, [POLYPHONY, GROUP]] = 1
        for _ in range(rng.integers(2, 6)):
            late_s = rng.uniform(-0.07, 0.07) + rng.uniform(0.002, 0.007) * wander(
                rng, SAMPLE_TIMES_S, 2
            )
            follower = np.interp(places - late_s * SAMPLE_RATE_HZ, places, leader)
            scene.samples[:] += effects.recolour(rng, follower) * gain(rng.uniform(-5, 0))
        if rng.random() < 0.25:
            other = self._sound(SINGERS)
            scene.samples[:] += other.samples * gain(rng.uniform(-6, 3))
            scene.truth[scene.truth[:, SINGING] < 1, POLYPHONY : GROUP + 1] = UNKNOWN
            scene.truth[:, SINGING] = np.maximum(scene.truth[:, SINGING], other.active)
        scene.samples[:] = unit_level(scene.samples) * leader.std()

    def _play(self, scene: Scene, number: int) -> None:
        lead = self._with_rest(self._sound(PLAYERS, number), 0.2)
        scene.samples[:] = lead.samples
        scene.truth[:, INSTRUMENT] = lead.active
        if self._rng.random() < 0.5:
            self._accompany(scene, self._pick(BACKINGS), number, self._rng.uniform(-12, 4))

    def _accompany(self, scene: Scene, kind: str, number: int, level_db: float) -> None:
        led = scene.truth[:, [SINGING, INSTRUMENT]].max(axis=1) == 1
        # Songs of the band whose numbers differ by a multiple of KEYS share their tonic.
        backing = self._sound({kind: 1}, number + KEYS * self._rng.choice([0, 0, 1, 2, 5]))
        layers = backing.samples
        for _ in range(self._rng.choice(3) * (kind == "band")):  # Real bands are denser.
            layer = self._sound(LAYERS, number + KEYS * int(self._rng.integers(1, 40)))
            layers = unit_level(layers + layer.samples * gain(self._rng.uniform(-9, 0)))
        scene.samples[:] += layers * gain(level_db)
        active = grey_closing(backing.active, 40)
        scene.truth[:, INSTRUMENT] = np.maximum(scene.truth[:, INSTRUMENT], active)
        alone = 1 if kind in ("band", "chords") else UNKNOWN
        several = np.where(led & (kind != "drums"), 1, alone)
        scene.truth[:, POLYPHONY] = np.where(active == 1, several, UNKNOWN)
        if kind == "instrumental":
            scene.truth[:, SINGING] = np.maximum(scene.truth[:, SINGING], DOUBTED)

    def _talk(self, scene: Scene) -> None:
        rng = self._rng
        talk = self._with_rest(self._sound(TALKERS), 0.3)
        scene.samples[:] = talk.samples
        scene.truth[:, SPEECH] = grey_closing(talk.active, 20)
        if rng.random() < 0.2:
            other = self._sound(TALKERS)
            scene.samples[:] += other.samples * gain(rng.uniform(-15, 0))
            scene.truth[:, SPEECH] = np.maximum(scene.truth[:, SPEECH], other.active)
        elif rng.random() < 0.1:  # Someone tunes up or plays, far off.
            scene.samples[:] += self._sound(PLAYERS | BACKINGS).samples * gain(
                rng.uniform(-30, -16)
            )
            scene.truth[:, INSTRUMENT] = UNKNOWN

    def _on_tape(self, samples: Array) -> Array:
        """A narrow band, an automatic level control, overload and few bits, each at times."""
        rng = self._rng
        top_hz = rng.choice([3700, rng.uniform(2500, 7500)]) if rng.random() < 0.4 else 2e4
        bottom_hz = 70 * 2 ** rng.uniform(0, 2.6) if rng.random() < 0.4 else 20
        slopes = np.minimum(HZ / top_hz, 3) ** rng.choice([8, 20, 60]), (bottom_hz / HZ) ** 4
        response = ((1 + slopes[0]) * (1 + slopes[1])) ** -0.5
        samples = unit_level(fft.irfft(fft.rfft(samples) * response.astype(np.float32)))
        if rng.random() < 0.15:
            power = np.abs(uniform_filter1d(samples**2, int(rng.integers(2000, 12000))))
            samples = unit_level(samples * (power + 0.01) ** -rng.uniform(0.1, 0.35))
        if rng.random() < 0.12:
            samples = np.tanh(samples / rng.uniform(1, 4))
        if rng.random() < 0.1:
            samples = np.rint(samples * rng.uniform(4, 30))
        return unit_level(samples)
