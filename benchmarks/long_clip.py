"""The sliders on a clip played ten times over, which streams under a budget of 2 GiB."""

import mogstudio
from benchmarks.report import clip_path, rerun_seconds, show
from benchmarks.sliders import move_times, pause_at_the_end, previews_a_second, slider_row
from benchmarks.watch import studio
from mogstudio.clips.clip import Clip
from mogstudio.experiments.experiment import Experiment
from tests.gui.driver import pause

LAPS = 10


class Repeated(Clip):
    def __init__(self, frames):
        self.frames, self.numbers = frames, range(LAPS * len(frames))
        self.source = self.name = "repeated"
        self.height, self.width = frames.shape[1:3]
        self.resident_bytes = 0

    def _frame(self, index):
        return self.frames[index % len(self.frames)]


def rows(path):
    clip = mogstudio.open_clip(path)
    frames = clip.read(0, min(len(clip), 2**29 // (3 * clip.width * clip.height)))
    rerun, table = LAPS * rerun_seconds(frames, 1), []
    print(f"{clip.name} {LAPS} times over, {LAPS * len(frames):,} frames: R = {rerun:.1f} s\n")
    with studio() as driver:
        session = driver.session
        session.set_budget(2 * 2**30)
        session.load(Repeated(frames), Experiment("repeated"))
        driver.settle()
        pause_at_the_end(driver)
        for name in ("T", "V0"):
            preview, final = move_times(driver, name, lambda: session.exact, shifts=(5,))
            rate = previews_a_second(driver, name)
            pause(150)
            table.append(slider_row(name, rate, preview, final, rerun))
    return table


if __name__ == "__main__":
    show(rows(clip_path()))
