"""Fits the network: one softmax over every pair of a candidate tonic and a class."""

from collections.abc import Collection

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from indexer.tonal.distributions import PCDS, STEPS, rows_from
from indexer.tonal.names import CLASSES, OTHER_MAKAM
from training.export import export
from training.tonal.examples import NO_RIVAL, Examples

UNITS = 256
UPDATES, BATCH = 1800, 128
RIVALS = 3  # wrong tonics shown with each example
LEARNING_RATE, WEIGHT_DECAY = 2e-3, 0.3
# With 40 recordings to a makam the network would learn them by heart, so all it sees is disturbed.
PCD_DROPOUT, UNIT_DROPOUT = 0.2, 0.5
NOISE, DEGREE_GAIN, MIXUP = 0.35, 0.3, 0.2


def fit(
    examples: Examples, *, held_works: Collection[str] = (), held_makams: Collection[int] = ()
) -> bytes:
    """The ONNX file."""
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    odds = _odds(examples, held_works, held_makams)
    sample = rng.choice(len(odds), 2000, p=odds)
    centre = _inputs(examples, sample, examples.tonics[sample, :1]).float().mean(dim=(0, 1))
    centre[:-1] = centre[:-1].mean(dim=0)
    offsets = (NOISE * torch.randn(32 * BATCH, 1, *centre.shape) - centre).half()

    hidden, output = nn.Linear(centre.numel(), UNITS), nn.Linear(UNITS, CLASSES)
    optimiser = torch.optim.AdamW(
        [*hidden.parameters(), *output.parameters()], weight_decay=WEIGHT_DECAY, fused=True
    )
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, LEARNING_RATE, total_steps=UPDATES, pct_start=0.1
    )
    for batch in rng.choice(len(odds), (UPDATES, BATCH), p=odds):
        tonics, is_absent = _tonics(examples.tonics[batch], rng)
        first = rng.integers(len(offsets) - BATCH)
        seen = _disturb(_inputs(examples, batch, tonics).add_(offsets[first : first + BATCH]))
        # The true tonic comes first, so a class's number is also its pair's.
        truth = torch.eye(CLASSES, (1 + RIVALS) * CLASSES)[examples.makams[batch]]
        blend = torch.from_numpy(0.5 - np.abs(rng.beta(MIXUP, MIXUP, (BATCH, 1)) - 0.5))
        seen.lerp_(seen.roll(1, 0), blend.half()[..., None, None])
        truth.lerp_(truth.roll(1, 0), blend.float())
        with torch.autocast("cpu", torch.bfloat16):
            kept = nn.functional.dropout(torch.ones(BATCH, 1, UNITS), UNIT_DROPOUT)
            scores = output(hidden(seen.flatten(2)).relu() * kept)
        scores = scores.float().masked_fill(torch.from_numpy(is_absent)[..., None], -1e4)
        optimiser.zero_grad()
        nn.functional.cross_entropy(scores.flatten(1), truth).backward()
        optimiser.step()
        schedule.step()

    hidden.bias.data -= hidden.weight.data @ centre.flatten()
    return export(nn.Sequential(hidden, nn.ReLU(), output), (1, centre.numel()))


def _odds(
    examples: Examples, held_works: Collection[str], held_makams: Collection[int]
) -> NDArray[np.float64]:
    """Of drawing each example: none if it is held out, and the same for every makam."""
    usable = ~np.isin(examples.works, list(held_works)) & ~np.isin(
        examples.makams, list(held_makams)
    )
    counts = np.bincount(examples.makams, usable, CLASSES)
    by_class = np.ones(CLASSES)
    by_class[:OTHER_MAKAM] = counts[:OTHER_MAKAM].mean() / counts[:OTHER_MAKAM].clip(1)
    odds = usable * by_class[examples.makams]
    return odds / odds.sum()


def _disturb(seen: torch.Tensor) -> torch.Tensor:
    """Drop some PCDs, and make some degrees stronger or weaker in all of them."""
    kept = nn.functional.dropout(torch.ones(BATCH, 1, 1, PCDS), PCD_DROPOUT)
    ripples = torch.randn(BATCH, 1, seen.shape[2] + 3).unfold(2, 4, 1).sum(dim=3, keepdim=True) / 2
    return seen.mul_(kept.half()).mul_((1 + DEGREE_GAIN * ripples).half())


def _tonics(
    candidates: NDArray[np.intp], rng: np.random.Generator
) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """The true tonic and some rivals, mostly strong ones, each a little out of tune."""
    rivals = candidates[:, 1:]
    lots = rng.exponential(size=rivals.shape) * np.arange(1, rivals.shape[1] + 1)
    drawn = np.argsort(np.where(rivals == NO_RIVAL, np.inf, lots), axis=1)[:, :RIVALS]
    tonics = np.hstack([candidates[:, :1], np.take_along_axis(rivals, drawn, axis=1)])
    return tonics + rng.choice([-1, 0, 0, 0, 1], tonics.shape), tonics == NO_RIVAL


def _inputs(examples: Examples, batch: NDArray[np.intp], tonics: NDArray[np.intp]) -> torch.Tensor:
    """As `Distributions.relative_to`, for many examples; shape (batch, tonics, rows, PCDS)."""
    rows = rows_from(tonics) + (STEPS + 1) * batch[:, None, None]
    return torch.from_numpy(examples.pcds.reshape(-1, PCDS).take(rows, axis=0))
