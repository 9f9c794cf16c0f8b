"""`python -m mogstudio.precompile` fills the kernels' cache on disk, so that no first use has to wait."""

import compileall
from pathlib import Path

import av

from mogstudio.clips.readers.yuv import yuv_to_rgb
from mogstudio.evaluation.counting import count
from mogstudio.methods.recipe import Recipe
from mogstudio.methods.registry import PAPER_METHODS, method_names
from mogstudio.publishing.exports.mask_png import mask_png
from mogstudio.replay.engine.sample import compile_upsampling
from mogstudio.replay.warm_up import trial_frames, warm_up


def precompile() -> None:
    compileall.compile_dir(Path(__file__).parent, quiet=2)
    frames = trial_frames()
    count(frames[0, ..., 0], frames[0, ..., 0])
    compile_upsampling()
    mask_png(frames[0, ..., 0])
    yuv_to_rgb(av.VideoFrame(2, 2, "yuv420p"), 0.3, 0.1, full_range=True)
    for name in dict.fromkeys([*PAPER_METHODS, *method_names()]):
        recipe = Recipe.of(name)
        warm_up(recipe)
        if recipe.method.readable:
            model = recipe.start(*frames.shape[1:3])
            model.apply_many(frames)
            model.read(0, 0)
            model.background()
            model.maps()
            if recipe.method.pixelwise:
                recipe.method.trace_pixel(frames[:, 8, 8].copy(), recipe.params)


if __name__ == "__main__":
    precompile()
