"""Searches whose right answer is known, from which the judge learns."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import gaussian_filter1d

from indexer.melody.contour import FRAME_S, Contour, contour_of
from indexer.melody.index import MelodyIndex, update_index
from indexer.pitch.track import PitchTrack, cents_to_hz
from query.melody.candidates import candidates_for
from query.melody.finalists import choose_finalists
from query.melody.judge import describe
from training.melody.singer import sing
from training.melody.sources import Sources
from training.melody.tunes import compose, notes_of, play

COMPOSED_TUNES, OTHER_SCORES = 2500, 400
FRAME_COUNTS = np.array(
    [24, 44, 60, 76, 92, 100, 124, 152, 188, 240]
)  # Equal lengths batch together.
FINALISTS = 40
NEAREST, KEPT = 7, 12  # finalists of a ranking; the rest of those kept stand for all the others
PHRASE_START_SHARE = 0.6


@dataclass(frozen=True)
class Ranking:
    inputs: NDArray[np.float16]  # (KEPT, frames, channels)
    right: NDArray[np.bool_]
    log_weight: NDArray[np.float32]  # of how many finalists each stands for


def rankings(
    sources: Sources, folder: Path, count: int, rng: np.random.Generator
) -> Iterator[Ranking]:
    """Simulated hums of tunes, scores and recordings, and real performances of each other."""
    tracks = sources.scores | sources.recordings
    performed = {name: others for name, others in sources.same_work.items() if others}
    scored = [others[0] for others in performed.values() if others[0] in sources.scores]
    scores = dict.fromkeys(scored + list(sources.scores)[:: len(sources.scores) // OTHER_SCORES])
    tunes = {
        str(seed): play(compose(np.random.default_rng(seed))) for seed in range(COMPOSED_TUNES)
    }
    tracks |= tunes
    of_tunes = _index(folder / "tunes", tunes)
    of_scores = _index(folder / "scores", {name: tracks[name] for name in scores})
    of_recordings = _index(folder / "recordings", sources.recordings)

    performances = {
        score: [name for name, others in performed.items() if score in others] for score in scored
    }
    renditions = {name: others for name, others in performed.items() if others[-1] not in scores}
    kinds: list[tuple[float, Callable[..., Contour], Mapping[str, list[str]], MelodyIndex]] = [
        (0.45, _hummed, {name: [name] for name in tunes}, of_tunes),
        (0.06, _hummed, {name: [name] for name in scores}, of_scores),
        (0.06, _hummed, {name: [name] for name in sources.recordings}, of_recordings),
        (0.09, _hummed, performances, of_recordings),
        (0.04, _excerpt, performances, of_recordings),
        (0.14, _excerpt, {k: v for k, v in performed.items() if v[0] in scores}, of_scores),
        (0.16, _excerpt, renditions, of_recordings),
        *((0.01, _no_tune, {"0": []}, index) for index in (of_tunes, of_recordings)),
    ]
    for share, ask, answers, index in kinds:
        for name in rng.choice(list(answers), round(share * count)):
            query = ask(contour_of(tracks[name]), rng.choice(FRAME_COUNTS), rng)
            if len(query) >= FRAME_COUNTS[0]:
                query = query[: FRAME_COUNTS[len(query) >= FRAME_COUNTS][-1]]
                wanted = index.select(exclude={name} - set(answers[name]))
                yield _rank(index, query, wanted, answers[name], rng)


def _index(folder: Path, tracks: Mapping[str, PitchTrack]) -> MelodyIndex:
    stamps = dict.fromkeys(tracks, "")
    return update_index(folder, revision="", stamps=stamps, load_track=tracks.__getitem__)


def _excerpt(contour: Contour, frames: int, rng: np.random.Generator) -> Contour:
    return contour[rng.integers(max(len(contour) - frames, 1)) :][:frames]


def _no_tune(_: Contour, frames: int, rng: np.random.Generator) -> Contour:
    """A pitch that wavers or jumps about at random, as noise and mumbling give."""
    jumps = np.repeat(rng.normal(size=5 * frames), rng.integers(1, 5))[: 5 * frames]
    cents = gaussian_filter1d(jumps, np.exp(rng.uniform(-1, 1.5)))
    return contour_of(PitchTrack(cents_to_hz(6000 + cents * np.exp(rng.uniform(3, 7)))))


def _hummed(contour: Contour, frames: int, rng: np.random.Generator) -> Contour:
    tempo_ratio = np.exp(np.clip(rng.normal(0, 0.22 if rng.random() < 0.85 else 0.5), -0.9, 0.9))
    room = max(len(contour) - round(frames * tempo_ratio), 1)
    odds = contour["onset"][:room] > (200 if rng.random() < PHRASE_START_SHARE else 0)
    passage = contour[rng.choice(np.flatnonzero(odds)) :][: round(1.5 * frames * tempo_ratio)]
    track = sing(notes_of(passage), rng, tempo_ratio=tempo_ratio).track
    return contour_of(track.between(FRAME_S * rng.integers(8) * (rng.random() < 0.3), np.inf))[
        :frames
    ]


def _rank(
    index: MelodyIndex,
    query: Contour,
    wanted: NDArray[np.bool_],
    answers: list[str],
    rng: np.random.Generator,
) -> Ranking:
    candidates = candidates_for(index, query, wanted, FINALISTS)
    finalists = choose_finalists(index, query, candidates, FINALISTS)
    right = np.isin(index.item_ids[finalists.candidates.item], answers)
    certain = right | (np.arange(len(right)) < NEAREST)
    kept = np.argsort(rng.random(len(right)) - certain - right)[:KEPT]
    stands_for = int((~certain).sum()) / max(int((~certain[kept]).sum()), 1)
    log_weight = np.where(certain[kept], 0, np.log(max(stands_for, 1))).astype(np.float32)
    return Ranking(
        describe(index, query, finalists)[kept].astype(np.float16), right[kept], log_weight
    )
