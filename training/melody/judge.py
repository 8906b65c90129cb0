"""Train the judge of alignments: `python -m training.melody.judge DATA`."""

import sys
from collections import defaultdict
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from query.melody.judge import CHANNELS, JUDGE_FILE
from training.export import export
from training.melody.examples import batches, examples_of
from training.melody.fitting import Fitter, convolve
from training.melody.rankings import ARCHIVE_ITEMS, Ranking, rankings

SIMULATED = 36_000
ARCHIVES = 30
WIDTH = 72
DILATIONS = (1, 2, 4, 8)  # on steps of two frames, so that a step hears 2.5 s either side
CONTEXT_BEFORE_LAYER = 2  # From here on, each step also knows the whole alignment's mean.
MOST_UNPAIRED_COST = 6.0  # in log odds, however much of a query is not in the item
BATCH_RANKINGS = 24
EPOCHS = 4


class Judge(nn.Module):
    """From (finalists, an even number of frames, CHANNELS) to log odds, (finalists,)."""

    def __init__(self) -> None:
        super().__init__()
        self.first = nn.Linear(3 * 2 * CHANNELS, WIDTH)
        self.layers = nn.ModuleList(nn.Linear(3 * WIDTH, WIDTH) for _ in DILATIONS)
        self.context = nn.Linear(WIDTH, WIDTH)
        self.summary = nn.Linear(WIDTH, WIDTH)
        self.evidence = nn.Linear(WIDTH, 1)
        self.score_weight = nn.Parameter(torch.tensor(0.5))  # These two serve only in training.
        self.nothing = nn.Parameter(torch.tensor(14.0))

    def forward(self, inputs: Tensor) -> Tensor:
        steps = inputs.view(inputs.shape[0], -1, 2 * CHANNELS)
        paired = steps[:, :, -1:]
        hidden = convolve(self.first, steps, 1).relu()
        for number, (layer, dilation) in enumerate(zip(self.layers, DILATIONS, strict=True)):
            if number == CONTEXT_BEFORE_LAYER:
                mean = (hidden * paired.to(hidden.dtype)).sum(dim=1) / (paired.sum(dim=1) + 4)
                hidden = hidden + self.context(self.summary(mean).relu())[:, None]
            hidden = hidden + convolve(layer, hidden, dilation).relu()
        evidence = self.evidence(hidden).float() / 8
        unpaired = (evidence * (1 - paired)).sum(dim=(1, 2)) / MOST_UNPAIRED_COST
        return (evidence * paired).sum(dim=(1, 2)) + MOST_UNPAIRED_COST * unpaired.tanh()


def loss_of(network: Judge, batch: list[Ranking]) -> Tensor:
    """The right finalist must beat the others and "none of these", which must beat the wrong."""
    inputs, scores = (
        torch.from_numpy(np.stack([getattr(each, name) for each in batch]))
        for name in ("inputs", "scores")
    )
    with torch.autocast("cpu"):
        odds = network(inputs.flatten(0, 1).float()).view(scores.shape)
    odds = odds + network.score_weight * (scores - network.nothing)
    against = nn.functional.softplus(odds[:, 1:].logsumexp(dim=1))
    surprise = nn.functional.softplus(against - odds[:, 0])
    answerable = torch.tensor([each.has_answer for each in batch])
    # Past a point the alignment is simply wrong, and teaches nothing.
    return (answerable * 8 * (surprise / 8).log1p() + against / 2).mean()


def train(network: Judge, held: list[Ranking], rng: np.random.Generator) -> None:
    by_length = defaultdict(list)
    for ranking in held:
        by_length[ranking.inputs.shape[1]].append(ranking)
    steps = EPOCHS * len(held) // BATCH_RANKINGS
    fitter = Fitter(network, [network.first, *network.layers], steps)
    for drawn in rng.integers(len(held), size=steps):
        group = by_length[held[drawn].inputs.shape[1]]
        loss = loss_of(network, [group[n] for n in rng.integers(len(group), size=BATCH_RANKINGS)])
        loss.backward()
        fitter.step(loss.item())
    JUDGE_FILE.write_bytes(export(network, (1, 2, CHANNELS), varying=(0, 1)))


def main(data: Path) -> None:
    rng = np.random.default_rng(1)  # The embedder has not seen these simulated songs.
    torch.manual_seed(0)
    archives = batches(examples_of(data, SIMULATED, rng), ARCHIVE_ITEMS, rng)
    held = [each for examples in islice(archives, ARCHIVES) for each in rankings(examples, rng)]
    train(Judge(), held, rng)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
