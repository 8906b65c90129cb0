"""What an item's page makes of unusual files."""

import re

import pytest

from indexer.sources.audio import read_samples
from tests.recordings import TUNE, bext, chunk, sung, write_chunks

SOUND = sung(TUNE).tobytes()


@pytest.mark.parametrize(
    ("size", "kind"), [(None, "audio/wav"), (16000, "audio/mpeg"), (2**32 - 1, "audio/mpeg")]
)
def test_a_wav_is_sent_as_it_is_only_if_its_header_is_true(archive, tmp_path, visit, size, kind):
    archive.ingest(write_chunks(tmp_path / "a.wav", chunk(b"data", SOUND, size=size)))
    reply = visit(archive.folder).get(f"/item/{archive.item('a.wav').id}/sound")
    (tmp_path / "sent").write_bytes(reply.content)
    assert reply.headers["content-type"] == kind
    assert len(read_samples(tmp_path / "sent")) / 16000 == pytest.approx(6, abs=0.05)


def test_tags_are_shown_as_text_and_accepted(archive, tmp_path, visit):
    described = bext(b"<b>Harvest</b>\r\nsong", b"Nagra")
    archive.ingest(write_chunks(tmp_path / "a.wav", described, chunk(b"data", SOUND)))
    visitor, page = visit(archive.folder), f"/item/{archive.item('a.wav').id}"
    shown = visitor.get(page).text
    assert all(each in shown for each in ("&lt;b&gt;Harvest", "Nagra", "Accept as “Notes”"))
    token = re.search(r'name="csrftoken" value="(.*?)"', shown)[1]
    form = {"field": "notes", "value": "<b>Harvest</b>\r\nsong", "decision": "accept"}
    assert visitor.post(f"{page}/suggestion", data=form | {"csrftoken": token}).status_code == 303
    assert archive.item("a.wav").metadata["notes"] == ("<b>Harvest</b>\nsong",)
    assert "Accept as" not in visitor.get(page).text
