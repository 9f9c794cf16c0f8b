"""Results go to stdout, and progress and messages to stderr."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from mogstudio.cli.interrupts import stop_if_requested
from mogstudio.common import Progress


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def tell(messages: Iterable[str]) -> None:
    for message in messages:
        print(message, file=sys.stderr)


@contextmanager
def progress_bar(doing: str) -> Iterator[Progress]:
    """Shown only on a terminal, so that logs stay clean."""
    if not sys.stderr.isatty():
        yield lambda done, total: stop_if_requested()
        return
    from rich.console import Console
    from rich.progress import Progress as Bar

    with Bar(
        console=Console(stderr=True), transient=True, redirect_stdout=False, refresh_per_second=5
    ) as bar:
        task = bar.add_task(doing, total=None)

        def progress(done: int, total: int) -> None:
            stop_if_requested()
            bar.update(task, completed=done, total=total)

        yield progress
