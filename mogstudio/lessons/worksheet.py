"""A lesson as one web page to print: each step's text, pictures and question, with room for the answer."""

from base64 import b64encode
from collections.abc import Iterator

from mogstudio.clips.scoped import ScopedClip
from mogstudio.common import Progress, no_progress, share_of
from mogstudio.experiments.fields import located
from mogstudio.experiments.pane_names import value_text
from mogstudio.inspection.inspected_pixel import InspectedPixel
from mogstudio.lessons.answers import StepResult, model_answer
from mogstudio.lessons.lesson import PANE_GROUPS, Lesson, LessonStep
from mogstudio.lessons.printed_plot import printed_plot
from mogstudio.methods.recipe import Recipe
from mogstudio.publishing.exports.masks import png_bytes
from mogstudio.publishing.exports.montage import pane_image
from mogstudio.publishing.exports.panels import panels_at, shown_size
from mogstudio.publishing.exports.printing import PrintStyle
from mogstudio.publishing.templating import render


def lesson_pages(lesson: Lesson, progress: Progress = no_progress) -> list[str]:
    """The students' sheet, and the same with the answers."""
    sections = []
    for position, step in enumerate(lesson.steps):
        with located(f"Step {position + 1}"):
            sections.append(_section(step, share_of(progress, position, len(lesson.steps))))
    return [render("worksheet.html", title=lesson.title, sections=sections, key=key) for key in (False, True)]


def _section(step: LessonStep, progress: Progress) -> dict[str, object]:
    result, recipe = StepResult(step), step.inspected_pane.recipe if step.experiment.panes else None
    pictured = step.show_panes != () and step.fill != "plot"
    section: dict[str, object] = {
        "step": step,
        "panes": list(_panes(step, result.clip, progress)) if pictured else [],
        "settings": _settings(step, recipe) if recipe else "",
        "answer": model_answer(step) if step.question else "",
        "arithmetic": (),
        "plot": "",
    }
    if recipe and recipe.method.readable and (step.experiment.pixel or step.inspector.practice):
        if step.inspector.tab == "arithmetic" and not step.inspector.plot:
            section["arithmetic"] = result.trace.arithmetic(result.index)
        if not section["arithmetic"]:
            subject = InspectedPixel(result.trace, recipe, None if step.inspector.practice else result.clip)
            section["plot"] = b64encode(printed_plot(step, subject, result.index)).decode()
    return section


def _settings(step: LessonStep, recipe: Recipe) -> str:
    """The method and the pixel that the step is about, and what the sliders in sight show."""
    shown = [
        f"{each.symbol or each.name} = {value_text(recipe.params[each.name])}"
        for each in recipe.method.parameters
        if each.slider and each.numeric and (step.show_sliders is None or each.slider in step.show_sliders)
    ]
    pixel = f"pixel {step.experiment.pixel}" if step.experiment.pixel else ""
    subject = f"values {step.inspector.practice}" if step.inspector.practice else pixel
    return "; ".join(filter(None, [step.inspected_pane.title, subject, *shown]))


def _panes(step: LessonStep, clip: ScopedClip, progress: Progress) -> Iterator[tuple[str, str, str, object]]:
    """Each picture's title, caption and PNG in Base64, and where on it the pixel is marked, if it is."""
    experiment, region = step.experiment, _zoomed(step, clip.clip.width, clip.clip.height)
    look = PrintStyle(zoom=region if step.zoom > 1 else None, scores=True)
    index = 0 if experiment.frame is None else clip.index(experiment.frame)
    ((_, panels),) = panels_at(clip, experiment.panes, [index], look, progress)
    mark = None
    if experiment.pixel:
        left, top, width, height = region if step.zoom > 1 else experiment.scope.crop or region
        x, y = (experiment.pixel[0] + 0.5 - left) / width, (experiment.pixel[1] + 0.5 - top) / height
        mark = (x, y) if 0 < x < 1 and 0 < y < 1 else None
    for place, (title, panel) in enumerate(panels.items()):
        if panel.picture and PANE_GROUPS[min(place, 2)] in (step.show_panes or PANE_GROUPS):
            png = b64encode(png_bytes(pane_image(panel.picture, *shown_size(clip, look)))).decode()
            note = panel.note.replace(" ", "\N{NO-BREAK SPACE}")
            caption = f"{title}, frame {clip.number(index)}" if place == 0 else f"{title} {note}"
            yield title, caption, png, mark if place == 0 else None


def _zoomed(step: LessonStep, width: int, height: int) -> tuple[float, float, float, float]:
    across, down = width / step.zoom, height / step.zoom
    x, y = step.centre or step.experiment.pixel or (width / 2, height / 2)
    return min(max(x - across / 2, 0), width - across), min(max(y - down / 2, 0), height - down), across, down
