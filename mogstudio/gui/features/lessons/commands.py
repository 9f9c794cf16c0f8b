"""The Lessons menu, and the notice that offers a scene's lesson."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PyQt6.QtWidgets import QMenu

from mogstudio.clips.scenes.catalogue import DEFAULT, SCENES
from mogstudio.clips.source import Source
from mogstudio.common import Progress
from mogstudio.gui.common.messages import ask_file, ask_folder
from mogstudio.gui.common.widgets import add_item
from mogstudio.gui.features.lessons.course import Course
from mogstudio.gui.session import Session
from mogstudio.gui.studio import Studio
from mogstudio.lessons.file import SUFFIX, lesson_for
from mogstudio.lessons.lab import start_lab

_LAB_FOLDER = "Choose a folder for the lab's two files"
_HANDOUTS = "Pack (*.zip);;Web page to print (*.html)"
_INTRODUCED = "introduced"
"""The setting that says the introduction needs no more offering."""
_INVITATION = "New to mixtures? The first course starts from one pixel and builds the idea step by step."


def bind_lesson_commands(studio: Studio, course: Course, add_step: Callable[[], None]) -> None:
    window, session, commands, opener = studio.window, studio.session, studio.commands, studio.opener

    def fill(menu: QMenu) -> None:
        for name, scene in SCENES.items():
            title = "The five panes" if name == DEFAULT else scene.title
            add_item(menu, title, partial(course.start_for, str(Source("demo", name))))
        menu.addSeparator()
        for key, title in course.drafts.titles().items():
            add_item(menu, f"Not saved: {title}", partial(course.resume, key))
        kinds = f"Lessons (*{SUFFIX} *.zip);;All files (*)"
        add_item(menu, "Open a lesson…", partial(ask_file, window, "Open a lesson", opener.open, kinds))

    def open_lab(folder: str) -> None:
        session.tasks.run("Starting the lab", lambda _: str(start_lab(Path(folder))), opener.open)

    def ask_to_hand_out() -> None:
        lesson = course.lesson
        assert lesson is not None

        def write(path: Path, force: bool, progress: Progress) -> None:
            from mogstudio.lessons.handout import hand_out

            hand_out(lesson, path, force=force, progress=progress)

        studio.writer.export_file("Hand the lesson out", lesson.title, _HANDOUTS, write)

    commands.bind("First course", course.start_first_course)
    commands.bind("Lab: complete Stauffer-Grimson…", partial(ask_folder, window, _LAB_FOLDER, open_lab))
    commands.bind_menu("Other lessons", fill)
    commands.bind(
        "Next step, or start the lesson",
        course.go_on,
        lambda: course.lesson or lesson_for(session.experiment.clip),
    )
    # Clickers send the page keys. Outside a lesson those belong to the sliders.
    commands.bind("Next step", course.go_on, lambda: course.lesson)
    commands.bind("Previous step", partial(course.go_by, -1), lambda: course.lesson)
    commands.bind("Add this view as a step", add_step)
    commands.bind("Hand the lesson out…", ask_to_hand_out, lambda: course.lesson)
    course.changed.connect(commands.refresh)
    opener.handlers.append(course.open)
    opener.opened.connect(partial(_offer, session, course))
    course.started.connect(partial(_withdraw, session))


def _scene(session: Session) -> str:
    clip = session.experiment.clip
    return (Source.parse(clip).name or DEFAULT) if lesson_for(clip) else ""


def _offer(session: Session, course: Course) -> None:
    def decline() -> None:
        _withdraw(session)
        course.close()

    scene, position = _scene(session), course.first_course_position
    offer = partial(session.notify, "lesson", closed=decline)
    if not scene or course.step:
        offer()
    elif position is not None:
        offer(
            f"You stopped at step {position + 1} of the first course.",
            {"Continue": partial(course.start_first_course, position)},
        )
    elif scene != DEFAULT:
        offer(SCENES[scene].summary, {"Start the lesson": course.go_on})
    else:
        offer(
            "" if session.settings.contains(_INTRODUCED) else _INVITATION,
            {"Start the course": course.start_first_course},
        )


def _withdraw(session: Session) -> None:
    if _scene(session) == DEFAULT:
        session.settings.setValue(_INTRODUCED, True)
    session.notify("lesson")
