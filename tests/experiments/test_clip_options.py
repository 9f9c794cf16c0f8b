"""Each declared option reaches the clip's setup, an experiment file and a copied command."""

from dataclasses import fields
from inspect import signature

import pytest

from mogstudio.cli.choices import clip_cases
from mogstudio.cli.commands import command_parser
from mogstudio.clips.opening import open_clip
from mogstudio.clips.scope import Scope
from mogstudio.experiments.clip_options import RANGE, READING_OPTIONS, SCOPE_OPTIONS, clip_flags
from mogstudio.experiments.file import load_experiment, save_experiment

EXAMPLES = {
    "levels": "-0.5,4000",
    "fps": "12.5",
    "channel": "2",
    "truth_background": "96,48,0",
    "range": "5:",
    "step": "3",
    "crop": "1,2,30,40",
    "scale": "0.5",
    "ignore": "0,0,9.5,0,9,9",
    "start_from": ":20",
}


@pytest.mark.parametrize("option", [*READING_OPTIONS, RANGE, *SCOPE_OPTIONS], ids=lambda each: each.key)
def test_an_option_survives_a_file_and_is_copied_as_it_was_typed(option, tmp_path):
    text = EXAMPLES.get(option.key, str(tmp_path.resolve() / "folder"))
    (case,) = clip_cases(command_parser("info").parse_args(["demo:", f"{option.flag}={text}"]))
    save_experiment(case.experiment, tmp_path / "a.toml")
    saved = load_experiment(tmp_path / "a.toml")
    assert saved == case.experiment
    assert clip_flags(saved.reading, saved.scope) == [(option.flag, text)]


def test_every_keyword_and_every_field_of_a_scope_is_declared():
    assert {"path", *(each.key for each in READING_OPTIONS)} == signature(open_clip).parameters.keys()
    assert ["first", "last", *(each.key for each in SCOPE_OPTIONS)] == [each.name for each in fields(Scope)]
