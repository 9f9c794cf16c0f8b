import csv

import numpy as np
import pytest

import mogstudio
from mogstudio.cli import main
from mogstudio.clips.readers.arrays import ArrayClip


class Bright(mogstudio.Method):
    name, title, pixelwise = "bright", "Bright", True

    def apply(self, frame):
        return np.where(frame[..., 0] > 200, 255, 0).astype(np.uint8)


@pytest.mark.parametrize("method", ["mog2", "knn", Bright])
def test_a_method_that_cannot_be_read_has_a_trace_of_values_and_labels(method):
    frames = np.full((30, 8, 8, 3), 100, np.uint8)
    frames[25, 2, 3] = 250
    trace = mogstudio.trace(ArrayClip(frames), mogstudio.Recipe.of(method), 3, 2)
    np.testing.assert_array_equal(trace.values, frames[:, 2, 3])
    assert np.flatnonzero(trace.foreground[20:]).tolist() == [5] and not trace.k.any()
    assert "can't be read" in trace.why(25)
    trace.plot()


def test_the_csv_of_a_model_of_samples_has_its_samples_and_its_numbers(tmp_path):
    path = tmp_path / "trace.csv"
    np.save(tmp_path / "clip.npy", np.full((5, 16, 16, 3), 100, np.uint8))
    main(["export", str(tmp_path / "clip.npy"), "--method", "subsense", "--pixel", "3,2", "--out", str(path)])
    rows = list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))
    assert len(rows) == 5 * 50 and "weight" not in rows[0]
    assert sum(int(row["matched"]) for row in rows[-50:]) == 2 and float(rows[-1]["state_R"]) >= 1
