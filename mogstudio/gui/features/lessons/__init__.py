"""Lessons: following one step by step, and writing one's own."""

from functools import cache, partial
from pathlib import Path

from PyQt6.QtGui import QKeySequence
from PyQt6.QtWidgets import QMenu, QWidget

from mogstudio.clips.scenes.catalogue import DEFAULT, SCENES
from mogstudio.clips.source import Source
from mogstudio.common import Progress
from mogstudio.experiments.lessons.file import SUFFIX
from mogstudio.experiments.lessons.lab import start_lab
from mogstudio.gui.common.docks import Dock
from mogstudio.gui.common.menus import Menus
from mogstudio.gui.common.messages import ask_file, ask_folder
from mogstudio.gui.common.widgets import add_item
from mogstudio.gui.writer import Writer
from mogstudio.gui.features.lessons.course import Course
from mogstudio.gui.features.lessons.offer import Offer
from mogstudio.gui.features.lessons.panel import LessonPanel
from mogstudio.gui.features.lessons.staging import Staging
from mogstudio.gui.features.inspector.panel import Inspector
from mogstudio.gui.layout import Layout
from mogstudio.gui.opener import Opener
from mogstudio.gui.features.panes.grid import PaneGrid
from mogstudio.gui.session import Session

_LAB_FOLDER = "Choose a folder for the lab's two files"
_HANDOUTS = {"Pack the lesson": "Pack (*.zip)", "Save the lesson as a sheet to print": "Web page (*.html)"}


def install(
    parent: QWidget,
    session: Session,
    opener: Opener,
    menus: Menus,
    layout: Layout,
    grid: PaneGrid,
    sliders: Dock,
    inspector: Inspector,
    writer: Writer,
) -> Course:
    course = Course(parent, session, opener, Staging(session, opener, grid, sliders, inspector))
    layout.add_bar(Offer(session, opener, course), presentation=False)
    opener.handlers.append(course.open)
    dock = layout.add_dock(Dock("Lesson", "left", 19, available=False, tall=True))
    panel = cache(lambda: LessonPanel(session, course, dock))

    def fill(menu: QMenu) -> None:
        add_item(menu, "First course", course.start_first_course)
        add_item(menu, "Lab: complete Stauffer-Grimson…", partial(ask_folder, parent, _LAB_FOLDER, open_lab))
        menu.addSeparator()
        for name, scene in SCENES.items():
            title = "The five panes" if name == DEFAULT else scene.title
            add_item(menu, title, partial(course.start_for, str(Source("demo", name))))
        menu.addSeparator()
        for key, title in course.drafts.titles().items():
            add_item(menu, f"Not saved: {title}", partial(course.resume, key))
        add_item(menu, "Open a lesson…", lambda: ask_file(parent, "Open a lesson", opener.open, kinds))

    def open_lab(folder: str) -> None:
        session.tasks.run("Starting the lab", lambda _: str(start_lab(Path(folder))), opener.open)

    def follow_course() -> None:
        # Clickers send the page keys. Outside a lesson those belong to the sliders.
        for action, letter, page in ((forward, "N", "PgDown"), (back, "Shift+N", "PgUp")):
            action.setShortcuts(
                [QKeySequence(key) for key in ([letter, page] if course.lesson else [letter])]
            )
        for action in (back, *handing_out):
            action.setEnabled(course.lesson is not None)

    def ask_to_hand_out(title: str, kinds: str) -> None:
        def write(path: Path, force: bool, progress: Progress) -> None:
            from mogstudio.experiments.lessons.handout import hand_out

            assert lesson is not None
            hand_out(lesson, path, force=force, progress=progress)

        if lesson := course.lesson:
            writer.export_file(title, lesson.title, kinds, write)

    kinds = f"Lessons (*{SUFFIX} *.zip);;All files (*)"
    menus.add_submenu("Scenes/lessons", "&Lessons", fill)
    forward = menus.add("Scenes/lessons", "&Next step, or start the lesson", course.go_on)
    back = menus.add("Scenes/lessons", "&Previous step", partial(course.go_by, -1))
    menus.add("Scenes/lessons", "&Add this view as a step", lambda: panel().add_step())
    handing_out = [
        menus.add("Scenes/lessons", f"{title}…", partial(ask_to_hand_out, title, kinds))
        for title, kinds in _HANDOUTS.items()
    ]
    course.started.connect(lambda: panel().present())
    course.changed.connect(follow_course)
    follow_course()
    return course
