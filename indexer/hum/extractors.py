"""Declarations only: every command imports this module."""

from indexer.features.extractor import BlockExtractor, Extractor, ItemExtractor

FRAME_SAMPLES = 2**15  # 2 s, which parts lines that are 1 Hz apart.

LOW_PEAKS = BlockExtractor(
    name="low_peaks", version=1, function="indexer.hum.lines:low_peaks", hop_samples=FRAME_SAMPLES
)
# None, unless the hum says that the speed is wrong.
HUM = ItemExtractor(
    name="hum", version=1, function="indexer.hum.speed:hum", inputs=("low_peaks", "pitch")
)

EXTRACTORS: tuple[Extractor, ...] = (LOW_PEAKS, HUM)
