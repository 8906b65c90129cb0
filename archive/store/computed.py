"""`computed_values`, the `suggestions` among them that stand, and people's verdicts on those."""

from collections.abc import Iterable
from dataclasses import dataclass

from indexer.store.database import Database

REJECTIONS, ACCEPTANCES = "rejections", "acceptances"  # Curated, and changed as whole rows.
TRAINED = "trained"  # The origin of what the user's own models say.


@dataclass(frozen=True)
class Computed:
    item_id: str
    origin: str  # An extractor, a study, or `TRAINED`.
    field: str
    value: str
    probability: float | None = None


def select(database: Database, *, standing: bool = False, **wanted: str) -> list[Computed]:
    """Likeliest first within each field. If `standing`, only those that nothing overrules."""
    rows = database.execute(
        f"SELECT * FROM {'suggestions' if standing else 'computed_values'}"
        f" WHERE {' AND '.join(f'{column} = ?' for column in wanted)}"
        " ORDER BY field, probability DESC, item_id",
        list(wanted.values()),
    )
    return [Computed(**row) for row in rows]


def rejected(database: Database, item_id: str) -> set[tuple[str, str]]:
    """Field and value."""
    select = f"SELECT field, value FROM {REJECTIONS} WHERE item_id = ?"
    return set(database.tuples(select, (item_id,)))


def fields(database: Database) -> list[str]:
    return database.column("SELECT DISTINCT field FROM computed_values")


def values_of(database: Database, field: str) -> list[str]:
    return database.column("SELECT DISTINCT value FROM computed_values WHERE field = ?", (field,))


def shared_values(database: Database, field: str, top: int | None, offset: int) -> list[str]:
    """The values that several items have, commonest first."""
    return database.column(
        "SELECT value FROM computed_values WHERE field = ? GROUP BY value HAVING count(*) > 1"
        " ORDER BY count(*) DESC, value LIMIT ? OFFSET ?",
        (field, -1 if top is None else top, offset),
    )


def add(database: Database, values: Iterable[Computed]) -> None:
    insert = "INSERT OR REPLACE INTO computed_values VALUES (?, ?, ?, ?, ?)"
    database.execute_many(insert, (tuple(vars(each).values()) for each in values))


def replace(
    database: Database,
    origin: str,
    field: str,
    values: Iterable[Computed],
    among: Iterable[str] | None = None,
) -> None:
    """Only what differs is written, since each change makes the text index look at its item."""
    if among is None:
        stored = set(select(database, origin=origin, field=field))
    else:
        stored = {x for i in among for x in select(database, item_id=i, origin=origin, field=field)}
    wanted = set(values)
    database.execute_many(
        "DELETE FROM computed_values WHERE item_id = ? AND origin = ? AND field = ? AND value = ?",
        ((each.item_id, origin, field, each.value) for each in stored - wanted),
    )
    add(database, wanted - stored)
