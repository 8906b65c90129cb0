"""The speed and the channel, on an item's page and in its form."""

import asyncio
import re
from threading import Event

import numpy as np
import pytest

from archive import changing
from archive.demo.files import write_wav
from archive.demo.tunes import compose, perform
from archive.ingest import workers
from archive.listening.synthesis import render
from benchmarks.sound_files import write_streams
from indexer.sources.audio import read_samples
from indexer.sources.playback import MIX, Channels

SOUNDS = [render(perform(compose(x, tonic_hz=160 + 50 * x)).between(0, 8)) for x in (1, 2)]


def hidden(page):
    return dict(re.findall(r'name="(csrftoken|was:access|\w+_was)" value="([^"]*)"', page))


@pytest.mark.parametrize(
    ("name", "value", "channels"),
    [("a.wav", ":2", Channels(None, 2)), ("a.mkv", "2:", Channels(2))],
)
def test_the_form_sets_the_speed_and_the_channel(archive, visit, tmp_path, name, value, channels):
    path = tmp_path / name
    archive.ingest(
        write_streams(path, SOUNDS) if "mkv" in name else write_wav(path, np.transpose(SOUNDS))
    )
    archivist, page = visit(archive.folder), f"/item/{archive.item(path).id}"
    assert f'name="channels" value="{value}"' in archivist.get(page).text
    form = hidden(archivist.get(f"{page}/edit").text) | {"channels": value, "now:access": "public"}
    refused = archivist.post(f"{page}/edit", data=form | {"speed": "fast"})
    assert (refused.status_code, 'value="fast"' in refused.text) == (422, True)
    assert archive.item(path).channels == MIX

    assert archivist.post(f"{page}/edit", data=form | {"speed": "0,5"}).status_code == 303
    item = archive.item(path)
    assert (item.speed, item.channels, item.published_as) == (0.5, channels, "public")
    shown = archivist.get(page).text
    assert "× 0.5" in shown
    assert 'data-duration="16.0"' in shown
    (heard := tmp_path / "heard.mp3").write_bytes(archivist.get(f"{page}/sound").content)
    assert np.corrcoef(read_samples(heard)[:200_000:2], SOUNDS[1][:100_000])[0, 1] > 0.9


def test_a_notice_makes_an_item_of_each_channel(archive, visit, tmp_path):
    archive.ingest(path := write_wav(tmp_path / "a.wav", np.transpose(SOUNDS)))
    archivist, page = visit(archive.folder), f"/item/{archive.item(path).id}"
    form = hidden(archivist.get(page).text) | {"split": "channels"}
    assert visit(archive.folder, signed_in=False).post(f"{page}/playback", data=form).is_error
    assert archivist.post(f"{page}/playback", data=form).status_code == 303
    shown = archivist.get(page).text
    assert "Right channel" in shown
    assert "hold different sound" not in shown


def test_the_site_takes_edits_while_a_tape_is_heard_again(archive, visit, tmp_path, monkeypatch):
    archive.ingest(path := write_wav(tmp_path / "a.wav", SOUNDS[0]))
    archivist, page = visit(archive.folder), f"/item/{archive.item(path).id}"
    form = hidden(archivist.get(f"{page}/edit").text)
    attempt, is_reading, is_edited = workers._attempt, Event(), Event()

    def wait_for_the_edit(pipeline, job):
        if job.path:
            is_reading.set()
            assert is_edited.wait(20)
        return attempt(pipeline, job)

    async def restrict():
        await asyncio.to_thread(is_reading.wait, 20)
        reply = await archivist.client.post(f"{page}/access", data=form | {"access": "restricted"})
        is_edited.set()
        return reply

    async def both():
        correcting = archivist.client.post(f"{page}/playback", data=form | {"speed": "2"})
        return await asyncio.gather(correcting, restrict())

    monkeypatch.setattr(changing, "_BRIEF_WORK_S", 0)
    monkeypatch.setattr(workers, "_attempt", wait_for_the_edit)
    assert [each.status_code for each in archivist.run(both())] == [303, 303]
    assert len(archive.history()) == 2
    assert archive.feature(path, "pitch").voiced_s == pytest.approx(4, abs=1)
