"""Suggestions from a trained instrument model, which may name several for an item."""

from collections.abc import Collection, Iterable, Iterator

from indexer.features.values import Summary
from indexer.store.database import Database
from indexer.store.features import load_feature
from query.classifiers.models import Arrays, Suggestion
from query.instruments.learning import InstrumentModel, has_tones

INSTRUMENTS = "instruments"  # the feature
LEAST_PROBABILITY = 0.5


def tones_of(database: Database, item_ids: Iterable[str]) -> Iterator[tuple[str, Summary]]:
    for item_id in item_ids:
        feature = load_feature(database, item_id, INSTRUMENTS)
        if isinstance(feature, Summary) and has_tones(feature):
            yield item_id, feature


def suggest_instruments(
    database: Database, arrays: Arrays, taught: Collection[str], item_ids: Iterable[str]
) -> Iterator[Suggestion]:
    """An instrument that people have not `taught` must also be one that the shipped model names."""
    model = InstrumentModel.from_arrays(arrays)
    for item_id, feature in tones_of(database, item_ids):
        (odds,) = model.predict([feature])
        allowed = {*taught, *feature.values.get("instruments_named", ())}
        for label, probability in zip(model.labels, odds.tolist(), strict=True):
            if probability >= LEAST_PROBABILITY and label in allowed:
                yield item_id, label, round(probability, 3)
