"""Timbre similarity on `instrument-phrases`.

The shipped instrument network has learned from these clips, so the floor is measured with one that
is trained here in the same way, on everything else.
"""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import numpy as np

from archive import Archive
from archive.catalogue.values import entered
from benchmarks.harness import Figure
from benchmarks.studies_archives import phrase_archive
from indexer.instruments import network
from training.instruments.recipe import Recipe
from training.instruments.tone_network import fit_tones

TITLE = "similar --by timbre: same instrument first"


def run(data: Path) -> Iterator[Figure]:
    with phrase_archive(data) as archive:
        yield Figure(f"{TITLE}, shipped network", same_instrument(archive), note="trained on them")
    recipe = Recipe(data)
    recipe.takes = [take for take in recipe.takes if take.kind != "phrase"]
    networks = {**network.shipped_networks(), **fit_tones(recipe.clips)}
    with patch.object(network, "load_network", lambda path: networks[path.stem]):
        archive = phrase_archive(data, "unheard")
    with archive:
        yield Figure(f"{TITLE}, no phrase trained on", same_instrument(archive), 0.60)


def same_instrument(archive: Archive) -> float:
    """The mean over the instruments that have several recordings, each clip's own left out."""
    instruments = entered(archive.database, "instrument")
    recordings = entered(archive.database, "performer")
    hits = defaultdict(list)
    for item_id, instrument in instruments.items():
        others = [each for each in recordings if recordings[each] != recordings[item_id]]
        if any(instruments[each] == instrument for each in others):
            where = [("id", each) for each in others]
            (nearest,) = archive.similar(item_id, by="timbre", top=1, where=where).matches
            hits[instrument].append(instruments[nearest.id] == instrument)
    return float(np.mean([np.mean(each) for each in hits.values()]))
