"""Results go to stdout, and progress and messages to stderr."""

import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from mogstudio.common import Progress, no_progress


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2, allow_nan=False))


def tell(messages: Iterable[str]) -> None:
    for message in messages:
        print(message, file=sys.stderr)


@contextmanager
def progress_bar(doing: str) -> Iterator[Progress]:
    """Shown only on a terminal, so that logs stay clean."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    from rich.console import Console
    from rich.progress import Progress as Bar

    with Bar(
        console=Console(stderr=True), transient=True, redirect_stdout=False, refresh_per_second=5
    ) as bar:
        task = bar.add_task(doing, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
