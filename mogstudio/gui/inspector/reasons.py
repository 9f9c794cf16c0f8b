"""The model's reason for a label, without tracing a rule's lines on the GUI thread."""

from collections.abc import Callable

from mogstudio.gui.common.tasks import Tasks
from mogstudio.gui.inspector.inspected_pixel import InspectedPixel
from mogstudio.gui.inspector.latest import Latest
from mogstudio.methods.rule import Rule


class Reasons:
    """For one pixel at a time. `changed` is called when a reason that had to wait has come."""

    def __init__(self, tasks: Tasks, changed: Callable[[], object]) -> None:
        self._latest = Latest[str](tasks, changed)

    def why(self, subject: InspectedPixel, row: int, playing: bool = False) -> str:
        method, trace = subject.recipe.method, subject.trace
        # A rule that has no gate is explained by the line that decided.
        if not issubclass(method, Rule) or method.has_gate():
            return trace.why(row)
        if not playing:
            self._latest.ask((subject, row), lambda: trace.why(row))
        found = self._latest.value if self._latest.key == (subject, row) else ""
        return found or f"{'Foreground' if trace.foreground[row] else 'Background'}: the rule says so."
