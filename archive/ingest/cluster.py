"""Runs the pipeline on a Dask cluster whose workers see the files at the same paths."""

import time
from collections import deque
from collections.abc import Generator, Iterable
from contextlib import suppress
from typing import Any

from archive import __version__
from archive.ingest.workers import CRASHED, HUNG, Batch, Result, T, attempt_all, give_up, limit_s
from indexer.errors import FonesError
from indexer.features.jobs import Job
from indexer.features.pipeline import Pipeline

_CONNECT_S = 10
_WITHOUT_WORKERS_S = 120  # Long enough for lost workers to start again.
_POLL_S = 1.0


def run_on_cluster(
    pipeline: Pipeline, batches: Iterable[Batch[T]], address: str
) -> Generator[list[tuple[T, Result]], None, None]:
    """Each batch's results as it finishes. Dask gives the batch of a lost worker to another."""
    try:
        from distributed import Client
    except ImportError:
        raise FonesError("--scheduler needs Dask: pip install 'fones[cluster]'") from None
    try:
        client = Client(address, timeout=_CONNECT_S)
    except (OSError, ValueError) as error:
        raise FonesError(f"{address}: no Dask scheduler answers at this address") from error
    with client:
        yield from _Dispatch(client, pipeline, address).run(batches)


class _Dispatch:
    def __init__(self, client: Any, pipeline: Pipeline, address: str) -> None:
        self._client, self._pipeline, self._address = client, pipeline, address
        self._running: dict[Any, Batch[Any]] = {}
        self._started: dict[Any, float] = {}
        self._suspects: deque[Batch[Any]] = deque()
        self._had_workers = time.monotonic()

    def run(self, batches: Iterable[Batch[T]]) -> Generator[list[tuple[T, Result]], None, None]:
        from distributed import wait

        upcoming, suspects = filter(None, batches), self._suspects
        while True:
            room = max(self._threads(), 1) - len(self._running)
            for _ in range(room):
                if batch := suspects.popleft() if suspects else next(upcoming, None):
                    jobs = [job for _, job in batch]
                    task = self._client.submit(_work, __version__, self._pipeline, jobs, pure=False)
                    self._running[task] = batch
            if not self._running:
                return
            with suppress(TimeoutError):
                wait(list(self._running), timeout=_POLL_S, return_when="FIRST_COMPLETED")
            yield [each for task in list(self._running) for each in self._collect(task)]

    def _threads(self) -> int:
        try:
            threads = sum(self._client.nthreads().values())
        except (OSError, RuntimeError, AttributeError) as error:  # The last: a closed client.
            raise self._lost("the scheduler no longer answers") from error
        if threads:
            self._had_workers = time.monotonic()
        elif time.monotonic() - self._had_workers > _WITHOUT_WORKERS_S:
            raise self._lost("the cluster has no workers")
        return threads

    def _collect(self, task: Any) -> list[tuple[Any, Result]]:
        from distributed import KilledWorker

        batch = self._running[task]
        if not (task.done() or self._is_hung(task)):
            return []
        del self._running[task]
        self._started.pop(task, None)
        if not task.done():
            task.cancel()
            return give_up(batch, self._suspects, HUNG)
        try:
            return list(zip((key for key, _ in batch), task.result(), strict=True))
        except KilledWorker:
            return give_up(batch, self._suspects, CRASHED)
        except Exception as error:  # A file's own faults come back as results, so this is none.
            raise self._lost(f"the cluster failed ({error})") from error

    def _is_hung(self, task: Any) -> bool:
        """Time counts only while a worker is at the task: others may be using the cluster."""
        now = time.monotonic()
        if now - self._started.setdefault(task, now) <= limit_s(self._running[task]):
            return False
        self._started[task] = now
        return bool(self._client.call_stack([task]))

    def _lost(self, cause: str) -> FonesError:
        return FonesError(f"{self._address}: {cause}; run the ingest again to finish it")


def _work(version: str, pipeline: Pipeline, jobs: list[Job]) -> list[Result]:
    import archive
    from indexer.features.registry import EXTRACTORS

    theirs = {each.name: each.version for each in EXTRACTORS}
    differs = any(
        theirs.get(each.name, each.version) != each.version for each in pipeline.extractors
    )
    if differs or archive.__version__ != version:
        raise FonesError(f"a worker has Fones {archive.__version__}, and needs {version}")
    return attempt_all(pipeline, jobs)
