"""Takes the pictures of docs/teaching.md."""

from pathlib import Path

from benchmarks.watch import studio
from tests.gui.driver import pause


def take(folder: Path) -> None:
    """The presentation fills the screen, so use one of 1366×768."""
    with studio() as driver:
        window = driver.window
        course = window.lesson.course
        for name, position in (("lesson", 7), ("presentation", 3)):
            driver.session.show(presenting=name == "presentation")
            course.start_first_course() if name == "lesson" else course.start_for("demo:light-switch")
            driver.settle()
            course.go_to(position)
            driver.settle()
            pause(300)
            window.grab().save(str(folder / f"teaching-{name}.png"))
