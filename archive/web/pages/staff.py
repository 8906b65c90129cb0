"""An item's score, engraved a sheet at a time."""

from datasette import Response

from archive.notation.scores import engraving_of, tune_of
from archive.web.request import PageError, PageRequest

_NARROWEST_PX, _WIDEST_PX = 300, 2000


def sheet(request: PageRequest) -> Response:
    """Times are those of the item's own sound."""
    database, item = request.archive.database, request.item()
    if not (tune := tune_of(database, item)):
        raise PageError(404, request.say("This item has no score."))
    engraving = engraving_of(database, item, tune)
    number = request.whole_number("sheet", 1, most=engraving.sheets)
    width_px = max(request.whole_number("width", 900, most=_WIDEST_PX), _NARROWEST_PX)
    staff = engraving.staff(number - 1, width_px)
    offset_s = tune.start_s - item.start_s
    notes = [
        {"id": name, "start_s": start_s, "end_s": round((end + offset_s) / item.speed, 3)}
        for name, start, end in staff.notes
        if 0 <= (start_s := round((start + offset_s) / item.speed, 3)) < item.length_s
    ]
    return Response.json({"sheets": engraving.sheets, "svg": staff.svg, "notes": notes})
