"""Train the judge of alignments: `python -m training.melody.judge DATA`."""

import sys
import tempfile
from collections import defaultdict
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from query.melody.judge import CHANNELS, JUDGE_FILE
from training.export import export
from training.melody.rankings import KEPT, Ranking, rankings
from training.melody.sources import load_sources

RANKINGS = 54_000
WIDTH = 48
DILATIONS = (1, 2, 4)  # on steps of two frames, so that a step hears 1.2 s either side
CONTEXT_BEFORE_LAYER = 1  # From here on, each step also knows the whole alignment's mean.
EVIDENCE_STEPS = 32  # The sum over steps is divided by this, to keep it near 1.
BATCH_RANKINGS = 12
EPOCHS = 6
RATE = 4e-3


class Judge(nn.Module):
    """From (finalists, an even number of frames, CHANNELS) to log odds, (finalists,)."""

    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Conv1d(2 * CHANNELS, WIDTH, 3, padding=1)
        self.layers = nn.ModuleList(
            nn.Conv1d(WIDTH, WIDTH, 3, padding=step, dilation=step) for step in DILATIONS
        )
        self.context = nn.Linear(WIDTH, WIDTH, bias=False)
        self.summary = nn.Linear(WIDTH, WIDTH)
        self.verdict = nn.Linear(WIDTH, 2)

    def forward(self, inputs: Tensor) -> Tensor:
        hidden = self.first(inputs.view(inputs.shape[0], -1, 2 * CHANNELS).transpose(1, 2)).relu()
        for number, layer in enumerate(self.layers):
            if number == CONTEXT_BEFORE_LAYER:
                hidden = hidden + self.context(hidden.mean(dim=2))[..., None]
            hidden = hidden + layer(hidden).relu()
        evidence, offset = self.verdict(self.summary(hidden.mean(dim=2)).relu()).unbind(1)
        return hidden.shape[2] / EVIDENCE_STEPS * evidence + offset


def loss_of(network: Judge, batch: list[Ranking]) -> Tensor:
    """A right finalist must beat the wrong ones and "none of these", which must beat the wrong."""
    inputs, right, log_weight = (
        torch.from_numpy(np.stack([getattr(each, name) for each in batch]))
        for name in ("inputs", "right", "log_weight")
    )
    odds = network(inputs.flatten(0, 1).float()).view(right.shape) + log_weight
    against = nn.functional.softplus(odds.masked_fill(right, -1e4).logsumexp(dim=1))
    in_favour = odds.masked_fill(~right, -1e4).logsumexp(dim=1)
    return (nn.functional.softplus(against - in_favour) * right.any(dim=1) + against / 2).mean()


def train(network: Judge, held: list[Ranking], rng: np.random.Generator) -> None:
    by_length = defaultdict(list)
    for ranking in held:
        if len(ranking.right) == KEPT:
            by_length[ranking.inputs.shape[1]].append(ranking)
    steps = EPOCHS * len(held) // BATCH_RANKINGS
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, RATE, steps, pct_start=0.1)
    groups, losses = list(by_length.values()), []
    for step in range(1, steps + 1):
        group = groups[rng.integers(len(groups))]
        loss = loss_of(network, [group[n] for n in rng.integers(len(group), size=BATCH_RANKINGS)])
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimiser.step()
        schedule.step()
        losses.append(loss.item())
        if step % 500 == 0:
            print(f"step {step}: loss {np.mean(losses[-500:]):.3f}", flush=True)
    JUDGE_FILE.write_bytes(export(network, (1, 2, CHANNELS), varying=(0, 1)))


def main(data: Path) -> None:
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    with tempfile.TemporaryDirectory() as folder:
        held = list(rankings(load_sources(data), Path(folder), RANKINGS, rng))
    train(Judge(), held, rng)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
