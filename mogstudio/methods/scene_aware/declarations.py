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
        2_100_000,
        10_000,
        10_000_000,
        "Working size",
        "Larger frames are reduced by a whole factor to fit this.",
        unit="pixels",
        log=True,
    ),
)

INGREDIENTS = (
    _switch("shake", "Camera motion", "Undo the camera's shake, pan, tilt, zoom and roll."),
    _switch("lighting", "Lighting", "Undo changes of light, exposure and white balance."),
    _switch("texture", "Texture", "Count edges that come or go as evidence."),
    _switch(
        "shadows", "Shadows", "Discount changes that look like shadows, and learn what this scene's are like."
    ),
    _switch("clutter", "Clutter", "Ask for more evidence where specks keep appearing."),
    _switch("neighbourhood", "Neighbourhood", "Let neighbours settle their labels together, and fill holes."),
    _switch("ghosts", "Ghosts", "Relearn regions whose outline is in the background, not the frame."),
    _switch("recurrence", "Recurrence", "Learn colours that keep returning, as on a blinking screen."),
)

REMOVED = ("memory", "sleepers", "unrest", "holes", "protection", "soft_shadows", "learnt_shadows")
