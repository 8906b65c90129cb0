"""What the trainers of the embedder and of the judge share."""

from collections.abc import Iterable

import numpy as np
import torch
from torch import Tensor, nn

RATE, HIDDEN_RATE = 3e-3, 0.012
WARM_UP_STEPS = 50
REPORTED_STEPS = 200


def convolve(layer: nn.Linear, steps: Tensor, dilation: int) -> Tensor:
    """Apply the layer to each step beside its two neighbours; steps: (rows, steps, channels)."""
    weight = layer.weight.view(layer.out_features, 1, 3, -1).permute(0, 3, 1, 2)
    image = steps[:, None].permute(0, 3, 1, 2)
    convolved = nn.functional.conv2d(image, weight, layer.bias, 1, (0, dilation), (1, dilation))
    return convolved.permute(0, 2, 3, 1).squeeze(1)


class Fitter:
    """Muon for the hidden layers and AdamW for the rest, at rates that fall to nothing."""

    def __init__(self, network: nn.Module, hidden: Iterable[nn.Linear], steps: int) -> None:
        matrices = [layer.weight for layer in hidden]
        self.parameters = list(network.parameters())
        others = [each for each in self.parameters if not any(each is x for x in matrices)]
        self.optimisers = (
            torch.optim.Muon(matrices, HIDDEN_RATE, weight_decay=0.03),
            torch.optim.AdamW(others, RATE, betas=(0.9, 0.98), weight_decay=0.03),
        )
        self.schedules = [
            torch.optim.lr_scheduler.LambdaLR(
                each, lambda step: min((step + 1) / WARM_UP_STEPS, 1 - step / steps)
            )
            for each in self.optimisers
        ]
        self.losses: list[float] = []

    def step(self, loss: float) -> None:
        """Follow the gradients that the parameters hold."""
        nn.utils.clip_grad_norm_(self.parameters, 1.0)
        for optimiser, schedule in zip(self.optimisers, self.schedules, strict=True):
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()
        self.losses.append(loss)
        if len(self.losses) % REPORTED_STEPS == 0:
            recent = np.mean(self.losses[-REPORTED_STEPS:])
            print(f"step {len(self.losses)}: loss {recent:.3f}", flush=True)
