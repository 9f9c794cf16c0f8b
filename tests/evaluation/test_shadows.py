"""Masks that keep the shadow label, and the shadow detection rate."""

import json
import os
from pathlib import Path

import cv2
import numpy as np
import pytest

import mogstudio
from mogstudio.clips.scope import Scope
from mogstudio.evaluation.counting import count
from mogstudio.experiments.cases import choose_panes, find_cases
from mogstudio.methods.recipe import Recipe
from mogstudio.publishing.exports.masks import export_masks

CLIP = "demo:shadows"
HIGHWAY = Path(os.environ.get("MOGSTUDIO_DATA", "missing")) / "cdnet/baseline/highway"


def test_only_background_that_is_not_ignored_becomes_shadow():
    final, raw = np.uint8([[0, 255, 0, 0, 0]]), np.uint8([[50, 50, 50, 255, 0]])
    ignored = np.array([[False, False, True, False, False]])
    assert Recipe.of("mog2").with_shadows(final, raw, ignored).tolist() == [[50, 255, 0, 0, 0]]


def test_counts_equal_numpy():
    random = np.random.default_rng(0)
    mask = random.choice(np.uint8([0, 50, 255]), (37, 61))
    truth = random.choice(np.uint8([0, 50, 85, 170, 255]), (37, 61))
    assert count(mask, truth).shadow_rate == (mask[truth == 50] == 50).mean()
    assert count(mask & 128, truth).shadow_rate is None
    assert count(mask, np.zeros_like(truth)).shadow_rate is None


@pytest.mark.parametrize("path", [CLIP, str(HIGHWAY)], ids=["demo", "highway"])
def test_rate_equals_numpy(path):
    if path != CLIP and not HIGHWAY.exists():
        pytest.skip("MOGSTUDIO_DATA has no highway")
    scoped, found, total = find_cases(path)[0].scoped, 0, 0
    for index, (_, mask) in enumerate(mogstudio.masks(path, "mog2", keep_shadows=True)):
        if index in scoped.truth_indices:
            shadow = scoped.truth(index) == 50
            found, total = found + (mask[shadow] == 50).sum(), total + shadow.sum()
    assert mogstudio.score(path, "mog2").rows[0]["shadow_rate"] == found / total > 0


def test_rate_is_undefined_for_methods_that_mark_no_shadow():
    rows = mogstudio.score(CLIP, ["proposed", "mog2"], {"shadows": False}, Scope(scale=0.25)).rows
    assert [row["shadow_rate"] for row in rows] == [None, None]


def test_written_masks_score_as_the_method_and_have_the_same_objects(tmp_path):
    scope, params, out = Scope(scale=0.25), {"median": 3}, tmp_path / "masks"
    cases = choose_panes([find_cases(CLIP)[0].with_scope(scope)], ["mog2"], params, [])
    export_masks(cases, out, objects=tmp_path / "kept.csv", keep_shadows=True)
    assert json.loads((out / "mogstudio.json").read_text())["keep_shadows"] is True
    method, files = mogstudio.score(CLIP, "mog2", params, scope, masks=out).rows
    assert method["shadow_rate"] > 0
    assert {key for key in method if method[key] != files[key]} == {
        "method",
        "title",
        "params",
        "ms_per_frame",
    }

    kept = np.array([cv2.imread(str(path), 0) for path in sorted(out.glob("*.png"))])
    export_masks(cases, out, objects=tmp_path / "plain.csv", force=True)
    plain = np.array([cv2.imread(str(path), 0) for path in sorted(out.glob("*.png"))])
    assert np.array_equal(plain, np.where(kept == 50, 0, kept))
    assert "keep_shadows" not in json.loads((out / "mogstudio.json").read_text())
    assert (tmp_path / "kept.csv").read_text() == (tmp_path / "plain.csv").read_text()
