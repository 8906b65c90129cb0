"""Fit the layers that turn evidence into probabilities, on sources that are new to the network."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch.nn import functional

from indexer.instruments.embeddings import to_rows
from indexer.instruments.names import ANSWERS, INSTRUMENTS, UNKNOWN
from indexer.instruments.network import Networks
from indexer.instruments.presence import Votes, count_votes, evidence
from indexer.instruments.spectra import Floats
from training.instruments.corpus import Clip
from training.instruments.fitting import dense, descend, exported
from training.instruments.players import ONE_SOURCE_ONLY

HIDDEN_NEURONS, STEPS, BATCH = 8, 600, 96
EXCERPT_ROWS = 12  # Each clip is also judged on its first 3 s.


@dataclass(frozen=True, eq=False)
class Case:
    fit: int
    evidence: Floats  # shape (answers, kinds of evidence)
    present: Floats  # shape (answers,)


def votes_of(networks: Networks, clip: Clip) -> Votes:
    return count_votes(networks, to_rows(clip.described, networks, clip.rows))


def cases(fits: Mapping[int, Networks], clips: Sequence[Clip]) -> Iterator[Case]:
    for fit, networks in fits.items():
        for clip in clips:
            if clip.new_to >> fit & 1 and clip.names.isdisjoint(ONE_SOURCE_ONLY):
                names = [name if name in INSTRUMENTS else UNKNOWN for name in clip.names]
                present = np.isin(ANSWERS, names).astype(np.float32)
                votes = votes_of(networks, clip)
                excerpts = [votes.only(votes.row < EXCERPT_ROWS)] * (clip.rows > 2 * EXCERPT_ROWS)
                for each in (votes, *excerpts):
                    if len(each.row):
                        yield Case(fit, evidence(each), present)


def calibrate(taught: Sequence[Case]) -> Networks:
    torch.manual_seed(0)
    inputs = torch.tensor(np.array([case.evidence for case in taught]))
    present = torch.tensor(np.array([case.present for case in taught]))
    # An instrument with many recorded notes must not set everyone's odds.
    counts = Counter(case.present.tobytes() for case in taught)
    shares = torch.tensor([max(counts[case.present.tobytes()], 100) ** -0.5 for case in taught])
    model = dense([inputs.shape[2], HIDDEN_NEURONS, 1])

    def loss() -> torch.Tensor:
        batch = torch.multinomial(shares, BATCH, replacement=True)
        log_odds = model(inputs[batch])[:, :, 0]
        return functional.binary_cross_entropy_with_logits(log_odds, present[batch])

    descend(model, loss, STEPS, rate=0.03)
    return {"presence": exported(model)}
