"""The archivist's corrections. Each is logged, and `archive undo` takes it back."""

from collections.abc import Mapping

from datasette import Response

from archive.catalogue.access import ACCESS_LEVELS
from archive.catalogue.items import Item
from archive.store.fields import AWAITED_FILE, STANDARD_FIELDS, own_fields
from archive.web.markup import as_catalogued
from archive.web.request import PageError, PageRequest
from indexer.errors import FonesError

# The form sends each field as it is now and as it was shown, so that only what was changed is
# written, and another person's edit meanwhile is not put back.
_NOW, _WAS = "now:", "was:"


def form(request: PageRequest) -> Response:
    item = _editable(request)
    names = [field.name for field in STANDARD_FIELDS if field != AWAITED_FILE]
    entered = as_catalogued(item).metadata
    values = {
        name: "; ".join(entered.get(name, ()))
        for name in (*names, *own_fields(request.archive.database))
    } | {"access": item.access}
    return _form(request, item, values, values)


def save(request: PageRequest) -> Response:
    item = _editable(request)
    posted = [(name, text.replace("\r\n", "\n")) for name, text in request.posted()]
    now, was = (
        {name.removeprefix(prefix): text for name, text in posted if name.startswith(prefix)}
        for prefix in (_NOW, _WAS)
    )
    try:
        request.archive.edit(
            item.id, {name: now[name] for name in now if now[name] != was.get(name)}
        )
    except FonesError as error:  # What was typed is shown again.
        return _form(request, item, now, was, str(error))
    return Response.redirect(f"/item/{item.id}?saved=1", 303)


def decide(request: PageRequest) -> Response:
    item, posted, archive = _editable(request), dict(request.posted()), request.archive
    decisions = {"accept": archive.accept_suggestion, "reject": archive.reject_suggestion}
    if not (decision := decisions.get(posted.get("decision", ""))):
        raise PageError(400, "decision is accept or reject")
    decision(item.id, posted.get("field", ""), posted.get("value"))
    return Response.redirect(f"/item/{item.id}?saved=1", 303)


def _editable(request: PageRequest) -> Item:
    if not request.is_archivist:
        raise PageError(403, request.say("Only the archivist can edit, once signed in."))
    return request.item()


def _form(
    request: PageRequest,
    item: Item,
    now: Mapping[str, str],
    was: Mapping[str, str],
    problem: str = "",
) -> Response:
    status = 422 if problem else 200
    return request.html(
        "edit.html", status, item=item, now=now, was=was, problem=problem, levels=ACCESS_LEVELS
    )
