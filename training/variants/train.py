"""Train the outline's network: `python -m training.variants.train DATA`."""

import sys
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from indexer.outline.cues import CUES
from indexer.outline.outline import NETWORK_FILE
from indexer.outline.warping import KEYLESS, KEYS, TURNS, UNIT, Costs, best_keys, follow, signature
from query.variants import sketch
from query.variants.measure import PRIOR_STEPS
from training.export import export
from training.melody.sources import load_sources
from training.variants.examples import STEPS, simulated_pairs
from training.variants.network import Outliner, multiply

PAIRS = 30_000
BATCH_PAIRS = 32
UPDATES = 5000
STEPWISE_SHARE = 0.3  # of the updates, before whole melodies can be aligned at all
ASKED_STEPS = 10
FARTHEST_ORIGIN_S = 0.4
STEP_TEMPERATURE, MELODY_TEMPERATURE = 0.1, 0.02
STEP_WEIGHT = 0.3
WHITENED_MELODIES, WHITENING_POWER = 2000, 0.35
TAUGHT_PASSES = 400  # of the batch's 2,048, drawn by their slopes


def turned(steps: torch.Tensor, keys: NDArray[np.int64]) -> torch.Tensor:
    """Steps of shape (..., steps, DIMENSIONS), each row of them raised by its key."""
    pitch = multiply(
        steps[..., KEYLESS:], torch.from_numpy(TURNS[keys].view(np.float32))[..., None, :]
    )
    return torch.cat([steps[..., :KEYLESS].expand(*pitch.shape[:-1], -1), pitch], dim=-1)


def step_loss(steps: torch.Tensor, origin_s: torch.Tensor, keys: NDArray[np.int64]) -> torch.Tensor:
    """A step must pick the same moment of the other rendition out of the whole batch."""
    rows, present = torch.arange(len(steps)), ~origin_s.isnan()
    asked = (torch.rand(len(steps), ASKED_STEPS) * present[:, 0].sum(1, keepdim=True)).long()
    apart_s = origin_s[rows[:, None], 0, asked][..., None] - origin_s[:, None, 1]
    nearest_s, answer = apart_s.abs().nan_to_num(torch.inf).min(dim=2)
    questions = turned(steps[rows[:, None], 0, asked][None], -keys.T % KEYS) / STEP_TEMPERATURE
    is_right = ((torch.arange(STEPS) - answer[..., None]).abs() <= 1) & present[:, None, 1]
    right = (questions[rows, rows] @ steps[:, 1].mT - 1e4 * ~is_right).logsumexp(dim=2)
    others = 3 * (questions.flatten(1, 2) @ steps[:, 1, ::3].mT).exp().sum(dim=(0, 2))
    return ((others.view_as(right) + right.exp()).log() - right)[
        nearest_s < FARTHEST_ORIGIN_S
    ].mean()


def melody_loss(
    steps: torch.Tensor, counts: NDArray[np.int64], keys: NDArray[np.int64]
) -> torch.Tensor:
    """Two renditions of a tune must align better than any two of different tunes."""
    size = len(steps)
    stored = (UNIT * steps.detach().flatten(0, 1)).round().to(torch.int8).numpy()
    firsts, seconds = (2 * np.indices((size, size)) + [[[0]], [[1]]]).reshape(2, -1)
    passes = np.r_[
        np.c_[firsts, seconds, keys.ravel()], np.c_[seconds, firsts, -keys.ravel() % KEYS]
    ]
    rows = [row[:count] for row, count in zip(stored, counts, strict=True)]
    gains, paths = follow(rows, passes, Costs(), trace=True)
    shares = torch.from_numpy(0.5 / (counts[passes[:, 0]] + PRIOR_STEPS)).float()
    gained = torch.from_numpy(gains).requires_grad_()
    logits = (gained * shares).view(2, size, size).sum(dim=0) / MELODY_TEMPERATURE
    wrong = logits - 1e4 * torch.eye(size)
    rivals = wrong.logsumexp(0).logaddexp(wrong.logsumexp(1)).logaddexp(wrong.logsumexp((0, 1)) - 1)
    (slopes,) = torch.autograd.grad(
        torch.nn.functional.softplus(rivals - logits.diag() + 1).mean(), gained
    )

    # Along a fixed path the gain is a sum of dot products, which PyTorch can differentiate.
    odds = (TAUGHT_PASSES * slopes.abs() / slopes.abs().sum()).clamp(1e-9, 1)
    taught, slopes = np.flatnonzero(torch.rand(len(odds)) < odds), slopes / odds
    own, other, key = passes[taught].T
    path, flat = torch.from_numpy(paths[taught]).long(), steps.flatten(0, 1)
    places = torch.from_numpy(other)[:, None] * STEPS + path.clamp(min=0)
    followed = flat.flatten(0, 1).index_select(0, places.flatten()).unflatten(0, places.shape)
    following = flat.index_select(0, torch.from_numpy(own))[:, : path.shape[1]]
    return ((following * turned(followed, key)).sum(dim=2) * (path >= 0)).sum(dim=1) @ slopes[
        taught
    ]


def train(
    cues: NDArray[np.float16], origins_s: NDArray[np.float32], rng: np.random.Generator
) -> Outliner:
    """Shapes: (pairs, 2, STEPS, CUES) and (pairs, 2, STEPS)."""
    network = Outliner()
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 5e-3, UPDATES, pct_start=0.05)
    for update in range(UPDATES):
        batch = rng.integers(len(cues), size=(BATCH_PAIRS, 1)), rng.permutation(2)
        origin_s = torch.from_numpy(origins_s[batch])
        with torch.autocast("cpu", torch.bfloat16):
            steps = network(torch.from_numpy(cues[batch]).flatten(0, 1).bfloat16())
        signatures = np.array([signature(each) for each in steps.detach().numpy()])
        keys, steps = (
            best_keys(signatures[::2, None], signatures[1::2]),
            steps.unflatten(0, (-1, 2)),
        )
        loss = stepwise = step_loss(steps, origin_s, keys)
        if update > STEPWISE_SHARE * UPDATES:
            counts = (~origin_s.isnan()).sum(dim=2).flatten().numpy()
            loss = STEP_WEIGHT * stepwise + melody_loss(steps, counts, keys)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
        if update % 500 == 0:
            print(f"update {update}: loss by steps {stepwise.item():.3f}", flush=True)
    return network.eval()


def whitening(network: Outliner, cues: NDArray[np.float16]) -> NDArray[np.float32]:
    """For each harmonic of a sketch, the matrix that evens out the signatures of these melodies."""
    with torch.no_grad():
        signatures = np.array(
            [signature(x.numpy()) for x in network(torch.from_numpy(cues).float())]
        )
    lower = signatures[..., : sketch.HARMONICS].transpose(2, 1, 0)
    lower /= np.linalg.norm(lower, axis=(0, 1))
    spreads, axes = np.linalg.eigh((lower @ lower.conj().mT).real)
    return (axes.mT / spreads[..., None] ** WHITENING_POWER).astype(np.float32)


def main(data: Path) -> None:
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    cues, origins_s = (
        np.zeros((PAIRS, 2, STEPS, CUES), np.float16),
        np.zeros((PAIRS, 2, STEPS), np.float32),
    )
    for number, pair in enumerate(islice(simulated_pairs(load_sources(data), rng), PAIRS)):
        cues[number], origins_s[number] = (
            [each.cues for each in pair],
            [each.origin_s for each in pair],
        )
    network = train(cues, origins_s, rng)
    NETWORK_FILE.write_bytes(export(network, (1, STEPS, CUES), (1,)))
    np.save(sketch.WHITENING_FILE, whitening(network, cues[:WHITENED_MELODIES, 1]))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
