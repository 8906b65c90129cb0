"""A second person edits while a long job runs. The end must be as if they had taken turns."""

import threading
import time
from dataclasses import replace

import pytest

from archive import Archive, FonesError
from archive.ingest import intake, planning, runner, workers
from indexer.features.extractor import BlockExtractor
from indexer.features.pipeline import Pipeline
from indexer.store import database as database_module
from query.clusters import clustering


@pytest.fixture
def other(archive, monkeypatch):
    """It fails at once wherever it would have to wait."""
    monkeypatch.setattr(database_module, "WRITER_WAIT_S", 0)
    with Archive(archive.folder) as opened:
        yield opened


@pytest.fixture
def while_analysing(monkeypatch):
    """Has an edit made once, when a batch has been analysed and is not yet stored."""

    def arrange(edit):
        def run_here(pipeline, batches):
            for finished in workers.run_here(pipeline, batches):
                if finished and edits:
                    edits.pop()()
                yield finished

        edits = [edit]
        monkeypatch.setattr(runner, "run_here", run_here)
        return edits

    return arrange


def label(archive, tmp_path):
    (labels := tmp_path / "songs.txt").write_text("0\t6\tFirst\n6\t12\tSecond\n")
    archive.import_labels("items", "a.mid", labels)


EDITS = {
    "remove": lambda archive, _: archive.remove("a.mid"),
    "merge": lambda archive, _: archive.merge("b.mid", "a.mid", anyway=True),
    "split": label,
    "correct": lambda archive, _: archive.correct("a.mid", "tonic_hz", 123.0),
}


def newer(pipeline):
    return Pipeline(
        [
            each if isinstance(each, BlockExtractor) else replace(each, version="next")
            for each in pipeline.extractors
        ]
    )


def dump(archive):
    tables = "items", "corrections", "item_values", "item_features", "recording_features"
    return {x: sorted(archive.database.tuples(f"SELECT * FROM {x}"), key=repr) for x in tables}


@pytest.mark.parametrize("edit", EDITS)
@pytest.mark.parametrize("job", ["upgrade", "retagged", "accepted"])
def test_an_edit_of_a_recording_that_is_with_a_worker(
    archive, other, write_tune, while_analysing, tmp_path, job, edit
):
    tunes = write_tune("tapes/a.mid", 1), write_tune("tapes/b.mid", 2)
    with Archive(tmp_path / "in turn", create=True) as in_turn:
        for each in (archive, in_turn):
            each.ingest(*tunes)
        if job == "retagged":
            tunes[0].write_bytes(tunes[0].read_bytes() + b"\0")
        elif job == "accepted":
            write_tune("tapes/a.mid", 3)
            archive.ingest(*tunes)
        EDITS[edit](in_turn, tmp_path)
    pipeline = newer(archive.pipeline) if job == "upgrade" else archive.pipeline
    with Archive(in_turn.folder, pipeline=pipeline) as in_turn:
        in_turn.ingest(*tunes[edit == "remove" :], accept_changes=True)
        expected = dump(in_turn)

    waiting = while_analysing(lambda: EDITS[edit](other, tmp_path))
    with Archive(archive.folder, pipeline=pipeline) as working:
        assert not working.ingest(*tunes, accept_changes=True).having("failed")
        assert not waiting
        assert dump(working) == expected
        assert working.ingest().reanalysed == 0


def test_a_new_item_that_is_removed_does_not_return_with_its_twin(
    archive, other, write_tune, monkeypatch
):
    monkeypatch.setattr(planning, "_BATCH_S", 0)
    folder = write_tune("tapes/a.mid", 1).parent
    write_tune("tapes/b.mid", 2)
    write_tune("tapes/c.mid", 1)

    def remove(progress):
        if progress.stage == "Analysing" and other.item_ids() and not other.history():
            other.remove("a.mid")

    report = archive.ingest(folder, on_progress=remove)
    assert [each.outcome for each in report.files] == ["added", "added", "passed_over"]
    assert [archive.item(each).title for each in archive.item_ids()] == ["b"]


def test_an_edit_waits_neither_for_hashing_nor_for_the_index_and_a_second_job_is_refused(
    archive, other, write_tune, monkeypatch
):
    archive.ingest(write_tune("a.mid", 1))

    def after_an_edit(step, title):
        def run(*arguments, **options):
            other.edit("a.mid", {"title": title})
            for job in (other.ingest, other.relink, other.cluster, other.find_families):
                with pytest.raises(FonesError, match="another command is writing"):
                    job()
            return step(*arguments, **options)

        return run

    monkeypatch.setattr(intake, "with_hash", after_an_edit(intake.with_hash, "Hashing"))
    monkeypatch.setattr(archive.indexes, "_build", after_an_edit(archive.indexes._build, "Index"))
    archive.ingest(write_tune("b.mid", 2))
    assert [each.new for each in archive.changes("a.mid")] == [["Hashing"], ["Index"]]


def test_a_waiting_edit_goes_before_the_next_batch(archive, write_tune):
    archive.ingest(write_tune("a.mid", 1))

    def edit():
        with Archive(archive.folder) as other:
            other.edit("a.mid", {"title": "Between"})

    editor, database = threading.Thread(target=edit), archive.database
    queue = database_module.Lock(archive.folder, "queue")
    with database.long_job():
        with database.transaction():
            editor.start()
            with pytest.raises(FonesError):  # noqa: PT012  Until the edit stands in the queue.
                while editor.is_alive():
                    with queue.held(0):
                        pass
                    time.sleep(0.01)
        with database.transaction():
            assert archive.item("a.mid").title == "Between"
    editor.join()


def test_a_clustering_leaves_out_what_went_meanwhile(
    archive, other, write_tune, tmp_path, monkeypatch
):
    archive.ingest(*(write_tune(f"{name}.mid", seed) for seed, name in enumerate("abcdefgh")))
    kept, cluster = sorted(archive.item(name).id for name in "cdefgh"), clustering.cluster

    def slowly(*arguments, **options):
        label(other, tmp_path)
        other.remove("b.mid")
        return cluster(*arguments, **options)

    monkeypatch.setattr(clustering, "cluster", slowly)
    archive.cluster(k=2)
    assert sorted(archive.cluster_map().ids) == kept
