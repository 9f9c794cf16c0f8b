"""Takes the pictures of the inspector."""

from pathlib import Path

from benchmarks.watch import studio
from mogstudio.gui.view import CODE, LINES, View
from tests.gui.driver import pause

_FRAME = 121
"""A walker hides the flickering screen."""
_VIEWS = {
    "overview": View(),
    "now": View(plot="now"),
    "time": View(plot="time"),
    "model": View(plot="model"),
    "code": View(workspace=CODE, code=LINES),
    "arithmetic": View(workspace=CODE, practice="100 104 98 180 182 101"),
}


def take(folder: Path) -> None:
    with studio() as driver:
        window, session = driver.window, driver.session
        driver.open("demo:")
        session.notify("lesson")
        session.seek(_FRAME)
        for name, view in _VIEWS.items():
            session.select_pane(0 if view.practice else 2)
            window.cell.batch_em = name == "now"
            session.show(view)
            driver.settle()
            pause(300)
            driver.settle()
            (window.cell if view.plot else window).grab().save(str(folder / f"inspector-{name}.png"))
