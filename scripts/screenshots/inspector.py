"""Takes the pictures of docs/inspector.md."""

from pathlib import Path

from benchmarks.watch import studio
from mogstudio.inspection.inspector_state import InspectorState

_FRAME = 121
"""A walker hides the flickering screen."""
_PRACTICE = "100 104 98 180 182 101"


def take(folder: Path) -> None:
    with studio() as driver:
        inspector = driver.window.inspector
        driver.open("demo:")
        driver.session.seek(_FRAME)
        for tab in ("overview", "now", "time", "model", "code", "arithmetic"):
            if tab == "arithmetic":
                inspector.show_pane(0)
            inspector.show_state(InspectorState(tab, practice=_PRACTICE * (tab == "arithmetic")))
            driver.settle()
            if tab == "now":
                inspector.page.batch_em.click()
            elif tab == "model":
                driver.wait(lambda: inspector.page.up_to_date)
            driver.settle()
            inspector.grab().save(str(folder / f"inspector-{tab}.png"))
