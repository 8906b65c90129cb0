"""The `instruments` feature of an item."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from indexer.features.values import Frames, Summary
from indexer.instruments.embeddings import STEPS
from indexer.instruments.names import ANSWERS, FAMILIES, FIELD, UNKNOWN, VOICE
from indexer.instruments.naming import NAMING_QUANTILE, Guess, shipped_bars
from indexer.instruments.network import Networks, shipped_networks, unit_length
from indexer.instruments.presence import PLAYING_QUANTILE, Votes, count_votes, presence

LEAST_LISTED = 0.1
SPOKEN_SHARE = 0.15  # With less voice than this, a segment is an instrument taken for speech.
# What a segment's label does to a tone's odds of being sung. Segments are judged on whole phrases,
# which a tone cannot be; but the band plays on through a vocal one, so that says less.
VOICE_FACTORS = {"vocal": 3.0, "instrumental": 0.02}
KEPT_TONES = 64  # for `query.instruments` to learn from
_VOICE = ANSWERS.index(VOICE)


def listing(probabilities: NDArray[np.floating]) -> list[dict[str, Any]]:
    """The likely ones of `ANSWERS`, most probable first; none if nothing was heard."""
    least = min(LEAST_LISTED, probabilities.max())
    return [
        {
            "name": ANSWERS[number],
            "family": FAMILIES.get(ANSWERS[number], UNKNOWN),
            "probability": round(float(probabilities[number]), 3),
        }
        for number in np.argsort(-probabilities, kind="stable")
        if probabilities[number] >= least > 0
    ]


def _with_segments(votes: Votes, tones: Frames, segments: Summary) -> Votes:
    """An announcer is no singer, and neither is a fiddle that slides like one."""
    times_s = tones.start_s + (votes.row + 0.5) * tones.hop_s
    odds, kept = votes.probabilities.copy(), np.ones(len(times_s), dtype=bool)
    for segment in segments.values["segments"] or ():
        start_s, end_s = segment["start_s"], segment["end_s"]
        if segment["label"] == "speech":
            inside = (start_s - tones.hop_s <= times_s) & (times_s <= end_s + tones.hop_s)
            if votes.probabilities[inside, _VOICE].sum() > SPOKEN_SHARE * inside.sum():
                kept &= ~inside
        elif factor := VOICE_FACTORS.get(segment["label"]):
            odds[(start_s <= times_s) & (times_s < end_s), _VOICE] *= factor
    return replace(votes, probabilities=odds / odds.sum(axis=1, keepdims=True)).only(kept)


def instruments(tones: Frames, segments: Summary | None) -> Summary:
    networks = shipped_networks()
    votes = count_votes(networks, tones.values)
    return summarise(networks, _with_segments(votes, tones, segments) if segments else votes)


def summarise(networks: Networks, votes: Votes) -> Summary:
    """If any tone sounds, `arrays` has the `embedding`, and some `tones` with their `weights`."""
    if not len(votes.row):
        return Summary({"instruments": [], "instruments_named": [], "instrument_families": []})
    anywhere, mostly = presence(networks, votes, (PLAYING_QUANTILE, NAMING_QUANTILE))
    mostly[_VOICE] = anywhere[_VOICE]  # Singers pause for the band, and segments vouch for them.
    found, guess = listing(anywhere), Guess.of(mostly, votes)
    named = [each for each in found if each["name"] in guess.instruments(shipped_bars())]
    values = {
        "instruments": found,
        "instruments_named": [each["name"] for each in named],
        "instrument_families": guess.families(shipped_bars()),
        "labels": [[FIELD, each["name"], each["probability"]] for each in named],
    }
    return Summary(values, _arrays(votes))


def _arrays(votes: Votes) -> dict[str, NDArray[Any]]:
    # Equal steps along the summed weights: a tone that is drawn twice is kept once, as heavier.
    reached = np.cumsum(votes.weights) / votes.weights.sum()
    drawn = np.searchsorted(reached[:-1], (np.arange(KEPT_TONES) + 0.5) / KEPT_TONES)
    kept, counts = np.unique(drawn, return_counts=True)
    return {
        "embedding": unit_length(votes.weights @ votes.embeddings),
        "tones": np.rint(STEPS * votes.embeddings[kept]).astype(np.int8),
        "weights": counts.astype(np.uint8),
    }
