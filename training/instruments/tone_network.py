"""Fit the network that tells what a tone is."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from indexer.instruments.descriptors import BODY_COLUMNS
from indexer.instruments.extractors import LINES
from indexer.instruments.names import FAMILIES, INSTRUMENTS, VOICE
from indexer.instruments.network import EMBEDDING_SIZE, SHARPNESS, Networks
from training.instruments.corpus import Clip
from training.instruments.fitting import dense, exported
from training.instruments.players import CLASSES, NOISE
from training.pitch.clip import Random
from training.pitch.muon import Muon

STEPS, BATCH = 900, 1024
WIDTHS = (224, 192)
MUON_RATE, ADAM_RATE, WEIGHT_DECAY = 0.04, 4e-3, 0.1
DROPOUT, INPUT_NOISE, LABEL_SMOOTHING = 0.2, 0.25, 0.05
# How often a tone is drawn, against a taught instrument's melody tone in a staged scene.
UNTAUGHT_SHARE, NOISE_SHARE, SECOND_LINE_SHARE, AS_RECORDED_SHARE = 0.35, 1.8, 0.5, 5
COMMON_SHARES = {VOICE: 2.5, "violin": 1.5}  # what an archive of folk music mostly holds
# Reeds are all sounded alike, and so are bowed strings. So a tone often borrows its behaviour from
# a relative's tone of about the same pitch; else "oboe" would mean "sounds like a soundfont".
SHARED_FAMILIES = ("reed", "bowed")
BORROWING_SHARE, BORROWING_REACH = 0.6, 150


def _lenders(
    rng: Random, drawn: NDArray[np.intp], kin: NDArray[np.intp], octaves: NDArray
) -> Tensor:
    """For each drawn tone, itself or one of its kin that is near in pitch."""
    order = np.lexsort([octaves + rng.normal(0, 0.15, len(kin)), kin])
    places = order.argsort()[drawn] + rng.integers(-BORROWING_REACH, BORROWING_REACH, drawn.shape)
    lenders = order.take(places, mode="clip")
    lends = (kin[lenders] == kin[drawn]) & (rng.random(drawn.shape) < BORROWING_SHARE)
    return torch.tensor(np.where(lends, lenders, drawn))


def _batches(clips: Sequence[Clip]) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Descriptors and labels; then for each step, the tones of its bodies and of its behaviours."""
    described = [(clip, clip.described) for clip in clips if clip.described]
    labels = np.concatenate([clip.labels for clip, _ in described])
    descriptors = np.concatenate([tones.descriptors for _, tones in described])
    line = np.concatenate([tones.row % LINES for _, tones in described])
    staged = np.concatenate([[clip.staged] * len(clip.labels) for clip, _ in described])
    shares = np.where(line, SECOND_LINE_SHARE, 1) * np.where(staged, 1, AS_RECORDED_SHARE)
    wanted = dict.fromkeys(INSTRUMENTS, 1) | COMMON_SHARES | {NOISE: NOISE_SHARE}
    totals = np.array([wanted.get(name, UNTAUGHT_SHARE) for name in CLASSES])
    shares *= totals[labels] / np.bincount(labels, shares)[labels]
    rng = np.random.default_rng(0)
    drawn = rng.choice(len(labels), (STEPS, BATCH), p=shares / shares.sum())
    groups = [FAMILIES[name] if FAMILIES.get(name) in SHARED_FAMILIES else name for name in CLASSES]
    kin = np.unique(groups, return_inverse=True)[1][labels] * LINES + line
    lenders = _lenders(rng, drawn, kin, descriptors[:, 0])
    return torch.tensor(descriptors), torch.tensor(labels), torch.tensor(drawn), lenders


def fit_tones(clips: Sequence[Clip]) -> Networks:
    torch.manual_seed(0)
    descriptors, labels, bodies, behaviours = _batches(clips)
    mean = descriptors.mean(dim=0)
    descriptors = (descriptors - mean).bfloat16()
    model = dense([len(mean), *WIDTHS, EMBEDDING_SIZE])
    *hidden, last = (layer for layer in model if isinstance(layer, nn.Linear))
    directions = nn.Parameter(0.2 * torch.randn(len(CLASSES), EMBEDDING_SIZE))
    muon = Muon([layer.weight for layer in hidden])
    rest = [directions, *last.parameters(), *(layer.bias for layer in hidden)]
    adam = torch.optim.Adam(rest, fused=True)
    # Drawn once and read from a random place, which is far quicker than drawing at each step.
    noise = (INPUT_NOISE * torch.randn(8 * BATCH, len(mean))).bfloat16()
    kept = functional.dropout(torch.ones(8 * BATCH, max(WIDTHS)), DROPOUT).bfloat16()

    def some(pool: Tensor) -> Tensor:
        return pool.narrow(0, int(torch.randint(7 * BATCH, ())), BATCH)

    for step, (body, behaviour) in enumerate(zip(bodies, behaviours, strict=True)):
        values = descriptors[behaviour]
        values[:, :BODY_COLUMNS] = descriptors[body, :BODY_COLUMNS]
        values += some(noise)
        with torch.autocast("cpu", torch.bfloat16):
            for layer in hidden:
                values = layer(values).relu() * some(kept)[:, : layer.out_features]
            values = last(values)
        scores = (
            SHARPNESS * functional.normalize(values.float()) @ functional.normalize(directions).T
        )
        model.zero_grad()
        adam.zero_grad()
        functional.cross_entropy(scores, labels[body], label_smoothing=LABEL_SMOOTHING).backward()
        pace = min((step + 1) / 20, 1, 1.4 * (1 - step / STEPS))
        adam.param_groups[0]["lr"] = ADAM_RATE * pace
        adam.step()
        muon.step(MUON_RATE * pace)
        for layer in hidden:
            layer.weight.data *= 1 - MUON_RATE * pace * WEIGHT_DECAY
    hidden[0].bias.data -= hidden[0].weight.data @ mean
    classes = nn.Linear(EMBEDDING_SIZE, len(CLASSES), bias=False)
    classes.weight.data = functional.normalize(directions.data)
    return {"embedding": exported(model), "classes": exported(nn.Sequential(classes))}
