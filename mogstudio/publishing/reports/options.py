"""What a report holds, as a frozen value, and the command-line words that say the same."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from mogstudio.errors import InputError, unknown_name
from mogstudio.evaluation.metrics import MEASURE_NAMES
from mogstudio.experiments.pane_names import value_text
from mogstudio.publishing.exports.printing import USUAL_LOOK, Look

GROUPINGS = ("video", "category")


@dataclass(frozen=True)
class ReportOptions:
    metrics: tuple[str, ...] = ()
    """Each gets tables, and the first also the test and the plots. With none, that is F."""
    decimals: int = 3
    by: str = ""
    """One of GROUPINGS, or both if empty."""
    vary: Mapping[str, str] = field(default_factory=dict)
    """The curves' parameters as NAME or METHOD.NAME, with values as `sweep` reads them, or none."""
    curves: bool = True
    with_defaults: bool = False
    """Whether a method with changed values gets its defaults beside it."""
    look: Look = USUAL_LOOK
    against: str = ""
    """The method that each of the others is tested against. Without one, every pair is tested."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "metrics", tuple(dict.fromkeys(map(_metric, self.metrics))))
        if self.decimals not in range(11):
            raise InputError(f"A table has from 0 to 10 decimals, not {self.decimals}.")
        if self.by and self.by not in GROUPINGS:
            raise unknown_name("grouping", self.by, GROUPINGS)
        if self.vary and not self.curves:
            raise InputError("Parameters to vary are for the curves, which are turned off.")

    @property
    def metric(self) -> str:
        return self.metrics[0] if self.metrics else "f_measure"

    def words(self) -> list[str]:
        look = self.look
        flags: Iterable[tuple[str, object]] = [
            *(("metric", metric) for metric in self.metrics),
            ("decimals", self.decimals != ReportOptions.decimals and str(self.decimals)),
            ("by", self.by),
            ("against", self.against),
            *(("vary", f"{name}={text}" if text else name) for name, text in self.vary.items()),
            ("no-curves", not self.curves),
            ("with-defaults", self.with_defaults),
            ("width", look.width != USUAL_LOOK.width and value_text(look.width)),
            ("font-size", look.font_size != USUAL_LOOK.font_size and value_text(look.font_size)),
            ("boxes", look.boxes),
            ("show-f", look.scores),
        ]
        words = []
        for flag, value in flags:
            if value:
                words += [f"--{flag}"] if value is True else [f"--{flag}", str(value)]
        return words


def _metric(name: str) -> str:
    known = {"f": "f_measure"} | {
        text.lower(): key for key, title in MEASURE_NAMES.items() for text in (key, title)
    }
    if name.lower() not in known:
        raise unknown_name("metric", name, MEASURE_NAMES)
    return known[name.lower()]
