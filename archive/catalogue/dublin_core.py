"""An item as simple Dublin Core. It holds only what `disclosure` lets others be shown."""

import re
from xml.etree import ElementTree

from archive.catalogue.disclosure import disclosed
from archive.catalogue.items import Item
from archive.text.dates import edtf_of

OAI_DC = "http://www.openarchives.org/OAI/2.0/oai_dc/"
DC = "http://purl.org/dc/elements/1.1/"
XSI = "http://www.w3.org/2001/XMLSchema-instance"
_FIELDS = {
    "title": ("title", "other_titles"),
    "creator": ("performer",),
    "contributor": ("collector",),
    "subject": ("tradition", "genre", "foni", "makam", "instrument"),
    "description": ("lyrics",),
    "date": ("date",),
    "source": ("shelf_mark", "carrier"),
    "language": ("language",),
    "relation": ("collection",),
    "coverage": ("place", "place_greek", "place_turkish"),
    "rights": ("rights",),
}
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def dublin_core(item: Item, *, address: str | None = None) -> list[tuple[str, str]]:
    """The elements and their values. `address` is the item's page, if it has one."""
    pairs = [("identifier", each) for each in (address, item.id) if each]
    values = disclosed(item)
    if "date" in values:  # As typed, for people, and then in EDTF, for machines.
        values["date"] += tuple(filter(None, map(edtf_of, values["date"])))
    for element, fields in _FIELDS.items():
        pairs += [(element, value) for field in fields for value in values.get(field, ())]
    pairs.append(("type", "Dataset" if item.kind in ("midi", "pitch") else "Sound"))
    if item.end_s is not None:
        pairs.append(("format", f"PT{round(item.length_s)}S"))
    return list(dict.fromkeys(pairs))


def dublin_core_element(item: Item, *, address: str | None = None) -> ElementTree.Element:
    """The `oai_dc:dc` element that OAI-PMH carries."""
    schema = f"{OAI_DC} http://www.openarchives.org/OAI/2.0/oai_dc.xsd"
    # Harvesters store each record alone, and ElementTree would declare these on the document.
    namespaces = {"xmlns:oai_dc": OAI_DC, "xmlns:dc": DC, "xmlns:xsi": XSI}
    record = ElementTree.Element("oai_dc:dc", namespaces | {"xsi:schemaLocation": schema})
    for element, value in dublin_core(item, address=address):
        ElementTree.SubElement(record, f"dc:{element}").text = xml_text(value)
    return record


def xml_text(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)
