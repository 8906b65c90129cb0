import numpy as np

from archive import Archive
from indexer.sources.audio import read_samples
from tests.recordings import OTHER_TUNE, SILENCE, TUNE, sung, write_streams


def test_music_in_the_second_stream_is_published_and_told_apart(archive, tmp_path):
    films = [write_streams(tmp_path / f"{x[0]}.mkv", SILENCE, sung(x)) for x in (TUNE, OTHER_TUNE)]
    assert archive.ingest(*films).copies == 0
    archive.edit(films[0].name, {"access": "public"})
    archive.publish(tmp_path / "public")
    with Archive(tmp_path / "public") as public:
        published = read_samples(public.item(archive.item(films[0].name).id).source)
    assert np.corrcoef(published[:90000], read_samples(films[0])[:90000])[0, 1] > 0.95


def test_videos_alike_in_the_stream_heard_share_restrictions_and_are_no_copies(archive, tmp_path):
    heard = sung([*TUNE, *OTHER_TUNE, *TUNE[::-1]])
    for name, other in (("a.mkv", TUNE), ("b.mkv", OTHER_TUNE)):
        report = archive.ingest(write_streams(tmp_path / name, heard, sung(other)))
    assert (report.copies, archive.copies()) == (0, [])
    archive.edit("a.mkv", {"access": "public"})
    archive.edit("b.mkv", {"access": "restricted"})
    assert archive.item("a.mkv").published_as == "restricted"
