import numpy as np
import tifffile

from mogstudio.gui.features.scope.dialog import ScopeDialog


def test_the_interval_and_channel_are_set_in_the_window(studio, tmp_path):
    stack = np.full((8, 2, 24, 32), 50, np.uint8) * np.uint8([1, 3])[:, None, None]
    tifffile.imwrite(tmp_path / "cells.tif", stack, imagej=True, metadata={"axes": "TCYX"})
    studio.window.opener.open(str(tmp_path / "cells.tif"))
    studio.settle()
    studio.action("Range, size and start…").trigger()
    dialog = studio.dialog(ScopeDialog)
    assert dialog.reading.rate.text() == "Not known"
    dialog.reading.rate.setValue(30)
    dialog.reading.unit.setCurrentText("seconds between frames")
    dialog.reading.channel.setValue(2)
    dialog.buttons.accepted.emit()
    studio.settle()
    clip = studio.session.clip
    assert (clip.timed, clip.timestamp(4), clip[0].max()) == (True, 120, 150)
    assert studio.session.experiment.channel == 2
