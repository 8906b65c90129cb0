import re

import pytest

from archive import Archive

RIZOKARPASO = "g101803339"


@pytest.fixture
def folder(demo, own_copy):
    with Archive(own_copy) as archive:
        archive.edit(demo.song, {"place": "Ριζοκάρπασο", "performer": "Zehra Quxley (ses)"})
        archive.edit(demo.variant, {"place": "Άγιος Θεόδωρος", "title": "Zehra Quxley'in sesi"})
        archive.correct(demo.song, "motifs", [{"start_s": 0, "end_s": 4, "label": "Zehra Quxley"}])
    return own_copy


def submit(visitor, path, **fields):
    """The form as the page has it, with these fields changed."""
    hidden = re.findall(r'name="(csrftoken|was:\w+)" value="([^"]*)"', visitor.get(path).text)
    return lambda: visitor.post(path, data=dict(hidden) | fields)


def test_a_place_is_named_in_the_readers_language(demo, folder, visit):
    visitor = visit(folder)
    for language, name, beside in [
        ("tr", "Dipkarpaz", "Ριζοκάρπασο"),
        ("el", "Ριζοκάρπασο", "Dipkarpaz"),
    ]:
        for path in (f"/item/{demo.song}", "/", "/map", "/places"):
            page = visitor.get(f"{path}?lang={language}").text
            assert re.search(rf"{name}(</a>)? <small>{beside}</small>", page), path


def test_the_map_of_a_family_and_its_figure(demo, folder, visit):
    visitor = visit(folder)
    (link,) = re.findall(r'href="(/map\?family=\w+)"', visitor.get(f"/families/{demo.song}").text)
    census = visitor.get(link.replace("/map", "/map.json")).json()
    assert RIZOKARPASO in [each["id"] for each in census["places"]]
    assert f"/item/{demo.song}/sound" in visitor.get(f"{link}&at={RIZOKARPASO}").text
    assert visitor.get(link.replace("/map", "/map.pdf")).content.startswith(b"%PDF")
    assert visitor.get("/map?date=soon").status_code == 422
    assert visitor.get("/places/Dipkarpaz").status_code == 404


def test_a_question_is_answered_on_the_page(demo, folder, visit):
    visitor = visit(folder)
    assert "Which “Άγιος Θεόδωρος”" in visitor.get(f"/item/{demo.variant}").text
    answer = {"name": "Άγιος Θεόδωρος", "to": "g101803295", "item": demo.variant}
    assert submit(visitor, "/places", action="link", **answer)().status_code == 303
    assert "Çayırova" in visitor.get(f"/item/{demo.variant}").text


def test_two_forms_do_not_overwrite_each_other(folder, visit):
    visitor, path = visit(folder), f"/places/{RIZOKARPASO}"
    first, second = (submit(visitor, path, action="edit", english=x) for x in ("One", "Two"))
    other = submit(visitor, path, action="edit", english="Rizokarpaso", turkish="Karpaz")
    assert (first().status_code, other().status_code) == (303, 303)
    refused = second()
    assert (refused.status_code, 'name="english" value="Two"' in refused.text) == (409, True)
    saved = visitor.get(f"{path}.json").json()
    assert (saved["english"], saved["turkish"]) == ("One", "Karpaz")


def test_a_public_name_that_is_typed_counts_and_heads_the_figure(demo, folder, visit):
    visitor = visit(folder)
    (person,) = visitor.get(f"/item/{demo.song}.json").json()["people"]
    path = f"/people/{person['id']}"
    submit(visitor, path, action="edit", shown="typed", public_name="A singer")()
    assert visitor.get(f"{path}.json").json()["public_name"] == "A singer"
    figure = visitor.get(f"/map.svg?person={person['id']}").text
    assert ("A singer" in figure, "Quxley" in figure) == (True, False)
    submit(visitor, path, action="edit", shown="typed", public_name="A singer")()
    assert visitor.get(f"{path}.json").json()["public_name"] is None


def test_a_hidden_name_is_on_no_published_page(demo, folder, visit, tmp_path):
    visitor = visit(folder)
    (person,) = visitor.get(f"/item/{demo.song}.json").json()["people"]
    path = f"/people/{person['id']}"
    assert submit(visitor, path, action="edit", shown="none")().status_code == 303
    assert (
        "Quxley"
        not in re.search('class="citation">(.*)', visitor.get(f"/item/{demo.song}").text)[1]
    )
    with Archive(folder) as archive:
        archive.publish(tmp_path / "public")
    for file in (tmp_path / "public").rglob("*"):
        assert file.is_dir() or b"quxley" not in file.read_bytes().lower(), file
    public = visit(tmp_path / "public")
    assert public.get(path).status_code == 404
    assert public.post("/places", data={"action": "add", "english": "X"}).status_code == 403
