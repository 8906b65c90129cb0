"""An item's page says what holds it back, and lets the archivist decide."""

import re

import pytest

from archive import Archive


@pytest.fixture
def songs(own_copy, demo, tmp_path):
    """Two overlapping songs of a public recording, the second restricted."""
    (labels := tmp_path / "songs.txt").write_text("0\t12\tFirst\n10\t20\tSecond\n")
    with Archive(own_copy) as archive:
        archive.import_labels("items", demo.song, labels)
        first, second = (song.id for song in archive.split(demo.song).songs)
        archive.edit(second, {"access": "restricted"})
        yield archive, first, second


def form_of(page):
    return dict(re.findall(r'name="(csrftoken|shown)" value="([^"]*)"', page))


def test_a_restriction_is_lifted_only_with_a_confirmation(visit, own_copy, songs):
    archive, first, second = songs
    archivist = visit(own_copy)
    page = archivist.get(f"/item/{first}").text
    assert "0:10–0:12 was restricted under another item." in page
    assert f'href="/item/{second}"' in page
    posted = form_of(page) | {"access": "public"}
    archivist.post(f"/item/{first}/access", data=posted)
    assert archive.item(first).published_as == "restricted"
    assert archivist.post(f"/item/{first}/access", data=posted | {"lift": "on"}).status_code == 303
    assert archive.item(first).published_as == "public"

    page = archivist.get(f"/item/{second}").text
    assert "Its sound is public in other items" in page
    archivist.post(f"/item/{second}/access", data=form_of(page) | {"access": "restricted"})
    assert archive.item(first).published_as == "restricted"


def test_a_confirmation_does_not_cover_a_later_restriction(visit, own_copy, songs):
    archive, first, _ = songs
    archivist = visit(own_copy)
    posted = form_of(archivist.get(f"/item/{first}").text) | {"access": "public", "lift": "on"}
    archive.edit(first, {"access": "restricted"})
    assert archivist.post(f"/item/{first}/access", data=posted).status_code == 409
    assert archive.item(first).access == "restricted"


def test_the_form_sets_an_embargo(visit, own_copy, demo):
    archivist = visit(own_copy)
    posted = form_of(archivist.get(f"/item/{demo.song}/edit").text)
    archivist.post(f"/item/{demo.song}/edit", data=posted | {"now:embargo": "2999-01-31"})
    assert "under an embargo until 2999-01-31" in archivist.get(f"/item/{demo.song}").text
