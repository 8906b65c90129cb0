"""Train every instrument recogniser, and write its weights into `indexer/instruments/weights`."""

import argparse
from pathlib import Path

import numpy as np

from indexer.instruments.naming import BARS
from indexer.instruments.network import WEIGHTS
from indexer.instruments.papers.methods import RECOGNISERS
from indexer.network import Network
from training.bars import write_bars
from training.instruments import papers
from training.instruments.calibration import calibrate
from training.instruments.fitting import Weights
from training.instruments.naming import fit_bars
from training.instruments.recipe import Recipe
from training.instruments.tone_network import fit_tones


def save(name: str, model: Weights | Network) -> None:
    if isinstance(model, Network):
        (WEIGHTS / f"{name}.onnx").write_bytes(model.onnx)
    else:
        halved = {key: values.astype(np.float16) for key, values in model.items()}
        np.savez_compressed(WEIGHTS / name, allow_pickle=False, **halved)
    print(name, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets")
    parser.add_argument("--bars", action="store_true", help="fit only the bars for naming")
    options = parser.parse_args()
    recipe = Recipe(options.data)
    write_bars(BARS, fit_bars(recipe.naming_trials))
    if options.bars:
        return
    for name, network in {**fit_tones(recipe.clips), **calibrate(recipe.cases)}.items():
        save(name, network)
    for method in RECOGNISERS:
        save(method, papers.fit(method, recipe.examples))


if __name__ == "__main__":
    main()
