"""Takes the pictures of docs/inspector.md."""

from pathlib import Path

from benchmarks.watch import studio
from mogstudio.gui.inspector.panel import Inspector

_FRAME = 121
"""A walker hides the flickering screen."""


def take(folder: Path) -> None:
    with studio() as driver:
        inspector = driver.window.findChild(Inspector)
        driver.open("demo:")
        driver.session.seek(_FRAME)
        for tab in ("overview", "now", "time", "model"):
            inspector.show_tab(tab)
            if tab == "now":
                inspector.page.batch_em.click()
            elif tab == "model":
                driver.wait(lambda: inspector.page.up_to_date)
            driver.settle()
            inspector.grab().save(str(folder / f"inspector-{tab}.png"))
