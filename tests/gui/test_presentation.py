from PyQt6.QtCore import Qt

Key = Qt.Key


def test_the_light_switch_lesson_from_the_keyboard_alone(studio):
    window, session = studio.window, studio.session
    side, course = window.lesson, window.lesson.course
    window.opener.open("demo:light-switch")
    studio.wait(lambda: session.clip)
    studio.key(Key.Key_F5)
    assert window.isFullScreen() and not window.menuBar().isVisible()
    studio.key(Key.Key_N)
    studio.wait(lambda: course.lesson)
    for key in (Key.Key_N, Key.Key_PageDown, Key.Key_PageDown):
        studio.key(key)
    assert side.title.text().startswith("4/5")
    assert side.text.text() == course.step.text
    assert window.sliders.editors["baseline-alpha"].field.text() == "0.05"
    assert not side.steps.isVisible()

    studio.key(Key.Key_S)
    studio.key(Key.Key_Right)
    assert session.experiment.slider_value("baseline-alpha") > 0.05
    studio.key(Key.Key_Space)
    assert session.playing
    studio.key(Key.Key_PageUp)
    assert course.position == 2 and not session.playing
    assert session.experiment.slider_value("baseline-alpha") == 0.01

    studio.key(Key.Key_Escape)
    assert not window.isFullScreen() and window.menuBar().isVisible() and window.sliders.isVisible()
    assert side.steps.isVisible()


def test_type_grows_and_comes_back_however_full_screen_ends(studio):
    window = studio.window
    title = window.grid.original.title
    before = title.fontInfo().pixelSize()
    studio.key(Key.Key_F11)
    assert title.fontInfo().pixelSize() > before
    window.showNormal()
    assert not studio.session.view.presenting
    assert title.fontInfo().pixelSize() == before and window.menuBar().isVisible()


def test_questions_are_answered_from_the_keyboard(studio, small_clip, tmp_path):
    questions = ('measure = "components"', 'measure = "label", becomes = "background"')
    steps = "".join(f'[[step]]\nquestion = {{ text = "?", {each} }}\n' for each in questions)
    lesson = tmp_path / "a.lesson.toml"
    lesson.write_text(f"title = 'A'\nclip = '{small_clip}'\npixel = [3, 3]\nframe = 1\n{steps}", "utf-8")
    studio.open(lesson)
    course = studio.window.lesson.course
    for keys in ((Key.Key_F5, Key.Key_Q, Key.Key_1, Key.Key_Return), (Key.Key_N, Key.Key_Q)):
        for key in keys:
            studio.key(key)
            studio.settle()
        assert course.correct
    assert len(course.solved) == 2


def test_linked_rates_move_together_in_a_presentation(studio, small_clip):
    studio.open(small_clip)
    sliders = studio.window.sliders
    sliders.more.click()
    sliders.link.click()
    before = studio.session.experiment.slider_value("baseline-alpha")
    studio.key(Key.Key_F5)
    studio.drag(sliders.editors["baseline-alpha"].control, 0.3)
    studio.settle()
    (rate,) = {pane.recipe.params["alpha"] for pane in studio.session.experiment.panes}
    assert rate != before and sliders.link.isChecked()
    studio.key(Key.Key_Escape)
    assert sliders.link.isChecked()
