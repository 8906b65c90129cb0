from typing import TYPE_CHECKING, Annotated, Literal

import typer

import archive
from archive.commands.options import ArchiveOption, JsonOption, PlotOption, WhereOption, conditions
from archive.commands.output import say, say_json, say_table

if TYPE_CHECKING:
    from archive.studies.clusters import ClusterTable
    from query.clusters.report import Clustering

_MOST_TABLE_ROWS = 40
_FEATURES = {
    "low": "low-level features",
    "mid": "mid-level features",
    "both": "both kinds of feature",
}

Features = Literal["low", "mid", "both"]

Method = Literal["k-means", "som"]


def cluster(
    by: Annotated[
        str, typer.Option(metavar="FIELD", help="The field to tabulate the clusters against.")
    ] = "tradition",
    features: Annotated[
        Features | None,
        typer.Option(case_sensitive=False, help="Low is timbre, and mid the pitch histogram."),
    ] = None,
    method: Annotated[Method, typer.Option(case_sensitive=False)] = "k-means",
    k: Annotated[
        int | None, typer.Option("--k", "-k", help="How many clusters, 2 to 10; else it chooses.")
    ] = None,
    where: WhereOption = None,
    plot: PlotOption = None,
    folder: ArchiveOption = None,
    json: JsonOption = False,
) -> None:
    """Group the songs by their sound and their scales."""
    from archive.catalogue.values import field_named

    with archive.Archive(folder) as opened:
        field_named(opened.database, by)  # A mistyped field must not cost the stored clusters.
        clustering = opened.cluster(features=features, method=method, k=k, where=conditions(where))
        table, places = opened.cluster_table(by), opened.cluster_map()
        if json:
            say_json(clustering.as_json() | {"table": table.as_json(), "items": places.as_json()})
        else:
            _print_clusters(clustering)
            _print_table(table)
        if plot:
            from archive.plots.studies import plot_clusters

            plot_clusters(clustering, places, table, plot, opened.people.masking(field=table.field))


def _print_clusters(clustering: "Clustering") -> None:
    from query.clusters.report import CLEAR_SILHOUETTE

    items, features = sum(each.size for each in clustering.clusters), _FEATURES[clustering.features]
    say(f"{clustering.k} clusters of {items:,} items, by {clustering.method} on {features}.")
    if clustering.left_out:
        say(f"Left out: {clustering.left_out:,} that lack these features.")
    curve = [
        (
            step.k,
            *(f"{value:#.4g}" for value in (step.error, step.d)),
            *(f"{value:.2f}" for value in (step.elbow, step.silhouette)),
            "chosen" if step.k == clustering.k else "",
        )
        for step in clustering.curve
    ]
    say()
    say_table([("k", "J(k)", "D(k)", "elbow", "silhouette", ""), *curve], right=range(5))
    say(f"k-means and the self-organising map agree at {clustering.agreement:.2f} (0 is chance).")
    if clustering.silhouette < CLEAR_SILHOUETTE:
        say("The silhouette is low: these clusters shade into each other.")
    rows = [(each.number, f"{each.size:,}", each.description) for each in clustering.clusters]
    say()
    say_table([("cluster", "items", "description"), *rows], right={0, 1})


def _print_table(table: "ClusterTable") -> None:
    say()
    if table.rows:
        shown = list(table.rows.items())[:_MOST_TABLE_ROWS]
        shown += [("(none)", table.unlabelled)] if any(table.unlabelled) else []
        header = (table.heading, *range(1, len(table.unlabelled) + 1))
        rows = [(value, *(count or "." for count in counts)) for value, counts in shown]
        say_table([header, *rows], right=range(1, len(header)))
        if len(table.rows) > _MOST_TABLE_ROWS:
            say(f"The other {len(table.rows) - _MOST_TABLE_ROWS:,} values are in --json.")
    else:
        say(f"No clustered item has a {table.field}; tabulate another field with --by FIELD.")
    measured = {table.heading: table.field_agreement, "performer": table.performer_agreement}
    if known := [f"{name} {value:.2f}" for name, value in measured.items() if value is not None]:
        say(f"Agreement with the clusters: {', '.join(known)} (0 is chance, 1 the same groups).")
    if table.follows_performer:
        say(f"These clusters follow the performer more closely than the {table.field}.")
