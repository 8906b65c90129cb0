"""The published recognisers as extractors, which stand in for the default ones."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from indexer.arrays import read_weights, softmax
from indexer.errors import FonesError
from indexer.features.extractor import Extractor
from indexer.features.values import Frames, Summary
from indexer.instruments.embeddings import finite
from indexer.instruments.extractors import INSTRUMENTS as ITEM_EXTRACTOR
from indexer.instruments.extractors import LINES, TONES
from indexer.instruments.names import INSTRUMENTS, Method
from indexer.instruments.network import WEIGHTS
from indexer.instruments.papers import auditory, harmonics, missing_features
from indexer.instruments.papers.observations import STEP_SAMPLES, Observations
from indexer.instruments.spectra import Floats
from indexer.instruments.summary import listing
from indexer.network import Network, load_network

DUET_SHARE = 0.5  # Two lines are reported if two tones sound in this share of the steps.
LINE_NAMES = ("upper", "lower")


@dataclass(frozen=True)
class Recogniser:
    observe: Callable[[Floats], Observations]
    scores: Callable[[Any, Floats], Floats]  # in nats; (vectors, instruments)


RECOGNISERS: dict[str, Recogniser] = {
    Method.HYPERBOXES: Recogniser(harmonics.observe, harmonics.hyperbox_scores),
    Method.PCA_MIXTURES: Recogniser(harmonics.observe, harmonics.pca_mixture_scores),
    Method.MISSING_FEATURES: Recogniser(missing_features.observe, missing_features.scores),
    Method.AUDITORY: Recogniser(auditory.observe, Network.__call__),
}


def _step_shares(recogniser: Recogniser, weights: Any, samples: Floats) -> Floats:
    """Shape (steps, LINES, instruments); zeros where a line has no tone."""
    shares = np.zeros((len(samples) // STEP_SAMPLES, LINES, len(INSTRUMENTS)), dtype=np.float32)
    seen = recogniser.observe(finite(samples))
    shares[seen.step, seen.line] = softmax(recogniser.scores(weights, seen.vectors))
    return shares


def _summarise(tones: Frames) -> Summary:
    sounding, duet = tones.values.sum(axis=2).T > 0
    if not sounding.any():
        return Summary({"instruments": []})
    if duet.sum() < DUET_SHARE * sounding.sum():
        return Summary({"instruments": listing(tones.values[sounding & ~duet, 0].mean(axis=0))})
    lines = zip(LINE_NAMES, tones.values[duet].mean(axis=0), strict=True)
    found = [listing(shares)[0] | {"line": line} for line, shares in lines]
    return Summary({"instruments": sorted(found, key=lambda each: -each["probability"])})


def with_method(extractors: Sequence[Extractor], method: str) -> list[Extractor]:
    """The same extractors, with that published method for the instruments."""
    if method not in RECOGNISERS:
        raise FonesError(f"no instrument method is named {method}; choose from {', '.join(Method)}")
    (path,) = WEIGHTS.glob(f"{method}.*")
    weights = load_network(path) if path.suffix == ".onnx" else read_weights(path)
    shares = partial(_step_shares, RECOGNISERS[method], weights)
    stand_ins = {
        TONES.name: replace(TONES, function=shares, inputs=(), hop_samples=STEP_SAMPLES),
        ITEM_EXTRACTOR.name: replace(
            ITEM_EXTRACTOR, function=_summarise, inputs=(TONES.name,), optional_inputs=()
        ),
    }
    return [stand_ins.get(each.name, each) for each in extractors]
