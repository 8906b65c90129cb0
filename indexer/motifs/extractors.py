"""Declarations only: every command imports this module."""

from indexer.features.extractor import Extractor, ItemExtractor

SHORTEST_SOUGHT_S = 0.5  # of melody, in a motif that can be searched for

MOTIFS = ItemExtractor(
    name="motifs",
    version="3.1",
    function="indexer.motifs.feature:motifs",
    inputs=("melody",),
    corrections=("motifs",),
    shows=("motifs", "stanzas"),
)

EXTRACTORS: tuple[Extractor, ...] = (MOTIFS,)
