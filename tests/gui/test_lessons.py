import shutil
from pathlib import Path

import pytest
from PyQt6.QtCore import QMimeData, QPointF, QSettings, Qt, QUrl
from PyQt6.QtGui import QDropEvent
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QToolButton

from mogstudio.clips.scenes.catalogue import SCENES
from mogstudio.gui.features.help.manual import Manual, manual_pages
from mogstudio.gui.features.inspector.model_plot import ModelPlot
from mogstudio.gui.features.inspector.pages import ComponentsPage, MixturePage, SideBySide
from mogstudio.gui.features.inspector.value_plots import EllipsePlot, HistogramPlot
from mogstudio.gui.features.inspector.weights import WeightPlot
from mogstudio.gui.features.inspector.whole_model import ModelPage
from mogstudio.gui.features.lessons.drafts import Drafts
from mogstudio.gui.features.lessons.question_dialog import QuestionDialog
from mogstudio.gui.features.lessons.staging import check_views
from mogstudio.gui.pixel.history import HistoryPlot
from mogstudio.inspection.inspector_state import PLOTS, TABS
from mogstudio.lessons.file import FIRST_COURSE, lesson_for, lesson_from_dict, load_lesson
from tests.gui.driver import LEFT
from tests.gui.research_steps import agree, menu_named

Key = Qt.Key
STEPS = """
[[step]]
title = "<b>One</b>"
text = "First & foremost."
frame = 30
pixel = [10, 20]
[[step]]
title = "Two"
frame = 60
pixel = [30, 25]
sliders = { S = 40 }
view = "errors"
inspect = 2
tab = "time"
channel = "blue"
zoom = 2
"""


@pytest.fixture
def lesson_file(tmp_path, small_clip):
    path = tmp_path / "small.lesson.toml"
    path.write_text(f"title = 'Small'\nclip = '{small_clip}'\n{STEPS}")
    return path


def press(widget, name):
    (found,) = [each for each in widget.findChildren(QToolButton) if each.accessibleName() == name]
    assert found.isVisible()
    QTest.mouseClick(found, LEFT)


def add_step(studio, title):
    studio.action("Add this view as a step").trigger()
    side = studio.window.lesson
    QTest.keyClicks(side.editor.title, title)
    return side


def test_the_format_and_the_window_agree_on_names():
    check_views(load_lesson(FIRST_COURSE))
    for scene in SCENES:
        check_views(load_lesson(lesson_for(f"demo:{scene}")))


def test_a_dropped_lesson_sets_the_whole_view_step_by_step(studio, lesson_file):
    window, session, data = studio.window, studio.session, QMimeData()
    data.setUrls([QUrl.fromLocalFile(str(lesson_file))])
    window.dropEvent(
        QDropEvent(QPointF(), Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier)
    )
    studio.wait(lambda: session.clip)
    side = window.lesson
    assert (side.title.text(), side.text.text()) == ("1. <b>One</b>", "First & foremost.")
    assert (session.snapshot().frame, session.pixel) == (30, (10, 20))
    studio.key(Key.Key_PageDown)
    assert (session.snapshot().frame, session.pixel, session.viewport.zoom) == (60, (30, 25), 2)
    assert (session.position, session.view.plot, session.view.channel) == (1, "time", "blue")
    assert session.experiment.slider_value("S") == 40 and session.experiment.panes[0].view == "errors"
    studio.key(Key.Key_N, Qt.KeyboardModifier.ShiftModifier)
    assert session.experiment.slider_value("S") == 15 and session.viewport.zoom == 1
    studio.assert_panes_are_fresh()
    assert window.width() == 1366 and window.grid.original.canvas.width() > 190


def test_a_step_that_names_a_tab_or_a_plot_shows_it(studio, small_clip, tmp_path):
    window, path = studio.window, tmp_path / "all.lesson.toml"
    steps = [f"[[step]]\ntab = '{tab}'" for tab in TABS] + [f"[[step]]\nplot = '{plot}'" for plot in PLOTS]
    heading = f"title = 'All'\nclip = '{small_clip}'\nframe = 60\npixel = [30, 25]"
    path.write_text("\n".join([heading, *steps]), "utf-8")
    studio.open(path)
    code_pages = {"arithmetic": "Equations", "code": "Lines that ran"}
    plots = {
        "overview": ModelPlot,
        "now": ComponentsPage,
        "time": HistoryPlot,
        "compare": SideBySide,
        "model": ModelPage,
        "values": HistoryPlot,
        "histogram": HistogramPlot,
        "means": HistoryPlot,
        "gaussians": ModelPlot,
        "mixture": MixturePage,
        "weights": WeightPlot,
        "colours": EllipsePlot,
    }
    for position, name in enumerate([*TABS, *PLOTS]):
        window.lesson.course.go_to(position)
        studio.settle()
        window.grab()
        if name in code_pages:
            tabs, text = window.code.tabs, window.code.text
            assert tabs.tabText(tabs.currentIndex()) == code_pages[name]
            assert text.isVisible() and text.toPlainText()
        else:
            page = window.cell.page
            assert type(page) is plots[name] and page.isVisible() and page.height() > 120, name
        assert window.lesson.course.staging.capture().inspector == window.lesson.course.step.inspector


def test_a_scene_offers_its_lesson_and_closing_it_brings_the_settings_back(studio, small_clip):
    side, course = studio.window.lesson, studio.window.lesson.course
    studio.session.change(studio.session.experiment.with_slider("S", 77))
    studio.window.opener.open("demo:camouflage")
    studio.wait(lambda: studio.notice("lesson"))
    studio.answer_notice("Start the lesson")
    studio.wait(lambda: course.lesson)
    assert course.lesson.title == "Camouflage" and not studio.notice("lesson") and not studio.session.playing
    assert studio.session.experiment.slider_value("S") == 15
    press(side, "Close the lesson")
    assert studio.session.experiment.slider_value("S") == 77
    studio.open(small_clip)
    assert not studio.notice("lesson") and not side.isVisible()


def test_the_introduction_is_offered_until_it_is_declined(studio):
    opener = studio.window.opener
    opener.open("demo:")
    studio.wait(lambda: studio.notice("lesson"))
    press(studio.window.notices, "Hide this notice")
    opened = []
    opener.open("demo:", then=lambda: opened.append(True))
    studio.wait(lambda: opened)
    assert not studio.notice("lesson")


def test_a_teacher_writes_reorders_and_saves_a_lesson(studio, small_clip, tmp_path):
    session = studio.session
    studio.open(small_clip)
    session.seek_number(40)
    studio.click_pixel(12, 22)
    side = add_step(studio, "Early on")
    QTest.keyClicks(side.editor.text, "No one moves, so look.")
    first = session.snapshot()
    session.seek_number(70)
    session.change(session.experiment.with_slider("T", 0.5))
    session.viewport.zoom_by(4)
    add_step(studio, "Later")
    second = session.snapshot()
    add_step(studio, "A mistake")
    press(side, "Remove step…")
    agree(studio, "Remove")
    press(side, "Move up")
    assert "not saved" in side.heading.text()
    press(side, "Save lesson…")
    studio.answer_file_dialog(tmp_path / "mine")
    saved = load_lesson(tmp_path / "mine.lesson.toml")
    assert [(step.title, step.text, step.experiment, step.zoom) for step in saved.steps] == [
        ("Later", "", second, 4),
        ("Early on", "No one moves, so look.", first, 1),
    ]
    assert "not saved" not in side.heading.text()
    assert not studio.window.lesson.course.drafts.titles()


def test_unsaved_steps_outlive_another_lesson_and_the_window(studio, small_clip, lesson_file):
    course = studio.window.lesson.course
    studio.open(small_clip)
    add_step(studio, "Precious")
    studio.open(lesson_file)
    assert course.lesson.title == "Small"
    studio.pick(menu_named(studio, "Other lessons"), "Not saved: My lesson")
    studio.settle()
    assert course.step.title == "Precious"
    add_step(studio, "At the last moment")
    studio.window.close()
    studio.session.settings.sync()
    drafts = Drafts(None, QSettings(studio.session.settings.fileName(), QSettings.Format.IniFormat))
    (key,) = drafts.titles()
    assert lesson_from_dict(drafts.table(key), Path()) == course.lesson and len(course.lesson.steps) == 2


def test_a_failed_save_keeps_the_draft_until_it_is_discarded(studio, small_clip, lesson_file):
    course = studio.window.lesson.course
    studio.open(small_clip)
    side = add_step(studio, "Precious")
    (lesson_file.parent / "folder.lesson.toml").mkdir()
    press(side, "Save lesson…")
    studio.answer_file_dialog(lesson_file.parent / "folder.toml")
    agree(studio, "Replace")
    assert "Can't write" in studio.dismiss_messages()[0] and course.drafts.titles()
    press(side, "Discard changes…")
    agree(studio, "Discard")
    assert not course.drafts.titles() and not side.isVisible()


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ('"errors"', '"erors"', "step 2: Unknown view 'erors'. Did you mean 'errors'?"),
        ("frame = 30", "frame = 300", "Step 1: small has no frame 300"),
        ("[10, 20]", "[100, 20]", "Pixel (100, 20) is outside"),
        ("small'\n", "gone'\n", "gone, which isn't there"),
    ],
)
def test_a_lesson_that_does_not_fit_says_why(studio, lesson_file, right, wrong, message):
    lesson_file.write_text(lesson_file.read_text().replace(right, wrong))
    studio.open(lesson_file)
    assert message in studio.dismiss_messages()[0]


def test_a_step_needs_a_clip(studio):
    assert not studio.action("Add this view as a step").isEnabled()


@pytest.mark.parametrize("editing", [False, True])
def test_another_clip_closes_a_lesson_unless_it_is_being_written(studio, small_clip, lesson_file, editing):
    studio.open(lesson_file)
    side = studio.window.lesson
    if editing:
        press(side, "Edit")
    studio.open(small_clip / "input")
    assert side.isVisible() == editing


def test_a_newcomer_takes_the_first_course_and_answers_its_questions(studio):
    window, course = studio.window, studio.window.lesson.course
    window.opener.open("demo:")
    studio.wait(lambda: studio.notice("lesson"))
    studio.answer_notice("Start the course")
    studio.wait(lambda: course.lesson)
    studio.settle()
    side = window.lesson
    assert [card for card in window.grid.cards if card.isVisible()] == [window.grid.original]
    assert not window.sliders.isVisible() and not side.question.isVisible()

    def feedback():
        studio.settle()
        return side.question.feedback.text()

    press(side, "Next step")
    studio.type(side.question.number, "many")
    assert "Type a number" in feedback()
    studio.type(side.question.number, "103")
    assert feedback().startswith("Correct.") and side.steps.item(1).text().startswith("✓")
    course.go_to(3)
    press(side, "Foreground")
    assert feedback().startswith("Not correct. The method says background.")
    assert studio.session.snapshot().frame == 230
    press(side, "Next step")
    press(side, "Check")
    assert feedback().startswith("Not yet.") and not window.inspection.what_if.sentence
    (editor,) = window.sliders.editors.values()
    studio.drag(editor.control, 0.8)
    press(side, "Check")
    assert feedback().startswith("Done.") and studio.session.experiment.slider_value("baseline-alpha") > 0.1
    course.go_to(8)
    studio.settle()
    assert not any(card.isVisible() for card in window.grid.cards) and window.cell.height() > 400
    assert course.first_course_position == 8
    course.go_to(11)
    studio.key(Key.Key_Space)  # the timeline had the focus when the step before hid it
    assert studio.session.playing
    course.go_to(16)
    press(side, "Finish")
    assert len(studio.session.experiment.panes) == 3 and course.first_course_position is None
    assert window.grid.truth.isVisible() and window.sliders.isVisible() and not studio.session.view.plot


def test_a_teacher_saves_a_practice_pixel_and_a_task_and_hands_them_out(studio, small_clip, tmp_path):
    studio.open(small_clip)
    studio.action("Code").trigger()
    press(studio.window.code, "Practice pixel")
    studio.type(studio.window.reason.typed, "10 20 30")
    side = add_step(studio, "By hand")
    press(side, "Question…")
    dialog = studio.dialog(QuestionDialog)
    QTest.keyClicks(dialog.text, "Make it foreground.")
    dialog.becomes.setCurrentText("foreground")
    QTest.keyClick(dialog.text, Key.Key_Return)
    studio.action("Hand the lesson out…").trigger()
    studio.answer_file_dialog(tmp_path / "out.zip")
    studio.settle()
    press(side, "Close the lesson")
    studio.open(tmp_path / "out.zip")
    step = studio.window.lesson.course.step
    assert (step.inspector.practice, step.question.becomes) == ("10 20 30", "foreground")
    assert Path(studio.session.experiment.clip) != small_clip and studio.session.view.practice


def test_a_lesson_whose_clip_has_moved_asks_for_it_before_anything_changes(
    studio, lesson_file, small_clip, tmp_path
):
    lesson_file.write_text(lesson_file.read_text().replace("small'\n", "gone'\n"))
    studio.open(lesson_file)
    assert studio.window.lesson.course.lesson is None
    agree(studio, "Find it…")
    studio.answer_file_dialog(small_clip)
    studio.wait(lambda: studio.session.clip)
    assert {step.experiment.clip for step in studio.window.lesson.course.lesson.steps} == {str(small_clip)}


def test_a_step_that_cannot_be_written_warns_and_is_written_when_it_can_be(studio, small_clip):
    course, folder = studio.window.lesson.course, Path(studio.session.settings.fileName()).parent
    studio.open(small_clip)
    shutil.rmtree(folder, ignore_errors=True)
    folder.write_text("in the way")
    add_step(studio, "Precious")
    studio.wait(studio.messages)
    assert any("lesson's changes can't be written" in text for text in studio.dismiss_messages())
    studio.action("Quit").trigger()
    assert studio.window.isVisible() and "lose the changes" in studio.dismiss_messages()[0]
    folder.unlink()
    assert course.drafts.flush()
    assert "Precious" in Path(studio.session.settings.fileName()).read_text(encoding="utf-8")


def test_help_shows_every_page_of_the_manual_and_the_glossary(studio):
    studio.action("Manual").trigger()
    manual = studio.dialog(Manual)
    for place, path in enumerate(manual_pages().values()):
        manual.contents.setCurrentRow(place)
        heading = path.read_text(encoding="utf-8").splitlines()[0].lstrip("# ").replace("`", "")
        assert manual.page.toPlainText().startswith(heading)
    manual.show_page("Teaching")
    manual.page.scroller.setValue(300)
    manual.page.anchorClicked.emit(QUrl("reference/files.md#lessons"))
    assert manual.contents.currentItem().text() == "Files"
    manual.back.click()
    assert (manual.contents.currentItem().text(), manual.page.scroller.value()) == ("Teaching", 300)
    manual.show_page("Glossary")
    assert "K_j (components of pixel j)" in manual.page.toPlainText()
    manual.close()
