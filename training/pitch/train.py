"""Train the melody network: `python -m training.pitch.train STEMS MODEL.onnx`."""

import argparse
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn

from indexer.pitch.spectrum import BANDS
from training.export import export
from training.pitch.mixtures import EXAMPLE_FRAMES, Mixer
from training.pitch.muon import Muon
from training.pitch.network import MelodyNetwork

STEPS, BATCH = 8000, 6
MUON_RATE, ADAM_RATE = 0.006, 0.002
WARM_UP_STEPS = 50
AVERAGE_DECAY = 0.995  # What is written is a moving average of the weights.
REPORT_STEPS = 500


def train(network: MelodyNetwork, mixer: Mixer, steps: int, model: Path) -> None:
    hidden = {
        name: weight
        for name, weight in network.named_parameters()
        if name.endswith("weight") and "scores" not in name
    }
    muon = Muon(list(hidden.values()))
    others = [weight for name, weight in network.named_parameters() if name not in hidden]
    adam = torch.optim.Adam(others, betas=(0.9, 0.98))
    average = AveragedModel(network, multi_avg_fn=get_ema_multi_avg_fn(AVERAGE_DECAY))
    examples, losses = mixer.examples(), []
    for step in range(1, steps + 1):
        batch = zip(*islice(examples, BATCH), strict=True)
        features, targets = (torch.from_numpy(np.stack(part)) for part in batch)
        with torch.autocast("cpu", torch.bfloat16):
            scores = network(features.bfloat16())
        loss = -(scores.float().log_softmax(dim=2) * targets).sum(dim=2).mean()
        network.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        pace = min(step / WARM_UP_STEPS, 1, 0.01 + 1.2 * (1 - step / steps))
        adam.param_groups[0]["lr"] = ADAM_RATE * pace
        adam.step()
        muon.step(MUON_RATE * pace)
        average.update_parameters(network)
        losses.append(loss.item())
        if step % REPORT_STEPS == 0 or step == steps:
            print(f"step {step}: loss {np.mean(losses[-REPORT_STEPS:]):.3f}", flush=True)
            model.write_bytes(export(average.module, (1, 3, EXAMPLE_FRAMES, BANDS), varying=(2,)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stems", type=Path, help="the folder that training.pitch.stems wrote")
    parser.add_argument("model", type=Path, help="the file to write")
    parser.add_argument("--steps", type=int, default=STEPS)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    torch.set_flush_denormal(True)
    network = MelodyNetwork().to(memory_format=torch.channels_last)
    mixer = Mixer(arguments.stems, np.random.default_rng(0))
    train(network, mixer, arguments.steps, arguments.model)


if __name__ == "__main__":
    main()
