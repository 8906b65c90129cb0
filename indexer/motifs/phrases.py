"""Cutting a melody into phrases, by its rests, long notes and repeats, and by their regularity.

Cues and costs share one arbitrary unit. Their weights were chosen on folk songs of the Essen
collection, as written and as a simulated singer would give them.
"""

import numpy as np
from numpy.typing import NDArray

from indexer.kernel import kernel
from indexer.melody.contour import FRAME_S, HOPS_PER_FRAME, Contour
from indexer.motifs.kernels import FULL_FIRE, Indices
from indexer.motifs.repeats import Repeats
from indexer.pitch.track import HOP_S

Floats = NDArray[np.float64]

REST_CUE, HALF_CUE_REST_S = 18.0, 0.21
LONG_NOTE_CUE, LONG_NOTE_DOUBLINGS = 2.5, (-1, 2)  # for each doubling of the usual note
LEAP_CUE, WIDEST_LEAP_CENTS = 1.0, 700
REPEAT_EDGE_CUE, REPEAT_EDGE_FRAMES = 2.8, 4
OPENING_CUE = 2.0  # where a repeat leads back to the melody's start
PARTNER_SHARE = 0.25  # how much the same place in another stanza counts
PARTNER_REACH = np.arange(-2, 3)[:, None]  # frames
TRUSTED_TOTAL = 255  # 5 s of exact repetition

AGREEMENT_REWARD, AGREEMENT_REACH = 4, np.arange(-7, 8)[:, None]  # All stanzas are cut alike.

CUT_COST = 1.2
STRONG_CUE_SHARE, STRONG_CUE_EVERY_S = 0.22, 24  # Where pauses are clear, weak cues count less.
BREAK_S = 1.5  # No phrase runs through a rest this long.
FORBIDDEN = 1e3

SHORTEST_FRAMES, LONGEST_FRAMES = 12, 500
USUAL_FRAMES = np.geomspace(20, 440, 64)  # Each melody has one usual length of phrase.
STRAY_COST, SQUARED_STRAY_COST = 2.0, 3.0  # for the log ratio of a phrase to that length
METRE_REWARD, METRE_STRAY = 2.0, 0.06  # for a phrase of just that length
LIKELY_FRAMES, UNLIKELY_FRAMES_COST = 56, 1 / 600  # for each frame of the melody
LIKELY_NOTES, UNLIKELY_NOTES_COST = 24, 1 / 100
LOG_FRAMES = np.log(np.arange(LONGEST_FRAMES + 1).clip(1))
LOG_USUAL_FRAMES = np.log(USUAL_FRAMES)
METRE_REWARDS = METRE_REWARD * np.minimum(USUAL_FRAMES / 40, 1) ** 2  # A mere bar is no phrase.


def phrase_edges(contour: Contour, repeats: Repeats) -> Indices:
    """The first frame of each phrase, and the contour's length."""
    is_onset = contour["onset"] > 0
    is_onset[:: LONGEST_FRAMES - 1] = True  # Even an endless note must be cut somewhere.
    edges = np.append(is_onset.nonzero()[0], len(contour))
    silent_hops = HOPS_PER_FRAME - contour["voiced_hops"].astype(np.int64)
    source_hops = contour["source_hop"]
    silent_hops[:-1] += source_hops[1:] - source_hops[:-1] - HOPS_PER_FRAME
    rests_s = np.add.reduceat(silent_hops, edges[:-1]) * HOP_S

    cues = _with_repeats(_pause_cues(contour, edges, rests_s), edges, repeats)
    strong = np.sort(cues[1:-1])[-1 - int(len(contour) * FRAME_S / STRONG_CUE_EVERY_S) :]
    rewards = cues - (CUT_COST + STRONG_CUE_SHARE * strong.sum() / max(len(strong), 1))
    rewards[1:] += 3 * FORBIDDEN * (rests_s > BREAK_S)
    cuts, stanzas = _best_cuts(edges, rewards), repeats.of_stanzas()
    if len(stanzas.spans) == 0:
        return cuts
    return _best_cuts(edges, rewards + AGREEMENT_REWARD * _stanza_votes(edges, cuts, stanzas))


def _stanza_votes(edges: Indices, cuts: Indices, stanzas: Repeats) -> Floats:
    """1 where most stanzas have a cut, -1 where most have none, 0 outside stanzas."""
    votes = np.full(stanzas.frames, -1.0)
    votes.put(cuts + AGREEMENT_REACH, 1, mode="wrap")
    votes *= np.linspace(1.01, 1, stanzas.frames)  # The earlier stanza settles a tie.
    covered = stanzas.cover(edges)
    others = (covered * votes.take(stanzas.partners(edges), mode="wrap")).sum(axis=0)
    return np.sign(votes.take(edges, mode="wrap") + others) * covered.any(axis=0)


def _pause_cues(contour: Contour, edges: Indices, rests_s: Floats) -> Floats:
    """For each edge, how much the note before it sounds like the end of a phrase."""
    doublings = np.log2(edges[1:] - edges[:-1])
    cues = LONG_NOTE_CUE * (doublings - doublings.sum() / len(doublings)).clip(*LONG_NOTE_DOUBLINGS)
    cues += REST_CUE * rests_s**2 / (rests_s**2 + HALF_CUE_REST_S**2)
    cents = contour["cents"][(edges[1:] + edges[:-1]) // 2]
    cues[:-1] += LEAP_CUE * np.minimum(np.abs(cents[1:] - cents[:-1]) / WIDEST_LEAP_CENTS, 1)
    return np.concatenate([[cues.max()], cues])


def _with_repeats(cues: Floats, edges: Indices, repeats: Repeats) -> Floats:
    """Blend each cue with those where its passage recurs, and favour the edges of repeats."""
    if len(repeats.spans) == 0:
        return cues
    at_frame = np.full(repeats.frames + 1, cues.min())
    at_frame[edges] = cues
    at_frame[0] += OPENING_CUE
    nearby = at_frame[:-1].take(np.arange(repeats.frames) + PARTNER_REACH, mode="wrap").max(axis=0)

    totals = repeats.fires @ repeats.weights.astype(np.float32) / FULL_FIRE
    trust = np.minimum(totals / TRUSTED_TOTAL, 1)[:, None] ** 2
    first, last = repeats.centres[repeats.spans.T][..., None]
    shares = PARTNER_SHARE * trust * repeats.cover(edges)
    partners = nearby.take(repeats.partners(edges), mode="wrap")
    blended = (cues + (shares * partners).sum(axis=0)) / (1 + shares.sum(axis=0))
    for distance in (edges - first, last - edges):  # A repeat reaches beyond its outer centres.
        nearness = trust / (1 + (distance / REPEAT_EDGE_FRAMES + 1) ** 2)
        blended += REPEAT_EDGE_CUE * nearness.max(axis=0)
    return blended


def _best_cuts(edges: Indices, rewards: Floats) -> Indices:
    totals = np.empty((len(edges), len(USUAL_FRAMES)))
    before = np.zeros(totals.shape, np.int64)
    cut(edges, rewards, totals, before)
    likely_by_notes = LIKELY_NOTES * edges[-1] / len(edges)
    unlikely = UNLIKELY_FRAMES_COST * np.log(USUAL_FRAMES / LIKELY_FRAMES) ** 2
    unlikely += UNLIKELY_NOTES_COST * np.log(USUAL_FRAMES / likely_by_notes) ** 2
    links = before[:, np.argmax(totals[-1] - edges[-1] * unlikely)].tolist()
    chosen = [len(edges) - 1]
    while chosen[-1]:
        chosen.append(links[chosen[-1]])
    return edges[chosen[::-1]]


@kernel
def cut(edges: Indices, rewards: Floats, totals: Floats, before: Indices) -> None:
    """totals[stop, usual] = max(totals[start, usual] + rewards[stop] - cost(length / usual))."""
    for stop in range(len(edges)):
        best, best_start = totals[stop], before[stop]
        for usual in range(len(best)):
            best[usual] = -1e18 if stop else 0
        for start in range(stop - 1, -1, -1):
            length = edges[stop] - edges[start]
            if length > LONGEST_FRAMES:
                break
            earlier, log_length = totals[start], LOG_FRAMES[length]
            reward = rewards[stop] - FORBIDDEN * (length < SHORTEST_FRAMES)
            for usual in range(len(best)):
                stray = abs(log_length - LOG_USUAL_FRAMES[usual])
                total = (
                    earlier[usual] + reward + METRE_REWARDS[usual] * max(1 - stray / METRE_STRAY, 0)
                )
                total -= (STRAY_COST + SQUARED_STRAY_COST * stray) * stray
                so_far, start_so_far = best[usual], best_start[usual]
                best_start[usual] = start if total > so_far else start_so_far
                best[usual] = max(total, so_far)
