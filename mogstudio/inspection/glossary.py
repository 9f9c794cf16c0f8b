"""The symbols and terms on screen, each explained once. Tooltips and Help are made from this list."""

import re
from dataclasses import dataclass
from functools import cache


@dataclass(frozen=True)
class Term:
    symbol: str
    """As it is written on screen."""
    name: str
    meaning: str
    pattern: str = ""
    """A regular expression that finds it in a text, where the symbol alone would not do."""


def _word(word: str, meaning: str) -> Term:
    return Term(word, "", meaning, f"(?i:{word}s?)")


_MODEL = (
    Term("x", "value", "The pixel's grey level or colour in this frame, from 0 to 255."),
    _word("Gaussian", "The normal distribution, a bell-shaped curve with a mean μ and a spread σ."),
    _word("mixture", "A weighted sum of Gaussians. It can describe a pixel that shows several colours."),
    _word("component", "One Gaussian of a mixture. It stands for one colour that the pixel has shown."),
    Term("μ", "mean", "The centre of a component: the value that it expects."),
    Term("σ", "standard deviation", "The spread of a component: how far its values usually are from μ."),
    Term("σ²", "variance", "The square of the standard deviation σ."),
    Term("w", "weight", "The share of the recent values that a component explains. The weights sum to 1."),
    Term("Σ", "sum", "Add up over all the components. Σw is the sum of the weights.", "Σw?"),
    Term("p(x)", "density", "How likely the whole mixture finds the value x."),
    Term("N(x; μ, σ)", "Gaussian", "The height at x of the bell with mean μ and standard deviation σ."),
    Term("η", "Gaussian density", "The height of a component's bell at the value x: N(x; μ, σ)."),
    _word("gate", "The largest distance from a component's mean at which a value still matches it."),
    Term("‖x − μ‖", "colour distance", "The square root of the sum of the three squared differences."),
    Term(
        "w/σ", "order", "Weight divided by spread. Frequent, steady colours have a large w/σ and come first."
    ),
    _word("rank", "A component's place when the components are sorted by w/σ, largest first."),
    Term("B", "background set", "The components that count as background. A value must match one of them."),
    Term("|B|", "size of B", "How many components count as background.", r"\|B(?:_j)?\|"),
    Term("K_j", "components of pixel j", "How many components this pixel has now."),
    Term("C", "count", "How many values a component has learnt from."),
    Term(
        "ρ",
        "update rate",
        "How far the matched component moves towards x: 0 is not at all, 1 is all the way.",
    ),
    Term("β", "update rate", "The paper's name for ρ. It is large for a new component and falls towards α."),
    _word("episode", "N frames in which a pixel learns. Then the components outside B are removed."),
    _word("smoothing", "A step after the model. It fills holes in an object that have the object's colours."),
    _word("batch EM", "Expectation-maximisation: it fits a mixture to all the values at once."),
    Term(
        "BIC", "Bayesian information criterion", "A score that weighs a fit against its number of components."
    ),
)
_PARAMETERS = (
    Term("K", "components", "The number of components that a pixel has, or may have at most."),
    Term(
        "K_max", "most components", "A limit on K_j. At the limit, a new component replaces the last by w/σ."
    ),
    _word("K_max hit", "One time that a pixel at the limit K_max lost a component to make room."),
    Term("α", "learning rate", "How much one frame changes the model. Higher learns and forgets faster."),
    Term(
        "T", "background share", "The share of the weight that counts as background. Higher puts more in B."
    ),
    Term(
        "S", "smallest gate", "A value this close to a mean always matches. Raising S ignores more changes."
    ),
    Term("D", "match distance", "A value matches if it is within D standard deviations of the mean."),
    Term("N", "episode length", "How many frames a pixel learns for, at the start and after each change."),
    Term("V0", "initial spread", "The standard deviation σ of a new component."),
    Term("σ_min", "smallest spread", "σ never falls below this, so the gate of a still pixel stays open."),
    Term("ε", "colour tolerance", "How far a colour may differ from a codeword and still match it."),
    Term("K_sp", "clusters", "How many main colours the smoothing finds in each object."),
    Term(
        "th",
        "smoothing threshold",
        "Smoothing fills pixels within this squared distance of an object's colour.",
    ),
)
_SCORES = (
    _word("truth", "The correct label of each pixel, given with the clip or painted by you."),
    Term("TP", "true positives", "Foreground pixels that were labelled foreground."),
    Term("FP", "false positives", "Background pixels that were labelled foreground."),
    Term("FN", "false negatives", "Foreground pixels that were labelled background."),
    Term("TN", "true negatives", "Background pixels that were labelled background."),
    Term(
        "P",
        "precision",
        "The share of the found foreground that is correct: TP / (TP + FP).",
        "P|[Pp]recision",
    ),
    Term("R", "recall", "The share of the true foreground that was found: TP / (TP + FN).", "R|[Rr]ecall"),
    Term("F", "F-measure", "Precision and recall in one number, 2PR / (P + R). 1 is perfect and 0 is worst."),
    Term("FPR", "false positive rate", "The share of the background that was labelled foreground."),
    Term("FNR", "false negative rate", "The share of the foreground that was missed."),
    Term("PWC", "percentage of wrong classifications", "The percentage of all pixels with a wrong label."),
)
_EQUATIONS = tuple(
    Term(f"Eq. {number}", f"equation {number} of the variable-K paper", meaning)
    for number, meaning in enumerate(
        (
            "Of the components that match, the one with the largest w·η(x) learns.",
            "The component that learns counts one more value: C ← C + 1.",
            "Its update rate: β ← (1 − α)/C + α.",
            "Its variance moves towards the squared distance: σ² ← (1 − β)σ² + β(x − μ)².",
            "Its mean moves towards the value: μ ← (1 − β)μ + βx.",
            "Its weight grows: w ← (1 − α)w + α.",
            "The weights are divided by their sum, so that they sum to 1 again.",
            "In order of w/σ, a component is in B if the weights before it sum to at most T.",
        ),
        2,
    )
)
GLOSSARY = {"The model": _MODEL, "Parameters": _PARAMETERS, "Scores": _SCORES, "Equations": _EQUATIONS}
"""By section, in an order for reading."""
_LONGEST_FIRST = sorted((term for terms in GLOSSARY.values() for term in terms), key=lambda t: -len(t.symbol))


def find_terms(text: str) -> list[tuple[int, int, Term]]:
    """Where each term stands in a text, as (start, end, term)."""
    return [(*found.span(), _LONGEST_FIRST[(found.lastindex or 0) - 1]) for found in _finder().finditer(text)]


@cache
def _finder() -> re.Pattern[str]:
    def bounded(term: Term) -> str:
        """Greek letters may touch their neighbours, as in 3σ and ρx. Latin ones may not."""
        before = "(?<![A-Za-z_])" if term.symbol.isascii() else ""
        after = "(?![A-Za-z0-9_])" if term.symbol[-1].isascii() and term.symbol[-1].isalnum() else ""
        return f"{before}({term.pattern or re.escape(term.symbol)}){after}"

    return re.compile("|".join(map(bounded, _LONGEST_FIRST)))
