"""The network, and how it is fitted to scenes."""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from indexer.segments.cues import PART_BANDS, SPECTRUM_BANDS
from indexer.segments.hearing import CLASSES, SINGING
from training.export import export
from training.pitch.clip import Array, Random
from training.pitch.muon import Muon
from training.segments.scenes import DOUBTED

Examples: TypeAlias = tuple[Array, Array]  # the cues of scenes, and their truth

STEPS, BATCH_FRAMES = 9000, 2048
LENGTHS = (48, 64, 64, 96)  # in frames; short ones teach the ends of a clip
WIDTH = 96
DILATIONS = (1, 2, 4, 8, 16, 1)
MUON_RATE, ADAM_RATE = 0.01, 0.003
SINGING_WEIGHT, DOUBTED_WEIGHT = 2.0, 0.15
SPECTRAL_CUES = SPECTRUM_BANDS + 2 * PART_BANDS


def _with_neighbours(state: Tensor, apart: int) -> Tensor:
    padded = functional.pad(state, (0, 0, apart, apart))
    return torch.cat([padded[:, : -2 * apart], state, padded[:, 2 * apart :]], dim=2)


class Network(nn.Module):
    """From cues, (scenes, 2 * frames, cues), to log odds, (scenes, frames, classes)."""

    def __init__(self, cue_count: int) -> None:
        super().__init__()
        self.read = nn.Linear(cue_count, WIDTH)
        self.near = nn.Linear(3 * WIDTH, WIDTH)
        self.pair = nn.Linear(2 * WIDTH, WIDTH)
        self.far = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in DILATIONS)
        self.decide = nn.Linear(WIDTH, len(CLASSES))

    def forward(self, rows: Tensor) -> Tensor:
        state = self.near(_with_neighbours(self.read(rows).relu(), 1)).relu()
        state = self.pair(state.reshape(rows.shape[0], -1, 2 * WIDTH)).relu()
        for layer, apart in zip(self.far, DILATIONS, strict=True):
            state = state + layer(_with_neighbours(state, apart)).relu()
        return self.decide(state)


def _disturb(rows: Tensor) -> Tensor:
    """Colour each scene's spectrum and hide some cues, so that no one timbre is relied on."""
    knots = 0.25 * torch.randn(len(rows), 1, 8)
    widths = (SPECTRUM_BANDS, PART_BANDS, PART_BANDS)
    colour = torch.cat([functional.interpolate(knots, n, mode="linear") for n in widths], dim=2)
    rows[:, :, :SPECTRAL_CUES] += colour
    return rows * functional.dropout(torch.ones(len(rows), 1, rows.shape[2]), 0.1)


def _batch(rows: Array, truths: Array, rng: Random) -> tuple[Tensor, Tensor]:
    """Stretches of scenes, each at a pace of its own."""
    length = int(rng.choice(LENGTHS))
    chosen = rng.integers(len(rows), size=(BATCH_FRAMES // length, 1))
    pace = 2 ** (rng.uniform(-0.25, 0.25, chosen.shape) * (rng.random(chosen.shape) < 0.5))
    first = rng.uniform(0, rows.shape[1] - 2 * length * pace)
    places = (first + pace * np.arange(2 * length)).astype(int)
    batch, truth = rows[chosen, places], truths[chosen, places[:, 1::2] // 2]
    return _disturb(torch.from_numpy(batch).float()), torch.from_numpy(truth).float()


def _loss(log_odds: Tensor, truth: Tensor) -> Tensor:
    """Some instrumental clips have voices too: where the network hears one, it is left be."""
    doubted = truth == DOUBTED
    sung = log_odds[..., SINGING].detach().sigmoid().mean(dim=1)[:, None, None]
    weight = torch.where(doubted, DOUBTED_WEIGHT * (1 - sung) ** 2, (truth >= 0).float())
    weight[..., SINGING] *= SINGING_WEIGHT
    target = 0.005 + 0.99 * (truth == 1)
    return functional.binary_cross_entropy_with_logits(log_odds, target, weight=weight)


def train(examples: Iterable[Examples]) -> bytes:
    rows, truths = map(np.concatenate, zip(*examples, strict=True))
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    network = Network(rows.shape[2])
    matrices = [each for each in network.parameters() if len(each) == WIDTH and each.ndim == 2]
    muon = Muon(list(matrices))
    adam = torch.optim.Adam(each for each in network.parameters() if each not in set(matrices))
    for step in range(STEPS):
        batch, truth = _batch(rows, truths, rng)
        network.zero_grad()
        pace = min((step + 1) / 50, 1, 1.5 * (1 - step / STEPS))
        with torch.autocast("cpu", torch.bfloat16):
            _loss(network(batch).float(), truth).backward()
            muon.step(MUON_RATE * pace)
        adam.param_groups[0]["lr"] = ADAM_RATE * pace
        adam.step()
    return export(network, (1, 2, rows.shape[2]), varying=(1,))
