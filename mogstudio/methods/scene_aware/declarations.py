"""The method's numbers, and a switch for each of its ingredients."""

from mogstudio.methods.parameters import Parameter


def _switch(name: str, label: str, explanation: str) -> Parameter:
    return Parameter(name, True, label=label, help=explanation)


NUMBERS = (
    Parameter("D", 3.5, 1, 12, "Threshold", "How many σ from the background begin to count.", "D", "σ"),
    Parameter(
        "alpha", 0.003, 0.0001, 0.1, "Learning rate", "How fast the scene is forgotten.", "α", log=True
    ),
    Parameter(
        "hold",
        3000,
        10,
        100_000,
        "Hold still objects",
        "About how long an object that stops stays foreground.",
        unit="frames",
        log=True,
    ),
    Parameter("cohesion", 5.0, 0, 30, "Cohesion", "How strongly neighbours of like colour share a label."),
    Parameter(
        "working_size",
        200_000,
        10_000,
        10_000_000,
        "Working size",
        "Larger frames are reduced by a whole factor to fit this.",
        unit="pixels",
        log=True,
    ),
)

INGREDIENTS = (
    _switch("neighbourhood", "Neighbourhood", "Let neighbours settle their labels together, up to edges."),
    _switch("holes", "Fill holes", "Fill small holes in objects."),
    _switch("clutter", "Clutter", "Drop small blobs where such blobs keep appearing from nowhere."),
    _switch("texture", "Texture", "Count edges that come or go as evidence."),
    _switch("memory", "Object memory", "Favour the places and colours of the objects just seen."),
    _switch("soft_shadows", "Soft shadows", "Don't count a moderate change of brightness alone."),
    _switch("learnt_shadows", "Learnt shadows", "Learn which changes leave the scene's texture visible."),
    _switch("protection", "Protect objects", "Learn very slowly under objects."),
    _switch("ghosts", "Ghosts", "Relearn regions whose outline is in the background, not the frame."),
    _switch("sleepers", "Sleepers", "Find people who stand still from the start, by their creeping edges."),
    _switch("unrest", "Unrest", "Widen σ, and learn sooner, where pixels never keep still."),
    _switch("recurrence", "Recurrence", "Learn colours that keep returning, or stray in from close by."),
    _switch("lighting", "Lighting", "Follow the light's gain, and start again when it changes entirely."),
    _switch("shake", "Camera shake", "Shift each frame back onto the background."),
)
