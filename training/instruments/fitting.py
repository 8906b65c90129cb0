"""Small perceptrons in PyTorch."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import torch
from torch import Tensor, nn

from indexer.instruments.spectra import Floats
from indexer.network import Network
from training.export import export

Weights = dict[str, Floats]


def dense(sizes: Sequence[int]) -> nn.Sequential:
    layers: list[nn.Module] = []
    for inputs, outputs in pairwise(sizes):
        layers += [nn.ReLU(), nn.Linear(inputs, outputs)]
    return nn.Sequential(*layers[1:])


def exported(model: nn.Sequential) -> Network:
    return Network(export(model, (1, model[0].in_features)))


def descend(model: nn.Module, loss: Callable[[], Tensor], steps: int, rate: float) -> None:
    optimiser = torch.optim.AdamW(model.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, rate, steps, pct_start=0.1)
    for _ in range(steps):
        optimiser.zero_grad()
        loss().backward()
        optimiser.step()
        schedule.step()
