"""Kills ingests and imports at random moments, and prints how many end as if undisturbed.

Each runs in a fork of this process, so that a kill falls in the work and not in Python's start.
"""

import multiprocessing
import random
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from archive import Archive, analyse
from archive.demo.files import write_midi, write_wav
from archive.demo.tunes import compose, perform
from archive.ingest import planning, runner
from archive.listening.synthesis import render
from benchmarks.timing import Stopwatch

_COMPARED = (
    "SELECT * FROM item_overview",
    "SELECT * FROM field_values",
    "SELECT recording_id, sha256, sound FROM hashes",
    "SELECT recording_id, path, status, sha256 FROM locations",
    "SELECT * FROM recording_features",
    "SELECT * FROM item_features",
    "SELECT * FROM analysed",
    "SELECT * FROM same_sound",
    "SELECT subject_id, kind, name, old, new FROM changes",
    "SELECT item_id, titles, rest FROM search_items JOIN search_words AS w ON w.rowid = number",
    "PRAGMA integrity_check",
)
_LONGEST_S = 300

Work = Callable[[Archive], object]


def count_recoveries(folder: Path, kills: int) -> int:
    tapes, table = _collection(folder)
    # As in a large ingest: many commits, with the index updated between them.
    planning._BATCH_S, runner._INDEX_INTERVAL_S = 0.005, 0.02

    def ingest(archive: Archive) -> object:
        return archive.ingest(tapes, metadata=table)

    def import_(archive: Archive) -> object:
        return archive.import_metadata(table, keep_unmatched=True)

    ingested = _Trials(folder / "ingest", None, ingest, tapes / "0.mid")
    imported = _Trials(folder / "import", ingested.undisturbed, import_, tapes / "0.mid")
    return sum((ingested, imported)[number % 2].recovers() for number in range(kills))


def _collection(folder: Path) -> tuple[Path, Path]:
    (tapes := folder / "kills").mkdir()
    for seed in range(8):
        write_midi(tapes / f"{seed}.mid", compose(seed))
    write_wav(tapes / "sung.wav", render(perform(compose(9)).between(0, 3)))
    shutil.copy(tapes / "3.mid", tapes / "twin.mid")
    (tapes / "empty.wav").touch()
    for name in ("0.mid", "sung.wav"):
        analyse(tapes / name)  # Loads the kernels and networks once, for every fork.
    rows = (f"{number}.mid,Τραγούδι {number},violin; lute,public\n" for number in range(600))
    (table := folder / "kills.csv").write_text(f"file,title,instrument,access\n{''.join(rows)}")
    return tapes, table


class _Trials:
    def __init__(self, folder: Path, start: Path | None, work: Work, tune: Path) -> None:
        self._start, self._work, self._tune = start, work, tune
        self._killed, self.undisturbed = folder / "killed", folder / "undisturbed"
        self._chance = random.Random(1)
        self._reset(self.undisturbed)
        with Stopwatch() as spent:
            assert _fork(self.undisturbed, work, _LONGEST_S) == 0
        self._work_s = spent.wall_s

    def recovers(self) -> bool:
        status = 0
        while status == 0:  # A run that ended before its kill is no trial.
            self._reset(self._killed)
            status = _fork(self._killed, self._work, self._chance.uniform(0, self._work_s))
        return status < 0 and _fork(self._killed, self._finish, _LONGEST_S) == 0

    def _finish(self, archive: Archive) -> None:
        archive.search("tragoudi")
        archive.query(self._tune)
        self._work(archive)
        assert archive.query(self._tune).matches[0].source == self._tune
        with Archive(self.undisturbed) as undisturbed:
            for select in _COMPARED:
                rows = [
                    sorted(each.database.tuples(select), key=repr)
                    for each in (archive, undisturbed)
                ]
                assert rows[0] == rows[1], select

    def _reset(self, folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        if self._start:
            shutil.copytree(self._start, folder)


def _fork(folder: Path, work: Work, kill_after_s: float) -> int:
    def open_and_work() -> None:
        with Archive(folder, create=True) as archive:
            work(archive)

    process = multiprocessing.get_context("fork").Process(target=open_and_work)
    process.start()
    process.join(kill_after_s)
    process.kill()
    process.join()
    return process.exitcode or 0


if __name__ == "__main__":
    import archive.ingest.stages  # noqa: F401  Imported here, and not in each fork.
    import query.melody.search  # noqa: F401

    print(count_recoveries(Path(sys.argv[1]), int(sys.argv[2])))
