"""OAI-PMH 2.0 with simple Dublin Core and Europeana's EDM, for a published archive."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from urllib.parse import parse_qsl, urlsplit
from xml.etree.ElementTree import Element, SubElement, tostring

from datasette import Response

from archive.catalogue import edm
from archive.catalogue.dublin_core import OAI_DC, XSI, dublin_core_element
from archive.store import publication
from archive.store.publication import Record
from archive.web.markup import item_url
from archive.web.request import PageError, PageRequest

PAGE_RECORDS = 100
_OAI = "http://www.openarchives.org/OAI/2.0/"
_FORMATS = {"oai_dc": (f"{_OAI}oai_dc.xsd", OAI_DC), "edm": (edm.SCHEMA, edm.RDF)}
_STAMP = "%Y-%m-%dT%H:%M:%SZ"
_DATE = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(T[0-9]{2}:[0-9]{2}:[0-9]{2}Z)?")
_TOKEN = "resumptionToken"
_OF_LISTS = ({"metadataPrefix"}, {"from", "until", "set"})

Arguments = Mapping[str, str]


class _OaiError(Exception):
    """Its arguments are the protocol's code and a message."""


def respond(request: PageRequest) -> Response:
    if not request.site.publication:
        raise PageError(404, "Only a published archive can be harvested; see `archive publish`.")
    schema = f"{_OAI} {_OAI}OAI-PMH.xsd"
    root = Element("OAI-PMH", {"xmlns": _OAI, "xmlns:xsi": XSI, "xsi:schemaLocation": schema})
    _add(root, responseDate=datetime.now(UTC).strftime(_STAMP), request=f"{request.base_url}/oai")
    pairs = request.posted() or parse_qsl(request.http.query_string, keep_blank_values=True)
    try:
        arguments = _checked(pairs)
        root[1].attrib.update(arguments)
        answer = Element(arguments["verb"])
        _VERBS[arguments["verb"]][0](request, arguments, answer)
        root.append(answer)
    except _OaiError as error:
        code, message = error.args
        if code == "badArgument":
            root[1].attrib.clear()
        SubElement(root, "error", code=code).text = message
    body = tostring(root, encoding="utf-8", xml_declaration=True)
    return Response(body, content_type="text/xml; charset=utf-8")


def _checked(pairs: list[tuple[str, str]]) -> Arguments:
    arguments = dict(pairs)
    if [name for name, _ in pairs].count("verb") != 1 or arguments["verb"] not in _VERBS:
        raise _OaiError("badVerb", "The verb is missing, repeated or unknown.")
    _, required, optional = _VERBS[arguments["verb"]]
    given = arguments.keys() - {"verb"}
    resumes = given == {_TOKEN} and arguments["verb"] in (
        "ListRecords",
        "ListIdentifiers",
        "ListSets",
    )
    fits = len(arguments) == len(pairs) and (resumes or required <= given <= required | optional)
    if not fits or not all(value.isprintable() for value in arguments.values()):
        raise _OaiError("badArgument", "An argument is missing, repeated or not allowed.")
    return arguments


def _identify(request: PageRequest, _: Arguments, answer: Element) -> None:
    published = request.site.publication
    assert published
    earliest = publication.earliest_change(request.archive.database)
    _add(
        answer,
        repositoryName=request.site.name,
        baseURL=f"{request.base_url}/oai",
        protocolVersion="2.0",
        adminEmail=published.contact or "not-given@example.invalid",
        earliestDatestamp=earliest or published.published_at,
        deletedRecord="no",  # A tombstone would be a trace of a restricted item.
        granularity="YYYY-MM-DDThh:mm:ssZ",
    )


def _formats(request: PageRequest, arguments: Arguments, answer: Element) -> None:
    if "identifier" in arguments:
        _find(request, arguments["identifier"])
    for prefix, (schema, namespace) in _FORMATS.items():
        described = SubElement(answer, "metadataFormat")
        _add(described, metadataPrefix=prefix, schema=schema, metadataNamespace=namespace)


def _sets(*_: object) -> None:
    raise _OaiError("noSetHierarchy", "This archive has no sets.")


def _get_record(request: PageRequest, arguments: Arguments, answer: Element) -> None:
    prefix = _format(arguments)
    _add_record(request, answer, _find(request, arguments["identifier"]), prefix)


def _list(request: PageRequest, arguments: Arguments, answer: Element) -> None:
    """A token holds the format, the dates and the last id, so it outlasts a new publication."""
    asked = _resumed(arguments[_TOKEN]) if _TOKEN in arguments else _begun(arguments)
    prefix, first, last, after = asked
    rows = publication.records(request.archive.database, first, last, after, PAGE_RECORDS + 1)
    if not rows:
        raise _OaiError("noRecordsMatch", "No record fits.")
    add: Callable[..., None]
    add = partial(_add_record, prefix=prefix) if answer.tag == "ListRecords" else _add_header
    for record in rows[:PAGE_RECORDS]:
        add(request, answer, record)
    if len(rows) > PAGE_RECORDS:
        _add(answer, resumptionToken=f"{prefix},{first},{last},{rows[PAGE_RECORDS - 1].id}")
    elif after:
        SubElement(answer, _TOKEN)


def _begun(arguments: Arguments) -> tuple[str, str, str, str]:
    prefix = _format(arguments)
    if "set" in arguments:
        _sets()
    dates = [arguments[name] for name in ("from", "until") if name in arguments]
    if not all(map(_is_date, dates)) or len(set(map(len, dates))) > 1 or dates != sorted(dates):
        raise _OaiError("badArgument", "from and until are dates of one form, in that order.")
    first, last = arguments.get("from", "0001-01-01"), arguments.get("until", "9999-12-31")
    return prefix, first, last if "T" in last else f"{last}T23:59:59Z", ""


def _resumed(token: str) -> tuple[str, str, str, str]:
    match token.split(","):
        case [prefix, first, last, after] if (
            prefix in _FORMATS and _is_date(first) and _is_date(last)
        ):
            return prefix, first, last, after
    raise _OaiError("badResumptionToken", "This archive gave no such token.")


def _is_date(text: str) -> bool:
    with suppress(ValueError):
        return bool(_DATE.fullmatch(text) and datetime.fromisoformat(text))
    return False


def _format(arguments: Arguments) -> str:
    if (prefix := arguments["metadataPrefix"]) not in _FORMATS:
        raise _OaiError("cannotDisseminateFormat", f"The formats are {' and '.join(_FORMATS)}.")
    return prefix


def _find(request: PageRequest, identifier: str) -> Record:
    found = publication.record(request.archive.database, identifier.rpartition(":")[2])
    if not found or identifier != _identifier(request, found.id):
        raise _OaiError("idDoesNotExist", "There is no such record.")
    return found


def _identifier(request: PageRequest, item_id: str) -> str:
    return f"oai:{urlsplit(request.base_url).hostname}:{item_id}"


def _add_header(request: PageRequest, parent: Element, published: Record) -> None:
    _add(
        SubElement(parent, "header"),
        identifier=_identifier(request, published.id),
        datestamp=published.changed_at,
    )


def _add_record(request: PageRequest, parent: Element, published: Record, prefix: str) -> None:
    record, item = SubElement(parent, "record"), request.archive.item(published.id)
    _add_header(request, record, published)
    address = item_url(request, item)
    SubElement(record, "metadata").append(
        edm.edm_element(item, address, request.site.name)
        if prefix == "edm"
        else dublin_core_element(item, address=address)
    )


def _add(parent: Element, **children: str) -> None:
    for tag, text in children.items():
        SubElement(parent, tag).text = text


# For each verb: what answers it, and its required and optional arguments.
_VERBS: dict[str, tuple[Callable[[PageRequest, Arguments, Element], None], set[str], set[str]]] = {
    "Identify": (_identify, set(), set()),
    "ListMetadataFormats": (_formats, set(), {"identifier"}),
    "ListSets": (_sets, set(), set()),
    "GetRecord": (_get_record, {"identifier", "metadataPrefix"}, set()),
    "ListIdentifiers": (_list, *_OF_LISTS),
    "ListRecords": (_list, *_OF_LISTS),
}
