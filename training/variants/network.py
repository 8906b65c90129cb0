"""The network that turns each step's cues into a vector; `indexer.outline.warping` reads them."""

import torch
from torch.nn.functional import normalize

from indexer.outline.cues import INTERVAL_CUES
from indexer.outline.warping import HARMONICS, KEYLESS, LONGEST
from training.melody.fitting import convolve

WIDTH = 160
DILATIONS = (1, 2, 4, 8, 1, 2)
LEAST_LENGTH = 0.2


class Outliner(torch.nn.Module):
    """Only intervals reach its layers, which then scale and turn the pitch of each half step."""

    def __init__(self) -> None:
        super().__init__()
        self.first = torch.nn.Linear(INTERVAL_CUES, WIDTH)
        self.norms = torch.nn.ModuleList(torch.nn.LayerNorm(WIDTH) for _ in DILATIONS)
        self.layers = torch.nn.ModuleList(torch.nn.Linear(3 * WIDTH, WIDTH) for _ in DILATIONS)
        self.last = torch.nn.Linear(WIDTH, 1 + KEYLESS + 4 * HARMONICS)
        self.last.weight.data *= 0.3
        self.last.bias.data[0] = 3.0
        self.last.bias.data[1 + KEYLESS :: 2] = torch.linspace(0.6, 0.1, HARMONICS).repeat(2)

    def forward(self, cues: torch.Tensor) -> torch.Tensor:
        """From (melodies, steps, CUES) to their vectors. Steps of zeros are padding."""
        present = cues[..., INTERVAL_CUES:].abs().sum(dim=2, keepdim=True) > 0
        hidden = self.first(cues[..., :INTERVAL_CUES]).relu()
        for reach, norm, layer in zip(DILATIONS, self.norms, self.layers, strict=True):
            hidden = hidden + convolve(layer, norm(hidden) * present, reach).relu()
        say, keyless, turns = self.last(hidden).float().split([1, KEYLESS, 4 * HARMONICS], dim=2)
        halves = multiply(turns, cues[..., INTERVAL_CUES:].float())
        pitch = halves[..., : 2 * HARMONICS] + halves[..., 2 * HARMONICS :]
        length = LEAST_LENGTH + (LONGEST - LEAST_LENGTH) * (say / 4).sigmoid()
        return normalize(torch.cat([keyless, pitch], dim=2), dim=2) * length * present


def multiply(first: torch.Tensor, second: torch.Tensor) -> torch.Tensor:
    """Complex numbers, as real and imaginary parts in turn along the last axis."""
    a, b, c, d = first[..., ::2], first[..., 1::2], second[..., ::2], second[..., 1::2]
    return torch.stack([a * c - b * d, a * d + b * c], dim=-1).flatten(-2)
