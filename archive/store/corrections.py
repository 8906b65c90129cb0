"""`corrections`: people's values for computed keys, such as tonic_hz."""

import json
from typing import Any

from indexer.sources.playback import SPEED
from indexer.store.database import Database


def of_item(database: Database, item_id: str) -> dict[str, Any]:
    rows = database.execute("SELECT name, value FROM corrections WHERE item_id = ?", (item_id,))
    return {name: json.loads(value) for name, value in rows}


def speed_of(database: Database, item_id: str) -> float:
    return of_item(database, item_id).get(SPEED, 1.0)


def replace(database: Database, item_id: str, name: str, value: Any) -> None:
    """Any JSON value; None withdraws the correction."""
    database.execute("DELETE FROM corrections WHERE item_id = ? AND name = ?", (item_id, name))
    if value is not None:
        database.insert("corrections", [(item_id, name, json.dumps(value, ensure_ascii=False))])
