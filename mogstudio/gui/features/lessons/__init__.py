"""Lessons: following one step by step, and writing one's own."""

from functools import partial
from typing import TYPE_CHECKING

from PyQt6.QtGui import QKeySequence
from PyQt6.QtWidgets import QMenu

from mogstudio.clips.scenes.catalogue import DEFAULT, SCENES
from mogstudio.experiments.lessons.file import SUFFIX
from mogstudio.gui.common.messages import ask_file
from mogstudio.gui.common.widgets import add_item
from mogstudio.gui.features.lessons.course import Course
from mogstudio.gui.features.lessons.offer import Offer
from mogstudio.gui.features.lessons.panel import LessonPanel

if TYPE_CHECKING:
    from mogstudio.gui.window import Window


def install(window: "Window") -> None:
    course, menus = Course(window), window.menus
    Offer(window, course)
    window.opener.handlers.insert(0, course.open)

    def panel() -> LessonPanel:
        return window.findChild(LessonPanel) or LessonPanel(window, course)

    def fill(menu: QMenu) -> None:
        for name, scene in SCENES.items():
            title = "Introduction" if name == DEFAULT else scene.title
            add_item(menu, title, partial(course.start_for, f"demo:{name}"))
        menu.addSeparator()
        for key, title in course.drafts.titles().items():
            add_item(menu, f"Not saved: {title}", partial(course.resume, key))
        add_item(menu, "Open a lesson…", lambda: ask_file(window, "Open a lesson", window.opener.open, kinds))

    def follow_course() -> None:
        # Clickers send the page keys. Outside a lesson those belong to the sliders.
        for action, letter, page in ((forward, "N", "PgDown"), (back, "Shift+N", "PgUp")):
            action.setShortcuts(
                [QKeySequence(key) for key in ([letter, page] if course.lesson else [letter])]
            )
        back.setEnabled(course.lesson is not None)

    kinds = f"Lessons (*{SUFFIX});;All files (*)"
    menus.separate("Scenes")
    menus.add_submenu("Scenes", "&Lessons", fill)
    forward = menus.add("Scenes", "&Next step, or start the lesson", course.go_on)
    back = menus.add("Scenes", "&Previous step", partial(course.go_by, -1))
    menus.add("Scenes", "&Add this view as a step", lambda: panel().add_step())
    course.started.connect(lambda: panel().present())
    course.changed.connect(follow_course)
    follow_course()
