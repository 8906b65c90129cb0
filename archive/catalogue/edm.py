"""An item in the Europeana Data Model. It holds only what `disclosure` lets others be shown."""

import re
from collections.abc import Iterable
from xml.etree.ElementTree import Element, SubElement

from archive.catalogue.dublin_core import DC, XSI, dublin_core, xml_text
from archive.catalogue.items import Item

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
SCHEMA = "http://www.europeana.eu/schemas/edm/EDM.xsd"
NOT_EVALUATED = "http://rightsstatements.org/vocab/CNE/1.0/"
_NAMESPACES = {
    "rdf": RDF,
    "dc": DC,
    "dcterms": "http://purl.org/dc/terms/",
    "edm": "http://www.europeana.eu/schemas/edm/",
    "ore": "http://www.openarchives.org/ore/terms/",
    "xsi": XSI,
}
# Where EDM asks for a finer term than simple Dublin Core has.
_REFINED = {"coverage": "spatial", "date": "created", "format": "extent", "relation": "isPartOf"}

_TERMS = r"(?P<terms>by(?:[- ]nc)?(?:[- ](?:sa|nd))?)"
_VERSION = r"(?P<version>[1-4]\.0|2\.5)"
_ADDRESS = r"(?:https?://)?(?:www\.)?"
_PAGE = r"/?(?:(?:deed|legalcode)[.\w-]*)?(?:\?.*)?"
_LICENCES = (
    rf"cc[- ]{_TERMS}[- ]{_VERSION}(?: international)?",
    rf"{_ADDRESS}creativecommons\.org/licenses/{_TERMS}/{_VERSION}{_PAGE}",
    rf"{_ADDRESS}creativecommons\.org/licenses/{_TERMS}/(?P<version>3\.0/gr){_PAGE}",
)
_TOOLS = {"zero": r"cc0(?: 1\.0)?(?: universal)?", "mark": r"public domain(?: mark)?(?: 1\.0)?"}
_STATEMENTS = {  # Those of rightsstatements.org that Europeana accepts.
    "InC": "in copyright|all rights reserved",
    "InC-EDU": "in copyright - educational use permitted",
    "InC-OW-EU": "in copyright - eu orphan work",
    "NoC-NC": "no copyright - non-commercial use only",
    "NoC-OKLR": "no copyright - other known legal restrictions",
    "CNE": "copyright not evaluated",
}


def rights_statement(rights: str) -> str:
    """All of the text must name it: "not CC BY 4.0" grants nothing."""
    text = " ".join(rights.lower().replace("–", "-").split()).removesuffix(".")
    for pattern in _LICENCES:
        if found := re.fullmatch(pattern, text):
            terms = found["terms"].replace(" ", "-")
            return f"http://creativecommons.org/licenses/{terms}/{found['version']}/"
    for tool, words in _TOOLS.items():
        address = f"creativecommons.org/publicdomain/{tool}/1.0"
        if re.fullmatch(f"{words}|{_ADDRESS}{address}{_PAGE}", text):
            return f"http://{address}/"
    for name, words in _STATEMENTS.items():
        address = rf"{_ADDRESS}rightsstatements\.org/(?:vocab|page)/{name.lower()}/1\.0{_PAGE}"
        if re.fullmatch(f"{words}|{name.lower()}|{address}", text):
            return f"http://rightsstatements.org/vocab/{name}/1.0/"
    return NOT_EVALUATED


def edm_element(item: Item, address: str, institution: str) -> Element:
    """The `rdf:RDF` element that OAI-PMH carries. The schema fixes the order of its parts."""
    declared = {f"xmlns:{prefix}": name for prefix, name in _NAMESPACES.items()}
    record = Element("rdf:RDF", declared | {"xsi:schemaLocation": f"{RDF} {SCHEMA}"})
    pairs = [(x, text) for x, text in dublin_core(item) if x != "type" and xml_text(text).strip()]
    rights = [text for name, text in pairs if name == "rights"]
    untitled = [] if "title" in dict(pairs) else [("title", f"Untitled ({item.id})")]
    described = SubElement(record, "edm:ProvidedCHO", {"rdf:about": f"{address}#performance"})
    for name, text in (*untitled, *pairs, ("type", "sound recording")):
        _add(described, f"dcterms:{_REFINED[name]}" if name in _REFINED else f"dc:{name}", [text])
    _add(described, "edm:type", ["SOUND"])
    sound = item.recording_id and f"{address}/sound"
    if sound:
        resource = SubElement(record, "edm:WebResource", {"rdf:about": sound})
        _add(resource, "dc:format", ["audio/mpeg"])
    whole = SubElement(record, "ore:Aggregation", {"rdf:about": f"{address}#aggregation"})
    _link(whole, "edm:aggregatedCHO", f"{address}#performance")
    _add(whole, "edm:dataProvider", [institution])
    _link(whole, "edm:isShownAt", address)
    if sound:
        _link(whole, "edm:isShownBy", sound)
    _add(whole, "edm:provider", [institution])
    _add(whole, "dc:rights", rights)
    _link(whole, "edm:rights", rights_statement("; ".join(rights)))
    return record


def _add(parent: Element, tag: str, texts: Iterable[str]) -> None:
    for text in texts:
        SubElement(parent, tag).text = xml_text(text)


def _link(parent: Element, tag: str, address: str) -> None:
    SubElement(parent, tag, {"rdf:resource": address})
