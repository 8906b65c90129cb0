"""The form of a melody, found with no help: its phrases, and its lettered motifs."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from indexer.melody.contour import FRAME_S, HOPS_PER_FRAME, Contour, contour_of
from indexer.motifs.kernels import Indices
from indexer.motifs.letters import group_spans, letter
from indexer.motifs.phrases import phrase_edges
from indexer.motifs.repeats import find_repeats
from indexer.motifs.sections import section_edges
from indexer.motifs.stanzas import NO_PARALLELS, find_parallels
from indexer.pitch.track import HOP_S, PitchTrack

SHORTEST_MELODY_S = 3.0
SHORTEST_PHRASE_S = 0.6
LONGEST_PART_FRAMES = 7200  # 9.6 minutes are searched for repeats at once.
LONGEST_TUNE_FRAMES = 800  # A tune of 64 s, repetitions apart, is lettered by its phrases...
BREATH_S, BREATHING_SHARE = 0.25, 0.6  # ...and so is a longer one, if most end in a breath.
ORNAMENT_FRAMES = 2  # In a long piece, notes this short do not decide what repeats.
SECTION_BREAK_S = 4.0  # No section runs through a silence this long.

HELD_CENTS = 20
LEAST_SPREAD_CENTS = 50  # Less is a drone, or the hum of the mains.
# The least share of frames that hold a pitch: in a span, a tune that repeats, and any other.
NOISE_HELD, REPEATED_HELD, SUNG_HELD = 0.05, 0.15, 0.27
# Speech is broken by consonants, and its pitch sinks within syllables more often than it rises.
SPEECH_VOICED, SPEECH_SINKING, SPEECH_HELD, WAVERING_CENTS = 0.85, 0.17, 0.4, 100


@dataclass(frozen=True)
class Motif:
    start_s: float
    end_s: float
    label: str  # Repetitions share theirs.


@dataclass(frozen=True, eq=False)
class Form:
    phrases_s: NDArray[np.float64]  # (phrases, 2)
    motifs: tuple[Motif, ...]


@dataclass(frozen=True, eq=False)
class _Melody:
    contour: Contour
    cents: NDArray[np.int16]
    voiced: NDArray[np.float32]
    held_so_far: Indices

    def spans(self, edges: Indices) -> Indices:
        """What lies between edges, without the rests at its ends; blips and noise are dropped."""
        sounding = self.voiced.nonzero()[0]
        counts = np.searchsorted(sounding, edges)
        kept = (counts[1:] - counts[:-1] >= SHORTEST_PHRASE_S / FRAME_S).nonzero()[0]
        spans = np.array([sounding[counts[kept]], sounding[counts[kept + 1] - 1] + 1]).T
        return spans[self.held_frames(spans) >= NOISE_HELD * (spans[:, 1] - spans[:, 0])]

    def held_frames(self, spans: Indices) -> Indices:
        return self.held_so_far[spans[:, 1]] - self.held_so_far[spans[:, 0]]

    def times_s(self, spans: Indices) -> NDArray[np.float64]:
        hops = self.contour["source_hop"][spans - (0, 1)]
        hops[:, 1] += self.contour["voiced_hops"][spans[:, 1] - 1]
        return hops * HOP_S


def find_form(track: PitchTrack) -> Form:
    """A track's phrases and motifs, in its own seconds; time and memory grow linearly."""
    if track.voiced_s < SHORTEST_MELODY_S:
        return Form(np.zeros((0, 2)), ())
    melody = _melody_of(track)
    parts = [_divide(melody, *part) for part in pairwise(_part_edges(melody.contour))]
    phrases, spans, parallels = (np.concatenate(each) for each in zip(*parts, strict=True))
    motifs = _lettered(melody, spans, parallels) if len(phrases) > 1 else ()
    return Form(melody.times_s(phrases), motifs)


def _melody_of(track: PitchTrack) -> _Melody:
    contour = contour_of(track)
    cents, voiced = contour["cents"].copy(), contour["voiced_hops"] / np.float32(HOPS_PER_FRAME)
    pitch = np.where(voiced > 0.5, cents, np.nan)
    # Two frames are about one cycle of vibrato.
    change = np.fmin(np.abs(pitch[2:] - pitch[1:-1]), np.abs(pitch[2:] - pitch[:-2]))
    return _Melody(contour, cents, voiced, np.append([0, 0, 0], np.cumsum(change <= HELD_CENTS)))


def _part_edges(contour: Contour) -> list[int]:
    """Parts short enough to search for repeats, each ending at the longest pause within reach."""
    edges = [0]
    while (left := len(contour) - edges[-1]) > LONGEST_PART_FRAMES:
        first = edges[-1] + LONGEST_PART_FRAMES // 2
        stop = edges[-1] + min(LONGEST_PART_FRAMES, left - LONGEST_PART_FRAMES // 4)
        sounding = first + contour["voiced_hops"][first:stop].nonzero()[0]
        edges.append(int(sounding[1 + np.diff(contour["source_hop"][sounding]).argmax()]))
    return [*edges, len(contour)]


def _divide(melody: _Melody, first: int, stop: int) -> tuple[Indices, Indices, Indices]:
    """A part's phrases, the spans that a musician would letter, and the parallels among those."""
    cents, is_long = melody.cents[first:stop], stop - first > LONGEST_TUNE_FRAMES
    repeats = find_repeats(_unornamented(cents) if is_long else cents, melody.voiced[first:stop])
    edges = phrase_edges(melody.contour[first:stop], repeats)
    phrases = melody.spans(first + edges)
    if is_long and len(phrases) > 1:
        times_s = melody.times_s(phrases)
        pauses_s = times_s[1:, 0] - times_s[:-1, 1]
        if np.mean(pauses_s >= BREATH_S) < BREATHING_SHARE:
            breaks = phrases[1:, 0][pauses_s > SECTION_BREAK_S]
            cuts, middles = section_edges(edges, repeats)
            sections = melody.spans(np.union1d(first + cuts, breaks))
            if len(sections) and not _is_one_tune(melody, sections):
                pairs = (np.searchsorted(sections[:, 0], first + middles) - 1).clip(0)
                return phrases, sections, sections[pairs[pairs[:, 0] < pairs[:, 1]], 0]
    return phrases, phrases, find_parallels(phrases, repeats.of_stanzas(), first)


def _unornamented(cents: NDArray[np.int16]) -> NDArray[np.int16]:
    """A running median: a section returns with other ornaments, and other slips of the tracker."""
    around = sliding_window_view(np.pad(cents, ORNAMENT_FRAMES, "edge"), 2 * ORNAMENT_FRAMES + 1)
    return np.sort(around, axis=1)[:, ORNAMENT_FRAMES]


def _is_one_tune(melody: _Melody, sections: Indices) -> bool:
    """Whether the sections are one stanza over and over, or hold little between them."""
    groups = group_spans(melody.cents, melody.voiced, sections, NO_PARALLELS)
    distinct = sections[np.unique(groups, return_index=True)[1]]
    return len(distinct) == 1 < len(sections) or int(np.diff(distinct).sum()) <= LONGEST_TUNE_FRAMES


def _lettered(melody: _Melody, spans: Indices, parallels: Indices) -> tuple[Motif, ...]:
    """Nothing unless the spans are music: held notes, or less steady ones that mostly repeat."""
    if melody.cents.std() < LEAST_SPREAD_CENTS:
        return ()
    groups = group_spans(melody.cents, melody.voiced, spans, parallels)
    mostly_repeats = max(groups) + 1 <= 2 * len(groups) / 3
    held = melody.held_frames(spans).sum() / (spans[:, 1] - spans[:, 0]).sum()
    if held < (REPEATED_HELD if mostly_repeats else SUNG_HELD) or _is_spoken(melody, spans, held):
        return ()
    times_s = melody.times_s(spans).round(2).tolist()
    return tuple(
        Motif(start_s, end_s, letter(group))
        for (start_s, end_s), group in zip(times_s, groups, strict=True)
    )


def _is_spoken(melody: _Melody, spans: Indices, held: float) -> bool:
    if held > SPEECH_HELD or melody.voiced.sum() > SPEECH_VOICED * np.diff(spans).sum():
        return False
    steps = np.diff(melody.cents)[np.minimum(melody.voiced[1:], melody.voiced[:-1]) > 0.5]
    wavering = np.sign(steps[np.abs(steps) < WAVERING_CENTS])
    return bool(-wavering.sum() > SPEECH_SINKING * len(wavering))
