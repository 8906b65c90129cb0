"""Fit the published recognisers. As in their papers, they learn from clean solo sound."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from sklearn.mixture import GaussianMixture
from torch.nn import functional

from indexer.instruments.names import INSTRUMENTS, Method
from indexer.instruments.papers import auditory, harmonics, missing_features
from indexer.instruments.spectra import Floats
from indexer.network import Network
from indexer.pitch.track import SAMPLE_RATE_HZ
from training.export import export
from training.instruments.fitting import Weights, dense, descend
from training.instruments.players import SYNTHETIC, Take

LONGEST_SAMPLES = 3 * SAMPLE_RATE_HZ
MOST_VECTORS = {False: 1000, True: 400}  # for each instrument: recorded, and synthetic
BOX_VECTORS = 300
BOX_SIZES = np.linspace(0.1, 0.4, 7)  # The paper's theta: a box's greatest mean side.
LEAST_RADIUS = 0.08
SUBSPACE = 10
PCA_GAUSSIANS = (1, 2, 5)  # The paper found one enough for an octave of one instrument.
BAND_GAUSSIANS, LEAST_BAND_VARIANCE_DB2 = 24, 16
HIDDEN_NEURONS, NETWORK_STEPS, NETWORK_BATCH = 48, 700, 96
RANGE_SLACK_CENTS = 300
OUT_OF_COMPASS_COST = 20  # nats against an instrument that cannot play the pitch


@dataclass(frozen=True, eq=False)
class Example:
    """A take as each method observes it."""

    name: str
    kind: str
    hidden_from: int
    vectors: dict[str, Floats]


def observe(take: Take) -> Example:
    samples = take.samples[:LONGEST_SAMPLES]
    amplitudes = harmonics.observe(samples).vectors
    vectors: dict[str, Floats] = {
        Method.HYPERBOXES: amplitudes,
        Method.PCA_MIXTURES: amplitudes,
        Method.MISSING_FEATURES: missing_features.observe(samples, lines=1).vectors,
        Method.AUDITORY: auditory.observe(samples).vectors,
    }
    return Example(take.name, take.kind, take.hidden_from, vectors)


def grow_boxes(vectors: Floats, size: float) -> NDArray[np.intp]:
    """Simpson's expansion: a vector joins the box that stays smallest, or starts its own."""
    low, high, box, count = vectors.copy(), vectors.copy(), np.zeros(len(vectors), np.intp), 1
    for number, vector in enumerate(vectors):
        sides = (np.maximum(high[:count], vector) - np.minimum(low[:count], vector)).sum(axis=1)
        best = int(sides.argmin())
        if sides[best] > size * len(vector):
            best, count = count, count + 1
            low[best] = high[best] = vector
        low[best], high[best] = np.minimum(low[best], vector), np.maximum(high[best], vector)
        box[number] = best
    return box


def davies_bouldin(vectors: Floats, box: NDArray[np.intp]) -> float:
    """With a least scatter, since the plain index is best when each vector is alone."""
    members = [vectors[box == number] for number in range(box.max() + 1)]
    if len(members) == 1:
        return np.inf
    centres = np.array([each.mean(axis=0) for each in members])
    scatter = np.array([np.linalg.norm(np.maximum(x.std(axis=0), LEAST_RADIUS)) for x in members])
    apart = np.linalg.norm(centres[:, None] - centres, axis=2) + np.diag([np.inf] * len(centres))
    return float(((scatter[:, None] + scatter) / (apart + 1e-9)).max(axis=1).mean())


def _bells(vectors: Floats) -> Iterator[Weights]:
    vectors = vectors[:BOX_VECTORS]
    partitions = [grow_boxes(vectors, size) for size in BOX_SIZES]
    box = min(partitions, key=lambda each: davies_bouldin(vectors, each))
    for number in range(box.max() + 1):
        inside = vectors[box == number]
        low, high = inside.min(axis=0), inside.max(axis=0)
        slope = np.asarray(2 + np.log10(len(inside)), dtype=np.float32)
        yield {
            "centres": (low + high) / 2,
            "radii": (high - low) / 2 + LEAST_RADIUS,
            "slopes": slope,
        }


def _mixture(vectors: Floats, count: int, shape: str, least_variance: float) -> GaussianMixture:
    return GaussianMixture(
        min(count, len(vectors)),
        covariance_type=shape,
        reg_covar=least_variance,
        tol=0.05,
        random_state=0,
    ).fit(vectors.astype(float))


def _pca_gaussians(vectors: Floats) -> Iterator[Weights]:
    mixtures = [_mixture(vectors, count, "full", 2e-3) for count in PCA_GAUSSIANS]
    best = min(mixtures, key=lambda each: each.bic(vectors))
    for share, mean, covariance in zip(best.weights_, best.means_, best.covariances_, strict=True):
        variances, axes = np.linalg.eigh(covariance)
        variances[:-SUBSPACE] = variances[:-SUBSPACE].mean()  # The rest is noise.
        height = np.log(share) - np.log(variances).sum() / 2
        yield {"means": mean, "axes": axes / np.sqrt(variances), "log_heights": height}


def _band_gaussians(vectors: Floats) -> Iterator[Weights]:
    fit = _mixture(vectors, BAND_GAUSSIANS, "diag", LEAST_BAND_VARIANCE_DB2)
    for share, mean, variance in zip(fit.weights_, fit.means_, fit.covariances_, strict=True):
        yield {"means": mean, "variances": variance, "log_shares": np.log(share)}


class _WithinCompass(torch.nn.Module):
    """Scores a vector of pitch and envelopes, ruling out instruments that lack the pitch."""

    def __init__(self, model: torch.nn.Module, compass_cents: Floats) -> None:
        super().__init__()
        self.model = model
        self.lowest, self.highest = torch.tensor(compass_cents)

    def forward(self, vectors: torch.Tensor) -> torch.Tensor:
        outside = torch.maximum(self.lowest - vectors[:, :1], vectors[:, :1] - self.highest)
        return (
            self.model(vectors[:, 1:]) - OUT_OF_COMPASS_COST * (outside > RANGE_SLACK_CENTS).float()
        )


def _network(classes: dict[int, Floats]) -> Network:
    torch.manual_seed(0)
    inputs = torch.tensor(np.concatenate([each[:, 1:] for each in classes.values()]))
    counts = torch.tensor([len(each) for each in classes.values()])
    targets = torch.tensor(list(classes)).repeat_interleave(counts)
    shares, mean = (1 / counts).repeat_interleave(counts), inputs.mean(dim=0)
    model = dense([inputs.shape[1], HIDDEN_NEURONS, len(INSTRUMENTS)])

    def loss() -> torch.Tensor:
        batch = torch.multinomial(shares, NETWORK_BATCH, replacement=True)
        return functional.cross_entropy(model(inputs[batch] - mean), targets[batch])

    descend(model, loss, NETWORK_STEPS, rate=4e-3)
    compass = np.zeros((2, len(INSTRUMENTS)), dtype=np.float32)
    for number, vectors in classes.items():
        compass[:, number] = np.quantile(vectors[:, 0], [0.01, 0.99])
    model[0].bias.data -= model[0].weight.data @ mean
    return Network(export(_WithinCompass(model, compass), (1, 1 + len(mean))))


_CLUSTERS: dict[str, Callable[[Floats], Iterator[Weights]]] = {
    Method.HYPERBOXES: _bells,
    Method.PCA_MIXTURES: _pca_gaussians,
    Method.MISSING_FEATURES: _band_gaussians,
}


def fit(method: str, examples: list[Example]) -> Weights | Network:
    rng, classes = np.random.default_rng(0), {}
    for number, name in enumerate(INSTRUMENTS):
        taught = [each for each in examples if each.name == name]
        kinds = [
            rng.permutation(np.concatenate(vectors))[:most]
            for synthetic, most in MOST_VECTORS.items()
            if (
                vectors := [x.vectors[method] for x in taught if (x.kind in SYNTHETIC) == synthetic]
            )
        ]
        if kinds:
            classes[number] = rng.permutation(np.concatenate(kinds))
    if method == Method.AUDITORY:
        return _network(classes)
    clusters = [
        cluster | {"owners": np.float32(number)}
        for number, vectors in classes.items()
        for cluster in _CLUSTERS[method](vectors)
    ]
    return {key: np.array([each[key] for each in clusters], np.float32) for key in clusters[0]}
