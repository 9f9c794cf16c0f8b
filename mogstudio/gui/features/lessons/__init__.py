"""Lessons: following one step by step, and writing one's own."""

from functools import cache, partial

from PyQt6.QtGui import QKeySequence
from PyQt6.QtWidgets import QMenu, QWidget

from mogstudio.clips.scenes.catalogue import DEFAULT, SCENES
from mogstudio.clips.source import Source
from mogstudio.experiments.lessons.file import SUFFIX
from mogstudio.gui.common.docks import Dock
from mogstudio.gui.common.menus import Menus
from mogstudio.gui.common.messages import ask_file
from mogstudio.gui.common.widgets import add_item
from mogstudio.gui.features.lessons.course import Course
from mogstudio.gui.features.lessons.offer import Offer
from mogstudio.gui.features.lessons.panel import LessonPanel
from mogstudio.gui.features.lessons.staging import Staging
from mogstudio.gui.inspector.panel import Inspector
from mogstudio.gui.layout import Layout
from mogstudio.gui.opener import Opener
from mogstudio.gui.panes.viewport import Viewport
from mogstudio.gui.session import Session


def install(
    parent: QWidget,
    session: Session,
    opener: Opener,
    menus: Menus,
    layout: Layout,
    viewport: Viewport,
    inspector: Inspector,
) -> Course:
    course = Course(session, opener, Staging(session, opener, viewport, inspector))
    layout.add_bar(Offer(session, opener, course), presentation=False)
    opener.handlers.append(course.open)
    dock = layout.add_dock(Dock("Lesson", "left", 19, available=False, tall=True))
    panel = cache(lambda: LessonPanel(session, course, dock))

    def fill(menu: QMenu) -> None:
        for name, scene in SCENES.items():
            title = "Introduction" if name == DEFAULT else scene.title
            add_item(menu, title, partial(course.start_for, str(Source("demo", name))))
        menu.addSeparator()
        for key, title in course.drafts.titles().items():
            add_item(menu, f"Not saved: {title}", partial(course.resume, key))
        add_item(menu, "Open a lesson…", lambda: ask_file(parent, "Open a lesson", opener.open, kinds))

    def follow_course() -> None:
        # Clickers send the page keys. Outside a lesson those belong to the sliders.
        for action, letter, page in ((forward, "N", "PgDown"), (back, "Shift+N", "PgUp")):
            action.setShortcuts(
                [QKeySequence(key) for key in ([letter, page] if course.lesson else [letter])]
            )
        back.setEnabled(course.lesson is not None)

    kinds = f"Lessons (*{SUFFIX});;All files (*)"
    menus.add_submenu("Scenes/lessons", "&Lessons", fill)
    forward = menus.add("Scenes/lessons", "&Next step, or start the lesson", course.go_on)
    back = menus.add("Scenes/lessons", "&Previous step", partial(course.go_by, -1))
    menus.add("Scenes/lessons", "&Add this view as a step", lambda: panel().add_step())
    course.started.connect(lambda: panel().present())
    course.changed.connect(follow_course)
    follow_course()
    return course
