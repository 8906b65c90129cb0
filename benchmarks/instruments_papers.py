"""Each published instrument recogniser in its own paper's setting, as far as the data allow.

Only the paper's instruments are taught, and only from recorded sound.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import TypeVar

import numpy as np
import soxr
from sklearn.svm import SVC

from benchmarks.harness import Figure
from benchmarks.instruments import FIVE, TEN, Answer, mean_recall
from benchmarks.instruments_chords import chords, name_tone
from indexer.arrays import softmax
from indexer.instruments.names import ANSWERS, Method
from indexer.instruments.papers import harmonics
from indexer.instruments.papers.methods import RECOGNISERS
from indexer.instruments.papers.observations import sift
from indexer.instruments.spectra import Floats
from indexer.pitch.track import cents_to_hz, hz_to_cents
from training.instruments import papers
from training.instruments.papers import Example
from training.instruments.players import SAME_SOURCE_FITS, Take, recorded_notes, recorded_phrases

C2_CENTS, C4_CENTS, C5_CENTS, C7_CENTS = 3600, 6000, 7200, 9600
SEGMENTS = 6  # of each note, as in the neuro-fuzzy paper
# One source for each instrument: the one with the most takes of each pitch by one player.
SOURCES = {
    "clarinet": "iowa",
    "flute": "ixox",
    "oboe": "iowa",
    "saxophone": "karoryfer",
    "violin": "iowa",
}
FARTHEST_RESAMPLED_CENTS = 300
Sound = TypeVar("Sound", Take, Example)
Fold = tuple[list[Example], list[Example]]  # to learn from, and to try
_observe = cache(papers.observe)


def in_octave(take: Take) -> bool:
    return C4_CENTS <= take.cents <= C5_CENTS


def segments_of(note: Take) -> Floats:
    """Harmonic amplitudes at evenly spread places within a note, whose pitch is known."""
    steps, _ = sift(note.samples, 1)
    steps = steps[np.linspace(0, len(steps) - 1, SEGMENTS + 2)[1:-1].round().astype(int)]
    return harmonics.amplitudes(note.samples, steps, cents_to_hz([note.cents] * SEGMENTS)).vectors


def neuro_fuzzy_folds(notes: Sequence[Take], method: str) -> dict[str, list[Fold]]:
    """The paper tries other performances of the pitches that it taught: the second of these."""
    examples = [Example(x.name, x.kind, x.hidden_from, {method: segments_of(x)}) for x in notes]
    takes = defaultdict(list)
    for note, example in zip(notes, examples, strict=True):
        takes[note.name, note.cents].append(example)
    odd, even = (
        [replace(x, vectors={method: x.vectors[method][first::2]}) for x in examples]
        for first in (0, 1)
    )
    retakes = [
        [each[number] for each in takes.values() if len(each) > max(number, 1)]
        for number in range(max(map(len, takes.values())))
    ]
    return {
        "other segments of the taught notes": [(odd, even), (even, odd)],
        "other takes of the taught pitches": [
            ([x for x in examples if x not in tried], tried) for tried in retakes
        ],
        "pitches that were not taught": [_without(examples, fit) for fit in SAME_SOURCE_FITS],
    }


def _without(sounds: Sequence[Sound], fit: int) -> tuple[list[Sound], list[Sound]]:
    hidden = [x for x in sounds if x.hidden_from >> fit & 1]
    return [x for x in sounds if x not in hidden], hidden


def _segment_answers(method: str, folds: Iterable[Fold]) -> Iterator[Answer]:
    for taught, tried in folds:
        weights = papers.fit(method, taught)
        for each in tried:
            for scores in RECOGNISERS[method].scores(weights, each.vectors[method]):
                yield Answer(each.name, each.kind, scores)


def _control_answers(method: str, folds: Iterable[Fold]) -> Iterator[Answer]:
    """A support-vector machine on the same vectors shows how much there is to find in them."""
    for taught, tried in folds:
        vectors = np.concatenate([x.vectors[method] for x in taught])
        names = [x.name for x in taught for _ in x.vectors[method]]
        machine = SVC(C=10, class_weight="balanced").fit(vectors, names)
        for each in tried:
            for said in machine.predict(each.vectors[method]):
                yield Answer(each.name, each.kind, np.array(ANSWERS) == said)


def _neuro_fuzzy(notes: Sequence[Take]) -> Iterator[Figure]:
    notes = [x for x in notes if in_octave(x) and SOURCES.get(x.name) == x.source]
    for name, method, answer in (
        ("hyperboxes", Method.HYPERBOXES, _segment_answers),
        ("pca-mixtures", Method.PCA_MIXTURES, _segment_answers),
        ("control", Method.PCA_MIXTURES, _control_answers),
    ):
        for title, folds in neuro_fuzzy_folds(notes, method).items():
            answers = list(answer(method, folds))
            note = f"{len(answers)} segments of {len({x.name for x in answers})} instruments"
            yield Figure(f"{name}, {title}", mean_recall(answers, list(SOURCES)), note=note)
    for name in SOURCES:
        off = [hz_to_cents(sift(x.samples, 1)[1][0]) - x.cents for x in notes if x.name == name]
        missed = np.mean(np.abs(np.concatenate(off)) > 100)
        yield Figure(f"{name}: frames whose fundamental the sieve misses", float(missed))


def every_semitone(takes: Sequence[Take], lowest: int, highest: int) -> Iterator[Take]:
    """Each source's compass made whole, as a sampler would: from its nearest note, resampled."""
    notes = [x for x in takes if x.kind == "recorded"]
    for player in sorted({(x.name, x.source) for x in notes}):
        own = [x for x in notes if (x.name, x.source) == player]
        for cents in range(lowest, highest + 1, 100):
            note = min(own, key=lambda x: abs(x.cents - cents))
            if abs(cents - note.cents) <= FARTHEST_RESAMPLED_CENTS:
                samples = soxr.resample(note.samples, 2 ** ((cents - note.cents) / 1200), 1)
                yield replace(note, cents=cents, samples=samples)
    yield from (x for x in takes if x.kind != "recorded")


def _sound_figures(
    title: str,
    method: str,
    takes: Sequence[Take],
    tried: Sequence[Take],
    lessons: Callable[[list[Take]], Iterable[Take]] = list,
) -> Iterator[Figure]:
    """Every third pitch or phrase of a source is left out in turn; `lessons` gets the rest."""
    names, answers = sorted({x.name for x in takes}), defaultdict(list)
    for fit in SAME_SOURCE_FITS:
        weights = papers.fit(method, [_observe(x) for x in lessons(_without(takes, fit)[0])])
        for each in map(_observe, _without(tried, fit)[1]):
            shares = softmax(RECOGNISERS[method].scores(weights, each.vectors[method]))
            answers[each.kind].append(Answer(each.name, each.kind, shares.sum(axis=0)))
        for chord in chords(tried, names, fit) if method == Method.MISSING_FEATURES else ():
            scores = name_tone(method, weights, chord)
            answers["chord"].append(Answer(chord.names[0], "chord", scores))
    for kind, asked in answers.items():
        note = f"family {mean_recall(asked, names, family=True):.2f}; {len(asked)} sounds"
        yield Figure(f"{method}, {title}: {kind}", mean_recall(asked, names), note=note)


def run(data: Path) -> Iterator[Figure]:
    notes = list(recorded_notes(data / "instrument-notes"))
    yield from _neuro_fuzzy(notes)

    method, five = Method.MISSING_FEATURES, [x for x in notes if x.name in FIVE]
    phrases = recorded_phrases(data / "instrument-phrases", "phrase", "recording")
    octave, solos = list(filter(in_octave, five)), [x for x in phrases if x.name in FIVE]
    for takes, tried, lowest, highest in (
        (five, octave, C4_CENTS, C5_CENTS),
        (five + solos, solos, C2_CENTS, C7_CENTS),
    ):
        lessons = partial(every_semitone, lowest=lowest, highest=highest)
        yield from _sound_figures("every semitone taught", method, takes, tried, lessons)
        yield from _sound_figures("recorded pitches only", method, takes, tried)

    ten = [x for x in notes if x.name in TEN.split()]
    yield from _sound_figures("its instruments", Method.AUDITORY, ten, ten)
