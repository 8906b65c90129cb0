"""`clustering`, the latest report, and `cluster_places`, where each item lies."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from indexer.store.database import Database
from query.clusters.report import Clustering


class Place(NamedTuple):
    item_id: str
    cluster: int
    distance: float
    x: float
    y: float
    cell: int


def report(database: Database) -> Clustering | None:
    row = database.execute("SELECT made_at, report FROM clustering").fetchone()
    return row and Clustering.from_json(json.loads(row["report"]) | {"made_at": row["made_at"]})


def places(database: Database) -> list[Place]:
    return list(map(Place._make, database.tuples("SELECT * FROM cluster_places")))


def members(database: Database, number: int, top: int, offset: int) -> list[Place]:
    select = "SELECT * FROM cluster_places WHERE cluster = ? ORDER BY distance LIMIT ? OFFSET ?"
    return list(map(Place._make, database.tuples(select, (number, top, offset))))


def replace(database: Database, new: Clustering, new_places: Iterable[Place]) -> None:
    database.execute("DELETE FROM clustering")
    database.execute("DELETE FROM cluster_places")
    database.insert("clustering (report)", [(json.dumps(new.as_json(), allow_nan=False),)])
    database.insert("cluster_places", list(new_places))
