import re
from dataclasses import fields, replace

import numpy as np
import pytest
from PyQt6.QtCore import QEvent, QPoint, Qt
from PyQt6.QtGui import QHelpEvent
from PyQt6.QtTest import QTest
from PyQt6.QtWidgets import QMenu

import mogstudio
from mogstudio.clips.readers.arrays import ArrayClip
from mogstudio.experiments.experiment import Experiment
from mogstudio.gui.common.plots import Plot
from mogstudio.gui.common.theme import apply_theme
from mogstudio.gui.features.inspector.model_plot import ModelPlot
from mogstudio.inspection.inspector_state import AUTO, PLOTS, TABS, InspectorState
from mogstudio.methods.readings import Mixture
from tests.gui.driver import LEFT, pause

FLICKER = (52, 5)
Key = Qt.Key
ROWS = ("values", "foreground", "learning", "k", *(part.name for part in fields(Mixture)))


@pytest.fixture
def window(studio, small_clip):
    studio.open(small_clip)
    studio.session.seek(70)
    studio.click_pixel(*FLICKER)
    studio.settle()
    return studio.window


def show(studio, *state, **more):
    """As a lesson's step would."""
    studio.session.show(studio.session.view.showing(InspectorState(*state, **more)))
    studio.settle()


def fresh_model(studio, position, frames):
    recipe = studio.session.experiment.panes[position].recipe
    model = mogstudio.create(recipe.name, **recipe.params)
    model.apply_many(studio.session.clip.read(0, frames))
    return model


def middle_of(plot, x):
    """The point half-way up the first lane."""
    plot.grab()
    return plot.place_of(x, np.mean(plot.lanes[0].axis.span)).toPoint()


def assert_same(found, expected):
    for part in fields(expected):
        np.testing.assert_array_equal(getattr(found, part.name), getattr(expected, part.name))


def test_a_click_on_a_zoomed_clip_that_is_not_square_finds_that_pixels_mixture(studio, window):
    canvas = studio.window.grid.methods[1].canvas
    studio.scroll(canvas, studio.point(canvas, 34, 22), 6)
    assert studio.session.viewport.zoom > 3
    studio.click_pixel(36, 21, canvas)
    studio.settle()
    assert window.cell.title.text().startswith("Pixel (36, 21)")
    assert window.reason.details.text() == "red {}, green {}, blue {}".format(
        *studio.session.clip[70][21, 36]
    )
    for position in range(3):
        studio.session.select_pane(position)
        assert_same(window.cell.page.standing.mixture, fresh_model(studio, position, 70).mixture(36, 21))
        assert_same(
            window.timeline.plot.subject.trace.mixture(70),
            fresh_model(studio, position, 71).mixture(36, 21),
        )
        assert window.reason.mark.word == (
            "Foreground" if studio.fresh_mask(position)[21, 36] else "Background"
        )


def test_the_plot_and_the_table_show_the_gate_and_the_component_that_the_sentence_quotes(studio, window):
    show(studio, "now")
    studio.click_pixel(30, 20)
    checked = 0
    for index in range(50, 62):
        studio.session.seek(index)
        studio.settle()
        pattern = r"component (\d+).*?(red|green|blue).* is ([\d.]+) from its mean.* gate of ([\d.]+)"
        if quoted := re.search(pattern, window.reason.text()):
            bells, channel = window.cell.page.bells, ("red", "green", "blue").index(quoted[2])
            slot, value = bells.standing.names.index(quoted[1]), studio.session.clip[index][20, 30, channel]
            mixture = bells.standing.mixture
            assert bells.channel == quoted[2]
            assert mixture.gates[slot, channel] == pytest.approx(float(quoted[4]), abs=0.051)
            assert abs(value - mixture.means[slot, channel]) == pytest.approx(float(quoted[3]), abs=0.051)
            weights = {row[0]: row[1] for row in window.cell.page.table.rows}
            assert weights[quoted[1]] == f"{mixture.weights[slot]:.3f}"
            checked += 1
    assert checked > 3


def test_plots_follow_a_slider_and_are_marked_until_they_have(studio, window):
    session, old = studio.session, window.timeline.plot.subject
    session.change(session.experiment.with_slider("S", 44.0))
    assert window.reason.mark.word == "Out of date" and window.timeline.plot.subject is old
    studio.settle()
    assert window.reason.mark.word == "Background" and "gate of 44.0 set by S" in window.reason.text()
    studio.drag(studio.window.sliders.editors["alpha"].control, 0.3)
    studio.settle()
    assert_same(window.cell.page.standing.mixture, fresh_model(studio, 2, 70).mixture(*FLICKER))


def test_it_is_exact_the_moment_that_playback_pauses(studio, window):
    studio.session.seek(0)
    studio.key(Key.Key_Space)
    studio.wait(lambda: studio.session.index > 6)
    assert window.timeline.plot.index == studio.session.index
    studio.key(Key.Key_Space)
    assert window.cell.page.index == window.reason.mark.look.index == studio.session.index


def test_a_filter_that_changed_the_label_is_named(studio, window):
    session = studio.session
    session.change(
        session.experiment.with_pane(2, session.experiment.panes[2].with_values({"min_blob": 5000}))
    )
    studio.click_pixel(36, 21)
    studio.wait(lambda: "filter" in window.reason.text(), 20)
    assert window.reason.text().startswith("Background: removed by the smallest blob filter.")
    assert window.reason.text().endswith("The truth disagrees: it says foreground.")


def test_a_click_on_the_history_seeks_even_when_zoomed_and_the_strips_hold_the_final_labels(studio, window):
    studio.click_pixel(30, 20)
    show(studio, "time")
    chart = window.cell.page
    for notches, index in ((0, 33), (3, 40)):
        studio.scroll(chart.viewport(), middle_of(chart, 38), notches)
        QTest.mouseClick(chart.viewport(), LEFT, pos=middle_of(chart, index))
        assert studio.session.index == index
    assert len(chart.frames) < 45
    clip = studio.session.clip
    masks = mogstudio.create("proposed").apply_many(clip.read(0, 90))
    np.testing.assert_array_equal(chart.labels.final, masks[:, 20, 30])
    assert chart.labels.truth[20:].tolist() == [clip.truth(index)[20, 30] for index in range(20, 90)]


def test_methods_and_up_to_four_pins_are_compared(studio, window):
    show(studio, "compare")
    names = [each.bells.subject.recipe.name for each in window.cell.page.columns]
    assert names == ["stauffer-grimson", "haque", "proposed"]
    pixels = [(10 * step + 3, 20) for step in range(5)]
    for pixel in pixels:
        studio.click_pixel(*pixel)
        studio.key(Key.Key_P)
    studio.settle()
    assert studio.session.viewport.pins == pixels[:4]
    assert "pinned already" in window.notices.said
    model = fresh_model(studio, 2, 70)
    for each, pixel in zip(window.cell.page.columns, pixels, strict=True):
        assert_same(each.bells.standing.mixture, model.mixture(*pixel))
    studio.click_pixel(*pixels[1])
    studio.key(Key.Key_P)
    assert studio.session.experiment.pins == (pixels[0], *pixels[2:4])


def test_the_practice_pixel_agrees_with_a_hand_calculation(studio, window):
    studio.key(Key.Key_2)
    page = window.code
    assert "Frame 71" in page.text.toPlainText()
    QTest.mouseClick(page.practise, LEFT)
    studio.type(window.reason.typed, "100 110")
    studio.settle()
    # β = (1 − 0.1)/2 + 0.1 = 0.55, so μ = 0.45·100 + 0.55·110.
    assert page.isVisible() and "Step 2" in page.text.toPlainText()
    assert "= 0.55" in page.text.toPlainText() and "105.5" in page.states.toPlainText()
    studio.type(window.reason.typed, "100 <b>")
    studio.settle()
    assert page.text.toPlainText().startswith("“<b>” is neither")


def test_a_grey_practice_pixel_has_single_numbers_and_fills_the_header_and_the_plots(studio, window):
    studio.session.select_pane(0)
    show(studio, "arithmetic", practice="100 110 200", practice_step=2)
    steps = window.code.text.toPlainText()
    # D·σ = 2.5·10, μ = 0.99·100 + 0.01·110, and σ² = 0.99·100 + 0.01·9.9².
    assert "|110 − 100| = 10 against 25: a match" in steps and "= 100.1" in steps and "= 99.98" in steps
    assert window.reason.details.text() == "grey 110"
    assert "10.0 from its mean, within the gate of 25.0" in window.reason.text()
    assert studio.session.view.saved == InspectorState("arithmetic", practice="100 110 200", practice_step=2)
    studio.key(Key.Key_1)
    bells = window.cell.page
    bells.grab()
    assert window.cell.title.text().startswith("Practice pixel")
    assert "gate ±25.0" in bells.readout(bells.densities, 100, 0)
    studio.pick(studio.action("Plot").menu(), "Everything over time")
    history = window.cell.page
    QTest.mouseClick(history.viewport(), LEFT, pos=middle_of(history, 2))
    studio.settle()
    assert window.reason.mark.word == "Foreground" and studio.session.index == 70
    studio.click_pixel(5, 5)
    assert window.cell.title.text().startswith("Pixel (5, 5)")


def test_one_click_gives_the_textbooks_rule_and_another_ours(studio, window):
    studio.session.select_pane(0)
    show(studio, "arithmetic", practice="100 110")
    page, panes = window.code, studio.session.experiment.panes
    assert "ρ = α·η" in page.departure.text()
    QTest.mouseClick(page.textbook, LEFT)
    studio.settle()
    height = np.exp(-0.5) / (10 * np.sqrt(2 * np.pi))
    found = re.search(r"([\d.]+)³ = .*0\.01·\S+ = (\S+)", page.text.toPlainText().partition("Mean")[0], re.S)
    assert list(map(float, found.groups())) == pytest.approx([height, 0.01 * height**3], rel=1e-3)
    QTest.mouseClick(page.textbook, LEFT)
    assert [pane.recipe for pane in studio.session.experiment.panes] == [pane.recipe for pane in panes]


def test_a_whole_update_fits_on_a_small_projector(studio, window):
    for position in range(3):
        for practice in ("", "100 104 30 180 182 101"):
            studio.session.select_pane(position)
            show(studio, "arithmetic", practice=practice)
            pause(5)
            for text in (window.code.text, window.code.states, window.reason.words):
                assert text.verticalScrollBar().maximum() == text.horizontalScrollBar().maximum() == 0


def test_a_light_component_is_visible_beside_a_tall_one(studio, window):
    studio.session.select_pane(1)
    show(studio, plot="gaussians", practice="100 " * 60 + "200 100")
    plot = window.cell.page
    plot.grab()
    light = plot.data()["component 2"].max()
    assert plot.data()["component 1"].max() > 500 * light
    assert plot.place_of(200, 0).y() - plot.place_of(200, plot.height_of(light)).y() > 12


@pytest.mark.parametrize("name", PLOTS)
def test_a_plot_can_be_shown_alone_with_titled_axes_a_readout_and_data(studio, window, name):
    show(studio, plot=name)
    (plot,) = [each for each in window.cell.findChildren(Plot) if each.isVisible()]
    lane = plot.lanes[0]
    plot.grab()
    assert plot.bottom.title and (lane.axis.title or name == "weights")
    assert re.search(r"\d", plot.readout(lane, *lane.value_at(lane.box.center())))
    assert len({len(column) for column in plot.data().values()}) == 1
    studio.key(Key.Key_Escape)
    assert studio.session.view.saved == InspectorState()


def test_a_symbol_explains_itself_under_the_pointer(studio, window):
    studio.key(Key.Key_2)
    studio.settle()
    steps = window.code.text
    place = steps.cursorRect(steps.document().find("Eq. 2")).center() - QPoint(8, 0)
    assert "largest w·η(x)" in steps.tip_at(QHelpEvent(QEvent.Type.ToolTip, place, place))
    show(studio, "time")
    for plot in (window.cell.page, window.timeline.plot):
        plot.grab()
        assert "<b>K_j</b>" in plot.explanation()


def test_the_present_state_is_shown_while_the_history_is_on_its_way(studio, window):
    session, key = studio.session, (studio.session.experiment.panes[2].recipe, FLICKER)
    whole = session.traces.found[key]

    def rows(span):
        arrays = {name: value[span] for name, value in vars(whole).items() if name in ROWS}
        return replace(whole, **arrays, start=span.start, why=lambda row: whole.why(span.start + row))

    for found in ({}, {key: rows(slice(0, 30))}):
        session.traces = replace(session.traces, found=found, present={key: rows(slice(70, 71))})
        for tab in ("time", "now", "compare", "overview"):
            session.show(session.view.showing(InspectorState(tab)))
            window.grab()
        assert window.reason.text().startswith(whole.why(70))
        assert_same(window.cell.page.standing.mixture, whole.mixture(70))
    history = window.timeline.plot
    assert len(history.subject.trace) == 30
    studio.scroll(history.viewport(), middle_of(history, 80), 4)
    assert history.frames.start > 30 and not history.grab().isNull()


def test_next_interesting_pixel_takes_each_kind_in_turn(studio, window):
    session, found, messages = studio.session, {}, []
    session.said.connect(messages.append)  # one may expire before all work has ended
    for _ in range(3):
        studio.key(Key.Key_I)
        studio.settle()
        found[" ".join(messages).split()[-1]] = session.pixel[::-1]
    masks = [studio.fresh_mask(position) for position in range(3)]
    assert masks[2][found["wrong."]] != session.clip.truth(70)[found["wrong."]]
    assert len({mask[found["disagree."]] for mask in masks}) == 2
    assert fresh_model(studio, 2, 71).mixture(*found["modes."][::-1]).in_background.sum() > 1


def test_batch_em_finds_the_two_modes_of_the_flicker_and_never_outlives_its_pixel(studio, window):
    studio.pick(studio.action("Plot").menu(), "Batch EM")
    studio.settle()
    fit = window.cell.page.fit
    assert fit.count == 71 and sorted(fit.weights) == pytest.approx([24 / 71, 47 / 71], abs=0.01)
    studio.click_pixel(5, 5)
    studio.settle()
    assert len(window.cell.page.fit.weights) == 1


def test_the_whole_model_is_counted(studio, window):
    show(studio, "model")
    page = window.cell.page
    model = fresh_model(studio, 2, 71)
    single = np.mean([len(model.mixture(x, y)) == 1 for x in range(64) for y in range(40)])
    assert page.plot.model_stats.single[70] == pytest.approx(single)
    assert page.plot.model_stats.learning[10] == 1 > page.plot.model_stats.learning[70] > 0
    assert f"After frame 71, {100 * single:.1f} %" in page.summary.text()


def test_hits_of_k_max_are_shown(studio, window):
    session = studio.session
    assert "K_max" not in window.reason.details.text()
    session.change(session.experiment.with_pane(2, session.experiment.panes[2].with_values({"K_max": 1})))
    studio.settle()
    assert "K_max hits" in window.reason.details.text()
    session.seek(30)
    studio.settle()
    model = session.experiment.panes[2].recipe.start(40, 64)
    model.apply_many(session.clip.read(0, 31))
    assert window.reason.details.text().endswith(f"K_max hits so far: {model.counters()['K_max hits']:,}")


def test_the_chosen_pane_is_followed_and_one_that_cannot_be_read_shows_its_labels(studio, window):
    session = studio.session
    session.change(session.experiment.with_method("mog2"))
    assert session.position == 2
    studio.key(Key.Key_C)
    studio.wait(lambda: "can't be read" in window.reason.text())
    studio.settle()
    assert session.position == 3 and window.reason.mark.word
    masks = mogstudio.create("mog2").apply_many(session.clip.read(0, 90))
    shown = window.timeline.plot.data()
    assert "K_j" not in shown
    np.testing.assert_array_equal(shown["model says foreground"], masks[:, FLICKER[1], FLICKER[0]] == 255)
    session.change(replace(session.experiment, panes=session.experiment.panes[1:]))
    assert session.position == 2 and session.selected.title == "OpenCV MOG2"


def test_samples_are_shown_with_this_frames_matches_and_any_number_can_be_the_bottom_lane(studio, window):
    session, timeline = studio.session, window.timeline
    studio.show_methods("subsense")
    studio.wait(lambda: timeline.plot.subject and len(timeline.plot.subject.trace.state.get("R", ())) == 90)
    studio.settle()
    trace, dots = timeline.plot.subject.trace, window.findChild(ModelPlot)
    for index in (69, 70):
        session.seek(index)
        studio.settle()
        dots.grab()
        np.testing.assert_array_equal(dots.data()["matched"], trace.in_background[index])
    assert "R = " in timeline.plot.readout(timeline.plot.counts, 70, 0)
    studio.pick(timeline.options.findChild(QMenu), "Bottom lane: T")
    readout = timeline.plot.readout(timeline.plot.counts, 70, 0)
    assert f"T = {trace.state['T'][70]:.5g}" in readout and "K_j" not in readout
    np.testing.assert_array_equal(timeline.plot.data()["T"], trace.state["T"])
    for plot in PLOTS:
        show(studio, plot=plot)
        window.grab()


def test_every_tab_paints_for_no_clip_one_frame_simple_methods_and_no_panes(studio):
    window, session = studio.window, studio.session

    def visit_tabs(channel=AUTO):
        for tab in TABS:
            show(studio, tab, channel=channel)
            pause(1)
            assert not window.grab().isNull()

    visit_tabs()
    session.load(ArrayClip(np.zeros((1, 3, 5, 3), np.uint8)), Experiment(pixel=(4, 2)))
    visit_tabs()
    assert "first frame" in window.reason.text()
    frames = np.random.default_rng(0).integers(0, 256, (40, 3, 5, 3), np.uint8)
    session.load(ArrayClip(frames), Experiment(pixel=(4, 2), frame=39).with_method("running-average"))
    apply_theme("Light")
    visit_tabs("grey")
    assert "running average" in window.reason.text()
    session.change(replace(session.experiment, panes=()))
    visit_tabs()
    size = studio.window.minimumSizeHint()
    assert size.width() <= 1280 and size.height() <= 690


@pytest.mark.parametrize("tab", ["overview", "time"])
def test_auto_plots_the_channel_that_the_sentence_names(studio, window, tab):
    show(studio, tab)
    history = window.cell.page if tab == "time" else window.timeline.plot
    studio.click_pixel(60, 37)
    named = set()
    for index in range(50, 60):
        studio.session.seek(index)
        studio.settle()
        named.add(channel := re.search("red|green|blue", window.reason.text())[0])
        assert history.channel == channel
    assert len(named) > 1
