"""Train the network: `python -m training.segments.train STEMS MODEL.onnx`."""

import argparse
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from indexer.pitch.tracker import track_pitch
from indexer.segments.cues import PART_BANDS, SPECTRUM_BANDS, cues
from indexer.segments.hearing import CLASSES
from training.export import export
from training.pitch.clip import Array
from training.pitch.muon import Muon
from training.segments.scenes import Stage

SCENES, STEPS, BATCH = 11_500, 6000, 16
WIDTH = 80
DILATIONS = (1, 2, 4, 8, 16, 1)
MUON_RATE, ADAM_RATE = 0.01, 0.003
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


def examples(stage: Stage, count: int) -> tuple[Array, Array]:
    """The cues of so many scenes, as the real tracker hears them, and their truth."""
    rows, truths = [], []
    for _ in range(count):
        scene = stage.scene()
        rows.append(cues(scene.samples, track_pitch(scene.samples)).astype(np.float16))
        truths.append(scene.truth[2::4].astype(np.int8))
    return np.stack(rows), np.stack(truths)


def _disturb(rows: Tensor) -> Tensor:
    """Colour each scene's spectrum and hide some cues, so that no one timbre is relied on."""
    knots = 0.25 * torch.randn(len(rows), 1, 8)
    widths = (SPECTRUM_BANDS, PART_BANDS, PART_BANDS)
    colour = torch.cat([functional.interpolate(knots, n, mode="linear") for n in widths], dim=2)
    rows[:, :, :SPECTRAL_CUES] += colour
    return rows * functional.dropout(torch.ones(len(rows), 1, rows.shape[2]), 0.1)


def train(rows: Array, truths: Array, steps: int) -> bytes:
    network = Network(rows.shape[2])
    matrices = [each for each in network.parameters() if len(each) == WIDTH and each.ndim == 2]
    muon = Muon(list(matrices))
    adam = torch.optim.Adam(each for each in network.parameters() if each not in set(matrices))
    for step in range(steps):
        chosen = torch.randint(len(rows), (BATCH,)).numpy()
        batch, truth = (torch.from_numpy(each[chosen]).float() for each in (rows, truths))
        batch = _disturb(batch)
        with torch.autocast("cpu", torch.bfloat16):
            log_odds = network(batch)
        loss = functional.binary_cross_entropy_with_logits(
            log_odds.float(), 0.005 + 0.99 * truth.clip(0), weight=(truth >= 0).float()
        )
        network.zero_grad()
        loss.backward()
        pace = min((step + 1) / 50, 1, 1.5 * (1 - step / steps))
        adam.param_groups[0]["lr"] = ADAM_RATE * pace
        adam.step()
        muon.step(MUON_RATE * pace)
    return export(network, (1, 2, rows.shape[2]), varying=(1,))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stems", type=Path, help="the folder that training.segments.stems wrote")
    parser.add_argument("model", type=Path, help="the file to write")
    arguments = parser.parse_args()
    torch.manual_seed(0)
    stage = Stage(arguments.stems, np.random.default_rng(0))
    arguments.model.write_bytes(train(*examples(stage, SCENES), STEPS))


if __name__ == "__main__":
    main()
