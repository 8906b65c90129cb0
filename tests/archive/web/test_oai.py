import re
from xml.etree import ElementTree

import pytest
from sickle import Sickle

from archive.catalogue.dublin_core import DC, OAI_DC, XSI
from archive.catalogue.edm import NOT_EVALUATED, RDF, rights_statement
from archive.web import oai


@pytest.mark.parametrize("method", ["GET", "POST"])
def test_a_harvester_gets_every_published_record(demo, serve, monkeypatch, method):
    monkeypatch.setattr(oai, "PAGE_RECORDS", 4)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    url, _ = serve(demo.public)
    harvester = Sickle(f"{url}/oai", http_method=method)
    identity = harvester.Identify()
    assert (identity.repositoryName, identity.adminEmail) == ("Test Archive", "a@example.org")
    assert [each.metadataPrefix for each in harvester.ListMetadataFormats()] == ["oai_dc", "edm"]
    harvested = list(harvester.ListRecords(metadataPrefix="oai_dc"))
    records = {each.metadata["identifier"][1]: each for each in harvested}
    assert len(harvested) == len(records) == 14
    assert demo.restricted not in records
    assert records[demo.hostile].metadata["title"] == [demo.markup]
    header = records[demo.song].header
    one = harvester.GetRecord(identifier=header.identifier, metadataPrefix="oai_dc").metadata
    assert (one["identifier"][0], one["coverage"]) == (f"{url}/item/{demo.song}", ["Paphos"])
    day = dict.fromkeys(("from", "until"), header.datestamp[:10])
    assert len(list(harvester.ListIdentifiers(metadataPrefix="oai_dc", **day))) == 14


def test_each_fault_has_the_protocols_code(demo, visit):
    visitor, listing = visit(demo.public), "verb=ListRecords&metadataPrefix=oai_dc"
    withheld = f"identifier=oai:localhost:{demo.restricted}"
    for query, code in {
        "": "badVerb",
        "verb=Identify&verb=Identify": "badVerb",
        "verb=Identify&x=1": "badArgument",
        "verb=ListRecords": "badArgument",
        f"{listing}&from=2001-02-30": "badArgument",
        f"{listing}&from=2001-01-01&until=2002-01-01T00:00:00Z": "badArgument",
        f"{listing}&resumptionToken=x": "badArgument",
        f"{listing}&until=2001-01-01": "noRecordsMatch",
        f"{listing}&set=a": "noSetHierarchy",
        "verb=ListSets": "noSetHierarchy",
        "verb=ListRecords&resumptionToken=x": "badResumptionToken",
        "verb=ListRecords&metadataPrefix=marc": "cannotDisseminateFormat",
        f"verb=GetRecord&metadataPrefix=oai_dc&{withheld}": "idDoesNotExist",
    }.items():
        assert f'<error code="{code}">' in visitor.get(f"/oai?{query}").text, query


def test_a_working_archive_cannot_be_harvested(demo, visit):
    assert visit(demo.folder).get("/oai?verb=Identify").status_code == 404


def test_a_record_stands_alone_when_it_is_cut_out(demo, visit):
    page = visit(demo.public).get("/oai?verb=ListRecords&metadataPrefix=oai_dc").text
    records = re.findall(r"<metadata>(.*?)</metadata>", page, re.DOTALL)
    assert len(records) > 1
    for record in map(ElementTree.fromstring, records):
        assert record.tag == f"{{{OAI_DC}}}dc"
        assert record.get(f"{{{XSI}}}schemaLocation")
        assert record.findtext(f"{{{DC}}}identifier")


def test_europeana_gets_the_sound_the_rights_and_the_institution(demo, serve, monkeypatch):
    monkeypatch.setattr(oai, "PAGE_RECORDS", 4)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    url, _ = serve(demo.public)
    harvested = Sickle(f"{url}/oai").ListRecords(metadataPrefix="edm")
    records = {x.header.identifier.rpartition(":")[2]: x.xml.find(".//{*}RDF") for x in harvested}
    assert len(records) == 14
    assert demo.restricted not in records
    assert records[demo.hostile].findtext("{*}ProvidedCHO/{*}title") == demo.markup

    def aggregation(item_id):
        parts = records[item_id].find("{*}Aggregation")
        return [(x.tag.partition("}")[2], x.text or x.get(f"{{{RDF}}}resource")) for x in parts]

    page, described = f"{url}/item/{demo.song}", records[demo.song].find("{*}ProvidedCHO")
    assert [each for each in aggregation(demo.song) if each[0] != "rights"] == [
        ("aggregatedCHO", described.get(f"{{{RDF}}}about")),
        ("dataProvider", "Test Archive"),
        ("isShownAt", page),
        ("isShownBy", f"{page}/sound"),
        ("provider", "Test Archive"),
    ]
    assert aggregation(demo.song)[-1][1].startswith("http://")
    assert (described[-1].text, described.findtext("{*}spatial")) == ("SOUND", "Paphos")
    assert "isShownBy" not in dict(aggregation(demo.described))


@pytest.mark.parametrize(
    ("typed", "address"),
    [
        ("CC BY-NC-SA 4.0", "creativecommons.org/licenses/by-nc-sa/4.0/"),
        ("cc by nd 4.0.", "creativecommons.org/licenses/by-nd/4.0/"),
        (
            "https://creativecommons.org/licenses/by/4.0/deed.el",
            "creativecommons.org/licenses/by/4.0/",
        ),
        ("CC0", "creativecommons.org/publicdomain/zero/1.0/"),
        ("Public domain", "creativecommons.org/publicdomain/mark/1.0/"),
        ("All rights reserved", "rightsstatements.org/vocab/InC/1.0/"),
        (
            "https://rightsstatements.org/page/InC-EDU/1.0/?language=en",
            "rightsstatements.org/vocab/InC-EDU/1.0/",
        ),
    ],
)
def test_rights_become_a_statement(typed, address):
    assert rights_statement(typed) == f"http://{address}"


@pytest.mark.parametrize("typed", ["", "not CC BY 4.0", "CC BY", "Public domain?", "© The family"])
def test_no_licence_is_guessed(typed):
    assert rights_statement(typed) == NOT_EVALUATED
