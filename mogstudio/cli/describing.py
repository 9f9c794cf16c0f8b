"""`info` and `methods`."""

from argparse import Namespace

from mogstudio.cli.choices import clip_cases
from mogstudio.cli.output import print_json, progress_bar
from mogstudio.clips.fingerprints import fingerprint
from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Row
from mogstudio.experiments.cases import Case
from mogstudio.experiments.pane_names import value_text
from mogstudio.methods.recipe import Recipe
from mogstudio.methods.registry import find_method, method_names
from mogstudio.publishing.tables import Table


def info(options: Namespace) -> None:
    cases = clip_cases(options)
    with progress_bar("Opening") as progress:
        rows: list[Row] = []
        for case in cases:
            progress(len(rows), len(cases))
            with case.opened() as scoped:
                rows.append(_description(case, scoped))
    if options.json:
        print_json(rows[0] if len(rows) == 1 else {"clips": rows})
    elif len(rows) > 1:
        keys = ("category", "name", "frames", "width", "height", "truth_frames")
        print(Table({key: key for key in keys}, rows).text(), end="")
    else:
        for key, value in (rows[0] | {"fps": rows[0]["fps"] or "not known"}).items():
            if value not in (None, "", []):
                print(f"{key:<16}{' '.join(map(str, value)) if isinstance(value, list) else value}")


def _description(case: Case, scoped: ScopedClip) -> Row:
    clip = scoped.clip
    return {
        "name": case.name,
        "category": case.category,
        "path": case.experiment.clip,
        "frames": len(clip),
        "width": clip.width,
        "height": clip.height,
        "fps": clip.fps if clip.timed else None,
        "pixel_aspect": clip.pixel_aspect,
        "channels": clip.channels,
        "first_frame": clip.number(0),
        "last_frame": clip.number(len(clip) - 1),
        "truth_frames": len(clip.truth_indices),
        "levels": clip.levels and [float(level) for level in clip.levels],
        "range": [scoped.number(0), scoped.number(len(scoped) - 1)],
        "working_size": [scoped.width, scoped.height],
        "scored_frames": len(scoped.truth_indices),
        "fingerprint": fingerprint(clip),
        "notices": list(clip.notices),
    }


def methods(options: Namespace) -> None:
    recipe = Recipe.of(options.name) if options.name else None
    rows: list[Row]
    if recipe:
        found = recipe.parameters.values()
        rows = [{"name": p.name, "default": p.default, "values": p.expected, "help": p.help} for p in found]
    else:
        known = map(find_method, method_names())
        rows = [{"name": each.name, "title": each.title, "summary": each.summary} for each in known]
    if options.json:
        print_json({"parameters" if recipe else "methods": rows})
        return
    shown = [{key: value_text(value) for key, value in row.items()} for row in rows]
    print(Table({key: key.capitalize() for key in rows[0]}, shown).text(), end="")
    if recipe and (call := recipe.method.opencv_call(recipe.params)):
        print(f"\nIn OpenCV: {call}\n# Its masks have 127 for shadows, which count as background here.")
