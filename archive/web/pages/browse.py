"""Home: search by words, and browse by facets."""

from datasette import Response

from archive.store.fields import is_facet
from archive.web.charts.items import entry_of
from archive.web.request import PAGE_ITEMS, PageRequest

FACETS = ("tradition", "makam", "instrument", "place", "decade", "performer", "texture", "cluster")


def filters_of(request: PageRequest) -> dict[str, str]:
    names = (name for name in request.arguments if is_facet(name) or name in ("person", "year"))
    return {name: text for name in names if (text := request.text(name))}


def browse(request: PageRequest) -> Response:
    words, filters = request.text("q"), filters_of(request)
    found = request.archive.search(
        words,
        where=filters,
        top=PAGE_ITEMS,
        offset=request.offset,
        sort=request.text("sort", "relevance"),
        facets=FACETS if request.site.publication else (*FACETS, "access"),
    )
    if request.wants_json:
        return request.json(found.as_json())
    entries = [entry_of(request.archive, hit.item) for hit in found.hits]
    return request.html("browse.html", words=words, filters=filters, found=found, entries=entries)
