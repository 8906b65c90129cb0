"""The network that turns each step's cues into a vector; `indexer.outline.warping` reads them."""

import torch
from torch.nn.functional import normalize, pad

from indexer.outline.cues import INTERVAL_CUES
from indexer.outline.warping import HARMONICS, KEYLESS

WIDTH = 128
DILATIONS = (1, 2, 4, 1)


class Outliner(torch.nn.Module):
    """Only intervals reach its layers, which then scale and turn the pitch of each half step."""

    def __init__(self) -> None:
        super().__init__()
        self.first = torch.nn.Linear(INTERVAL_CUES, WIDTH)
        self.norms = torch.nn.ModuleList(torch.nn.LayerNorm(WIDTH) for _ in DILATIONS)
        self.layers = torch.nn.ModuleList(torch.nn.Linear(3 * WIDTH, WIDTH) for _ in DILATIONS)
        self.last = torch.nn.Linear(WIDTH, KEYLESS + 4 * HARMONICS)
        self.last.weight.data *= 0.3
        self.last.bias.data[KEYLESS::2] = torch.linspace(0.6, 0.1, HARMONICS).repeat(2)

    def forward(self, cues: torch.Tensor) -> torch.Tensor:
        """From (melodies, steps, CUES) to unit vectors. Steps of zeros are padding."""
        present = cues[..., INTERVAL_CUES:].abs().sum(dim=2, keepdim=True) > 0
        hidden = self.first(cues[..., :INTERVAL_CUES]).relu()
        for reach, norm, layer in zip(DILATIONS, self.norms, self.layers, strict=True):
            now = norm(hidden) * present
            around = pad(now, (0, 0, reach, reach))
            both = [around[:, : -2 * reach], now, around[:, 2 * reach :]]
            hidden = hidden + layer(torch.cat(both, dim=2)).relu()
        output = self.last(hidden).float()
        halves = multiply(output[..., KEYLESS:], cues[..., INTERVAL_CUES:].float())
        pitch = halves[..., : 2 * HARMONICS] + halves[..., 2 * HARMONICS :]
        return normalize(torch.cat([output[..., :KEYLESS], pitch], dim=2), dim=2) * present


def multiply(first: torch.Tensor, second: torch.Tensor) -> torch.Tensor:
    """Complex numbers, as real and imaginary parts in turn along the last axis."""
    a, b, c, d = first[..., ::2], first[..., 1::2], second[..., ::2], second[..., 1::2]
    return torch.stack([a * c - b * d, a * d + b * c], dim=-1).flatten(-2)
