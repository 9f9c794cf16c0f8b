"""The colours that mean the same thing everywhere, on screen and in print."""

# Okabe and Ito's colours stay apart under the common kinds of colour blindness.
ORANGE, SKY, GREEN, YELLOW = "#E69F00", "#56B4E9", "#009E73", "#F0E442"
BLUE, VERMILION, PINK = "#0072B2", "#D55E00", "#CC79A7"

SERIES = (SKY, ORANGE, GREEN, PINK, VERMILION, "#8E8EE8", "#B5A900", "#9A9A9A")
"""One for each pane or method."""
COMPONENTS = (SKY, ORANGE, GREEN, "#9A86F0", "#B5A900", "#2CC5C0", "#C08552", "#5C7FE0")
"""One for each component of a pixel's model."""

FOREGROUND, SHADOW, IGNORED = "#FF3D8B", "#3F5F9F", "#5A5A5A"
TRUE_POSITIVE, FALSE_POSITIVE, FALSE_NEGATIVE = "#FFFFFF", VERMILION, SKY
WRONG = VERMILION
SELECTION, BOX = YELLOW, "#2BE3A2"
ON_COLOUR = "#101214"
"""Text on any of the colours above."""


def series_colour(number: int) -> str:
    return SERIES[number % len(SERIES)]
