import threading

import cv2
import numpy as np
import pytest
from PyQt6.QtCore import QEvent, QSettings, Qt
from PyQt6.QtWidgets import QApplication

from mogstudio.gui.common.theme import apply_theme
from mogstudio.gui.window import Window
from tests.gui.driver import Driver

_WORKERS = {"compile", "present", "replay", "decode", "trace", "task"}


@pytest.fixture
def studio(qapp, qtbot, tmp_path):
    """A driver of an empty window. The test fails if it leaves a message unread or a thread running."""
    qapp.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)
    apply_theme("Dark")
    settings = QSettings(str(tmp_path / "config" / "window.ini"), QSettings.Format.IniFormat)
    window = Window(settings)
    window.resize(1366, 768)
    window.show()
    qtbot.waitExposed(window)
    driver = Driver(window)
    yield driver
    unread = driver.dismiss_messages()
    window.session.tasks.close()
    window.close()
    driver.wait(lambda: not _WORKERS & {thread.name for thread in threading.enumerate()}, 60)
    window.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert not unread
    assert not [widget for widget in QApplication.topLevelWidgets() if widget.isVisible()]


@pytest.fixture(scope="session")
def small_clip(tmp_path_factory):
    """A CDnet folder of 90 frames of 64×40, numbered from 1: noise, a flickering patch and a moving block."""
    folder = tmp_path_factory.mktemp("clips") / "small"
    for part in ("input", "groundtruth"):
        (folder / part).mkdir(parents=True)
    random = np.random.default_rng(5)
    ground = random.integers(60, 160, (40, 64, 3))
    for index in range(90):
        frame, truth = ground + random.normal(0, 5, ground.shape), np.zeros((40, 64), np.uint8)
        frame[2:10, 48:60] += 70 * (index % 3 == 0)
        if index >= 20:
            block = np.s_[16:34, (index - 20) // 2 : (index - 20) // 2 + 14]
            frame[block], truth[block] = random.normal((170, 120, 90), 12, (18, 14, 3)), 255
        cv2.imwrite(str(folder / "input" / f"in{index + 1:06}.png"), frame.clip(0, 255).astype(np.uint8))
        cv2.imwrite(str(folder / "groundtruth" / f"gt{index + 1:06}.png"), truth)
    (folder / "temporalROI.txt").write_text("21 90")
    return folder
