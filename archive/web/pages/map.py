"""The map of Cyprus: where the items of a search, a person or a tune family were recorded."""

from dataclasses import dataclass
from functools import cache, partial
from typing import Any
from urllib.parse import urlencode

from datasette import Response

from archive.catalogue.authorities.reading import Census
from archive.catalogue.disclosure import OF_PEOPLE, caption
from archive.catalogue.search.periods import DateError
from archive.plots import island
from archive.web.charts.items import entry_of
from archive.web.pages import figures
from archive.web.pages.browse import filters_of
from archive.web.request import PAGE_ITEMS, PageRequest


@dataclass(frozen=True)
class Island:
    """All that the template draws."""

    dots: list[island.Dot]
    query: str  # That of the map whose dots these are.
    width, height, line_height = island.WIDTH, island.HEIGHT, island.LINE_HEIGHT
    scale_km, scale_width = island.SCALE_KM, round(island.SCALE_WIDTH)

    @property
    def coast(self) -> str:
        return _coast()


def island_of(request: PageRequest, census: Census, **asked: str) -> Island:
    return Island(island.dots(island.placed(census), request.language.code), urlencode(asked))


def map_page(request: PageRequest) -> Response:
    archive, words, filters = request.archive, request.text("q"), filters_of(request)
    if request.wants_json:
        return request.json(archive.places.list(words, where=filters).as_json("places"))
    try:
        chosen = _chosen(request, words, filters)
        if request.wants_fragment:
            return request.html("map_place.html", **chosen)
        census, has_bad_date = archive.places.list(words, where=filters), False
    except DateError:  # The page says so, and keeps what was typed.
        chosen, census, has_bad_date = {"at": None}, Census(0, (), ()), True
    return request.html(
        "map.html",
        422 if has_bad_date else 200,
        words=words,
        filters=filters,
        chips=[field for field in filters if field != "date"],
        census=census,
        island=island_of(request, census, **({"q": words} if words else {}), **filters),
        left_off=island.left_off(census),
        has_bad_date=has_bad_date,
        **chosen,
    )


def figure(request: PageRequest) -> Response:
    from archive.plots.places import plot_map

    words, filters = request.text("q"), filters_of(request)
    census = request.archive.places.list(words, where=filters)
    named = {field: request.naming.of_filter(field, value).text for field, value in filters.items()}
    asked = [(x, filters[x] if x in OF_PEOPLE else name) for x, name in named.items()]
    title = caption(request.archive.database, words, asked)
    draw = partial(plot_map, census, title=title, language=request.language.code, say=request.say)
    return figures.download(request, "map", draw)


def _chosen(request: PageRequest, words: str, filters: dict[str, str]) -> dict[str, Any]:
    """The place that was clicked, and its items."""
    if not (at := request.text("at")):
        return {"at": None}
    archive, where = request.archive, filters | {"place": at}
    found = archive.search(words, where=where, top=PAGE_ITEMS)
    return {
        "at": at,
        "record": next(iter(archive.places.named(at)), None),
        "total": found.total,
        "entries": [entry_of(archive, hit.item) for hit in found.hits],
        "all_of_them": "/?" + urlencode(({"q": words} if words else {}) | where),
    }


@cache
def _coast() -> str:
    return "M" + " ".join(f"{x:g},{y:g}" for x, y in island.coast()) + "Z"
