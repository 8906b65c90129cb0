"""`headings` and `facets`: what people have said of fields. Both are changed as whole rows."""

from typing import NamedTuple

from indexer.store.database import Database

HEADINGS, FACETS = "headings", "facets"
ALL_TABLES = ""


class Heading(NamedTuple):
    key: str
    table_name: str
    heading: str
    field: str | None  # None if such a column is not imported.


def remembered(database: Database) -> list[Heading]:
    return list(map(Heading._make, database.tuples(f"SELECT * FROM {HEADINGS}")))


def facets(database: Database) -> list[str]:
    return database.column(f"SELECT field FROM {FACETS}")
