"""Passes run on a Dask cluster, whose workers have this version and see the clips at the same paths."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from time import sleep

import mogstudio
from mogstudio.common import Progress
from mogstudio.errors import InputError
from mogstudio.evaluation.scores import Score, ScoredClip, score_sources, scoring_stream
from mogstudio.methods.plugins import load_plugin, loaded_plugins
from mogstudio.replay.sources import MaskSource

CONNECT_SECONDS = 5
_POLL_SECONDS = 0.05


class Cluster:
    def __init__(self, address: str) -> None:
        try:
            import distributed
        except ImportError as error:
            raise InputError("A scheduler needs Dask: pip install '.[cluster]'.") from error

        class Client(distributed.Client):
            def __del__(self) -> None:
                """Dask's own waits and prints a traceback if the client never connected."""

        try:
            self._client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise InputError(f"Can't reach a Dask scheduler at {address}: {error}.") from error

    def score(
        self, subject: ScoredClip, groups: Sequence[list[MaskSource]], progress: Progress
    ) -> Iterator[tuple[list[MaskSource], list[Score]]]:
        """Each group with its scores, in the order that they finish."""
        setting = (mogstudio.__version__, loaded_plugins())
        jobs = {
            self._client.submit(_work, subject, tuple(group), *setting, pure=False): group for group in groups
        }
        while jobs:
            progress(len(groups) - len(jobs), len(groups))
            sleep(_POLL_SECONDS)
            for job in [job for job in jobs if job.done()]:
                yield jobs.pop(job), job.result()

    def close(self) -> None:
        self._client.close()


def _work(
    subject: ScoredClip, sources: Sequence[MaskSource], version: str, plugins: dict[str, str]
) -> list[Score]:
    if version != mogstudio.__version__:
        raise InputError(f"A worker has mogstudio {mogstudio.__version__}, and this is {version}.")
    for path, digest in plugins.items():
        load_plugin(path)
        if loaded_plugins()[str(Path(path).resolve())] != digest:
            raise InputError(f"A worker has another version of the plugin {path}. Restart the workers.")
    return score_sources(scoring_stream(subject.scoped), sources)
