"""Passes run on a Dask cluster, whose workers have this version and see the clips at the same paths.

Dask gives a lost worker's passes to the others, and a pass gives the same counts wherever it runs.
"""

import logging
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from time import monotonic, sleep

import mogstudio
from mogstudio.common import Progress
from mogstudio.errors import InputError
from mogstudio.evaluation.scores import Score, ScoredClip, score_sources, scoring_stream
from mogstudio.replay.sources import MaskSource

CONNECT_SECONDS = 5
_POLL_SECONDS = 0.05
_COUNT_SECONDS = 1.0
_log = logging.getLogger(__name__)


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError as error:
            raise InputError("A scheduler needs Dask: pip install '.[cluster]'.") from error

        class Client(distributed.Client):
            def __del__(self) -> None:
                """Dask's own waits and prints a traceback if the client never connected."""

        self._address = address
        self._threads, self._counted = -1, -_COUNT_SECONDS
        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"Can't reach a Dask scheduler at {address}: {error}.") from error

    def close(self) -> None:
        self._client.close()

    def threads(self) -> int:
        """Of all workers. Each time that there come to be none, the log says so."""
        if monotonic() - self._counted >= _COUNT_SECONDS:
            with self._explaining():
                before, self._threads = self._threads, sum(self._client.nthreads().values())
            self._counted = monotonic()
            if before and not self._threads:
                _log.warning(
                    "Waiting for a worker: the scheduler has none. Start one with: dask worker %s",
                    self._address,
                )
        return self._threads

    def wait_for_threads(self, progress: Progress) -> int:
        while not (threads := self.threads()):
            progress(0, 1)
            sleep(_POLL_SECONDS)
        return threads

    def score(
        self, clip: ScoredClip, groups: Sequence[list[MaskSource]], progress: Progress
    ) -> Iterator[tuple[list[MaskSource], list[Score]]]:
        """Each group with its scores, in the order that they finish."""
        with self._explaining():
            jobs = {
                self._client.submit(_work, clip, tuple(group), mogstudio.__version__, pure=False): group
                for group in groups
            }
            while jobs:
                progress(len(groups) - len(jobs), len(groups))
                sleep(_POLL_SECONDS)
                for job in [job for job in jobs if job.done()]:
                    yield jobs.pop(job), job.result()

    @contextmanager
    def _explaining(self) -> Iterator[None]:
        from distributed import KilledWorker

        again = "The finished scores are kept: run the same command again."
        try:
            yield
        except KilledWorker as error:
            raise InputError(f"Several workers died on one pass, perhaps out of memory. {again}") from error
        except (OSError, CancelledError) as error:
            raise InputError(f"Lost the Dask scheduler at {self._address}. {again}") from error


def _work(clip: ScoredClip, sources: Sequence[MaskSource], version: str) -> list[Score]:
    if version != mogstudio.__version__:
        raise InputError(f"A worker has mogstudio {mogstudio.__version__}, and this is {version}.")
    with clip.opened() as scoped:
        return score_sources(scoring_stream(scoped), sources)
