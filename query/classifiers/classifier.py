"""A trained classifier, and the versions of the features that it depends on."""

import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass

from indexer.arrays import softmax
from indexer.features.extractor import with_inputs
from indexer.features.registry import EXTRACTORS
from indexer.store.database import Database
from query.classifiers.instruments import INSTRUMENTS, suggest_instruments
from query.classifiers.models import FEATURE_SETS, Arrays, Suggestion, scores
from query.classifiers.report import Training
from query.vectors import KIND_OF_COLUMN, KINDS, gather


@dataclass(frozen=True, eq=False)
class Classifier:
    report: Training
    models: Mapping[str, Arrays]  # For each kind of feature, that of its best trial.

    def suggest(self, database: Database, item_ids: Collection[str]) -> Iterator[Suggestion]:
        """Each item's likeliest value, by the best model whose features it has."""
        if self.report.several_to_an_item:
            model = self.models[INSTRUMENTS]
            yield from suggest_instruments(database, model, self.report.classes, item_ids)
            return
        waiting = set(item_ids)
        for trial in self.report.best_trials:
            found = gather(database, FEATURE_SETS[trial.features], waiting)
            if len(found.ids):
                model = self.models[trial.features]
                odds = softmax(scores(trial.method, model, found.joined), float(model["sharpness"]))
                for item_id, row in zip(found.ids.tolist(), odds, strict=True):
                    yield item_id, self.report.classes[row.argmax()], round(float(row.max()), 3)
                    waiting.remove(item_id)


def _features(report: Training) -> set[str]:
    if report.several_to_an_item:
        return {INSTRUMENTS}
    columns = {column for trial in report.trials for column in FEATURE_SETS[trial.features]}
    return {KIND_OF_COLUMN[column].feature for column in columns}


def lineage(report: Training) -> str:
    """The versions of a model's features, and of all that those are computed from."""
    names = _features(report)
    versions = {
        f"{kind.feature} vectors": str(kind.version) for kind in KINDS if kind.feature in names
    }
    for each in with_inputs(EXTRACTORS, names):
        versions[each.name] = str(each.version).partition(".")[0]
    return json.dumps(versions, sort_keys=True)
